"""The front door for scripts written for the flat class, `GCForest.gcForest`."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import train_test_split
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import Interval, RealNotInt

from gcforest.cascade.flow import Flow
from gcforest.cascade.loop import Cascade
from gcforest.cascade.plan import CascadePlan
from gcforest.estimators.chunking import in_chunks
from gcforest.estimators.constraints import AT_LEAST_ONE, AT_LEAST_TWO, N_JOBS
from gcforest.estimators.member import Member
from gcforest.estimators.rows import Rows, Windows
from gcforest.estimators.sklearn_estimators import GCRandomForestClassifier
from gcforest.estimators.stage import fit_members, held_out_vectors, predict_vectors
from gcforest.estimators.target import Target, share_right
from gcforest.utils.inputs import InputLayout, as_array
from gcforest.utils.limits import check_scanned_size
from gcforest.utils.window_shape import Pair, WindowShape

LOGGER = logging.getLogger(__name__)

_SEED_LIMIT = np.iinfo(np.int32).max


class FlatForest(Member):
    """A random forest with out-of-bag vectors, seeded by the next draws of `generator`."""

    def __init__(
        self, name: str, args: dict[str, Any], generator: np.random.RandomState, engine: str | None
    ) -> None:
        super().__init__(name, 1, GCRandomForestClassifier, args, engine=engine)
        # scikit-learn draws a seed for each tree. Drawing them now lets forests grow in any order.
        self.generator_state = generator.get_state() if self.engine == "sklearn" else None
        self.random_state = int(generator.randint(_SEED_LIMIT, size=args["n_estimators"])[0])

    def _model_seed(self) -> np.random.RandomState:
        generator = np.random.RandomState()
        generator.set_state(self.generator_state)  # type: ignore[arg-type]
        return generator

    def has_out_of_bag(self, rows: Rows, target: Target) -> bool:
        if self.engine == "sklearn" and rows.n_positions > 1:
            LOGGER.warning(
                "%s draws its bags over windows, not samples, as in the original; that leaks labels",
                self.name,
            )
        return True


@dataclass(frozen=True)
class Grain:
    """The pair of forests for one window size, and the data that it reads."""

    layout: InputLayout
    image_shape: Pair
    window_shape: WindowShape
    members: Sequence[Member]

    def windows(self, X: Any) -> Windows:
        (table,) = self.layout.conform(X)
        return Windows(table.reshape(len(table), 1, *self.image_shape), self.window_shape)


@dataclass(frozen=True)
class WhileGaining:
    """Grow while a level gains more than `tolerance`. A last level that loses is dropped."""

    tolerance: float
    max_levels: float

    def best(self, scores: Sequence[float]) -> int:
        lost = len(scores) > 1 and scores[-1] < scores[-2]
        return len(scores) - (2 if lost and self.done(scores) else 1)

    def done(self, scores: Sequence[float]) -> bool:
        stalled = len(scores) > 1 and scores[-1] <= scores[-2] + self.tolerance
        return stalled or len(scores) + 1 > self.max_levels


class gcForest(ClassifierMixin, BaseEstimator):
    """Multi-grained scanning and a cascade of pairs of random forests: see docs/legacy.md.

    A row of X is an image of `shape_1X = [rows, columns]`, or a sequence of length `shape_1X`. A method
    that is given `y` trains. With `random_state=None`, `np.random.seed` decides the result.

    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> gcForest(shape_1X=4, window=2, random_state=0).fit(X, y).predict(X[:2]).tolist()
    [0, 0]
    """

    _count = Interval(Real, 1, np.inf, closed="left")
    _share = Interval(RealNotInt, 0, 1, closed="right")
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_mgsRFtree": [_count],
        "stride": [AT_LEAST_ONE],
        "cascade_test_size": [Interval(RealNotInt, 0, 1, closed="neither"), AT_LEAST_ONE],
        "n_cascadeRF": [_count],
        "n_cascadeRFtree": [_count],
        "cascade_layer": [Interval(Real, 1, np.inf, closed="both")],
        "min_samples_mgs": [_share, AT_LEAST_TWO],
        "min_samples_cascade": [_share, AT_LEAST_TWO],
        "tolerance": [Interval(Real, -np.inf, np.inf, closed="both")],
        "n_jobs": N_JOBS,
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        shape_1X: int | Sequence[int] | None = None,
        n_mgsRFtree: int = 30,
        window: int | Sequence[int] | None = None,
        stride: int = 1,
        cascade_test_size: float = 0.2,
        n_cascadeRF: int = 2,
        n_cascadeRFtree: int = 101,
        cascade_layer: float = np.inf,
        min_samples_mgs: float = 0.1,
        min_samples_cascade: float = 0.05,
        tolerance: float = 0.0,
        n_jobs: int | None = 1,
        random_state: int | np.random.RandomState | None = None,
        engine: str | None = None,
    ) -> None:
        self.shape_1X = shape_1X
        self.n_mgsRFtree = n_mgsRFtree
        self.window = window
        self.stride = stride
        self.cascade_test_size = cascade_test_size
        self.n_cascadeRF = n_cascadeRF
        self.n_cascadeRFtree = n_cascadeRFtree
        self.cascade_layer = cascade_layer
        self.min_samples_mgs = min_samples_mgs
        self.min_samples_cascade = min_samples_cascade
        self.tolerance = tolerance
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.engine = engine

    @property
    def n_layer(self) -> int:
        """How many levels of the cascade predict; 0 before fitting."""
        return len(self.cascade_.levels) if hasattr(self, "cascade_") else 0

    def fit(self, X: Any, y: Any) -> Self:
        self.cascade_ = Cascade()
        generator = self._start_training()
        self._fit_cascade(self._fit_scanner(X, y, generator), y, generator)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities, with a column for each of `classes_`."""
        self._check_cascade()
        grains = self._scanner()

        def run(part: Any) -> np.ndarray:
            return self._run_cascade(self._scan(grains, _as_table(part))).exact_prediction

        return in_chunks(run, X, self.cascade_.width)

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of samples that `predict` gets right."""
        return share_right(self.predict(X), y, sample_weight)

    def mg_scanning(self, X: Any, y: Any = None) -> np.ndarray:
        """The scanned features, ordered by window size, position, forest and class."""
        if y is None:
            return self._scan(self._scanner(), _as_table(X)).astype(np.float64)
        return self._fit_scanner(X, y, self._start_training()).astype(np.float64)

    def window_slicing_pred_prob(
        self, X: Any, window: int, shape_1X: int | Sequence[int], y: Any = None
    ) -> np.ndarray:
        """As `mg_scanning`, for one window size."""
        if y is None:
            return self._scan(self._grains([window]), _as_table(X)).astype(np.float64)
        return self._fit_grains(X, y, [window], shape_1X, self._start_training()).astype(np.float64)

    def cascade_forest(self, X: Any, y: Any = None) -> list[np.ndarray]:
        """Each forest's vectors in the last level; in training, those of the rows that are not held out."""
        flow = self._run_cascade(X) if y is None else self._fit_cascade(X, y, self._start_training())
        return np.hsplit(flow.encoding.astype(np.float64), len(flow.passed[-1].members))

    def __sklearn_is_fitted__(self) -> bool:
        return self.n_layer > 0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _start_training(self) -> np.random.RandomState:
        """Check the parameters, and return the source of all chance."""
        self._validate_params()
        if self.tolerance < 0 and self.cascade_layer == np.inf:
            raise ValueError(f"tolerance is {self.tolerance}, so growth may never stop; set cascade_layer")
        return check_random_state(self.random_state)

    def _pair(
        self, name: str, n_trees: int, min_samples: float, generator: np.random.RandomState
    ) -> list[Member]:
        args = {"n_estimators": int(n_trees), "min_samples_split": min_samples}
        return [
            FlatForest(f"{name}/{kind}", args | {"max_features": tries}, generator, self.engine)
            for kind, tries in (("random", "sqrt"), ("completely_random", 1))
        ]

    def _fit_scanner(self, X: Any, y: Any, generator: np.random.RandomState) -> np.ndarray:
        self.grains_: dict[int, Grain] = {}
        sizes = _whole_numbers(self.window, "window")
        if sizes and self.shape_1X is None:
            raise ValueError("window needs shape_1X: [rows, columns] of an image, or a sequence's length")
        return self._fit_grains(X, y, sizes, self.shape_1X, generator)

    def _fit_grains(
        self, X: Any, y: Any, sizes: list[int], shape_1X: Any, generator: np.random.RandomState
    ) -> np.ndarray:
        layout, (table,) = InputLayout.read(_as_table(X))
        target, image_shape = Target.from_labels(y, len(table)), _image_shape(shape_1X, table)
        sizes = _whole_numbers(sizes, "window") or [image_shape[1]]
        shapes = [_window_shape(size, self.stride, image_shape) for size in sizes]
        n_windows = sum(prod(shape.grid(*image_shape)) for shape in shapes)
        check_scanned_size(len(table), 2 * n_windows * target.n_outputs)
        features = []
        for size, shape in zip(sizes, shapes, strict=True):
            began = time.perf_counter()
            members = self._pair(f"window_{size}", self.n_mgsRFtree, self.min_samples_mgs, generator)
            grain = Grain(layout, image_shape, shape, members)
            windows = grain.windows(table)
            fit_members(members, windows, target, self.n_jobs)
            features.append(_interleave(held_out_vectors(members, windows, target, self.n_jobs)))
            self.grains_ = getattr(self, "grains_", {}) | {size: grain}
            seconds = time.perf_counter() - began
            LOGGER.info(
                "window %d: fitted on %d windows a sample (%.1f s)", size, windows.n_positions, seconds
            )
        self.n_features_in_ = prod(image_shape)
        self.__dict__.pop("feature_names_in_", None)
        if layout.feature_names is not None:
            self.feature_names_in_ = layout.feature_names
        return np.hstack(features)

    def _scanner(self) -> list[Grain]:
        sizes = _whole_numbers(self.window, "window")
        return self._grains(sizes or list(getattr(self, "grains_", ()))[:1])

    def _grains(self, sizes: list[int]) -> list[Grain]:
        fitted = getattr(self, "grains_", {})
        if not sizes or not fitted.keys() >= set(sizes):
            raise NotFittedError(
                f"scanning is not fitted for window={sizes or None}; call fit, or mg_scanning with y"
            )
        return [fitted[size] for size in sizes]

    def _scan(self, grains: Sequence[Grain], X: Any) -> np.ndarray:
        return np.hstack([_interleave(predict_vectors(g.members, g.windows(X), self.n_jobs)) for g in grains])

    def _fit_cascade(self, X: Any, y: Any, generator: np.random.RandomState) -> Flow:
        self.cascade_ = Cascade()
        self.cascade_layout_, (table,) = InputLayout.read(_as_table(X))
        target = Target.from_labels(y, len(table))
        self.classes_: Any = target.classes
        train, held_out = train_test_split(
            np.arange(len(table)), test_size=self.cascade_test_size, random_state=generator
        )

        def members(level: int) -> list[Member]:
            names = [f"layer_{level}/pair_{i}" for i in range(int(self.n_cascadeRF))]
            settings = self.n_cascadeRFtree, self.min_samples_cascade, generator
            return [member for name in names for member in self._pair(name, *settings)]

        plan = CascadePlan(members, WhileGaining(self.tolerance, self.cascade_layer), stop_by_test=True)
        test = [table[held_out]], target.take(held_out)
        return self.cascade_.fit(plan, [table[train]], target.take(train), test, self.n_jobs).train

    def _check_cascade(self) -> None:
        if not self.n_layer:
            raise NotFittedError("this gcForest is not fitted; call fit, or cascade_forest with y")

    def _run_cascade(self, X: Any) -> Flow:
        self._check_cascade()
        return self.cascade_.run(self.cascade_layout_.conform(_as_table(X)), self.n_jobs)


def _as_table(X: Any) -> Any:
    """Here a list of arrays is a list of samples, not of feature groups."""
    return as_array(X) if isinstance(X, list | tuple) else X


def _interleave(vectors: list[np.ndarray]) -> np.ndarray:
    """The forests' vectors (samples, positions, classes) as one row for each sample."""
    return np.concatenate(vectors, axis=2, dtype=np.float32).reshape(len(vectors[0]), -1)


def _whole_numbers(value: Any, name: str) -> list[int]:
    numbers = np.atleast_1d([] if value is None else value).tolist()
    if not all(isinstance(number, int) and number > 0 for number in numbers):
        raise ValueError(f"{name} must be a whole number above 0, or a list of them; got {value!r}")
    return numbers


def _image_shape(shape_1X: Any, table: np.ndarray) -> Pair:
    lengths = _whole_numbers(shape_1X, "shape_1X") or [table[0].size]
    if len(lengths) > 2:
        raise ValueError(f"shape_1X must be [rows, columns], or a sequence's length; got {shape_1X!r}")
    if prod(lengths) != table[0].size:
        raise ValueError(f"X has shape {table.shape}, but shape_1X={shape_1X} needs (n, {prod(lengths)})")
    return lengths[0] if len(lengths) == 2 else 1, lengths[-1]


def _window_shape(size: int, stride: int, image_shape: Pair) -> WindowShape:
    shape = WindowShape((1 if image_shape[0] == 1 else size, size), (stride, stride), down_first=True)
    shape.grid(*image_shape)  # refuses a window that does not fit
    return shape
