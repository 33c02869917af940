"""A forest grown by the native engine, from the arguments of a scikit-learn forest."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn import ensemble

from gcforest.estimators.jobs import Job
from gcforest.estimators.rows import Binnings, Block, Rows, Table, Windows, chunks
from gcforest.estimators.target import Target
from gcforest.trees.forest import (
    Trees,
    TreeSettings,
    grow_trees,
    join_trees,
    predict_out_of_bag,
    predict_trees,
)
from gcforest.utils.inputs import as_array
from gcforest.utils.window_shape import WindowShape

_SHARED_DEFAULTS = {
    "n_estimators": 100,
    "max_depth": None,
    "min_samples_split": 2,
    "min_samples_leaf": 1,
    "class_weight": None,
}
_BEST, _RANDOM = {"cuts": "best", "bootstrap": True}, {"cuts": "random", "bootstrap": False}
_CLASSES = {"criterion": "gini", "max_features": "sqrt"}
_NUMBERS = {"criterion": "squared_error", "max_features": 1.0}
FORESTS: dict[Any, dict[str, Any]] = {
    ensemble.RandomForestClassifier: _SHARED_DEFAULTS | _BEST | _CLASSES,
    ensemble.ExtraTreesClassifier: _SHARED_DEFAULTS | _RANDOM | _CLASSES,
    ensemble.RandomForestRegressor: _SHARED_DEFAULTS | _BEST | _NUMBERS,
    ensemble.ExtraTreesRegressor: _SHARED_DEFAULTS | _RANDOM | _NUMBERS,
}
_CRITERIA = {"gini": "gini", "entropy": "entropy", "log_loss": "entropy", "squared_error": "squared_error"}
_NO_EFFECT_ON_TREES = {"n_jobs", "oob_score", "random_state", "verbose", "warm_start"}
_SECONDS_A_JOB = 0.1
# A job sorts its samples once, so large trees share one too, as far as Ctrl-C can wait.
_TREES_A_JOB = 10
_MOST_SECONDS_A_JOB = 1.0
_SECONDS_A_ROW_VISIT = 7e-10
_SECONDS_A_WALK = 2e-8


def options_lacking(forest_class: Any, args: Mapping[str, Any]) -> list[str]:
    """The arguments that the native trees cannot honour."""
    handled = FORESTS[forest_class].keys() | _NO_EFFECT_ON_TREES
    # All the other options of scikit-learn's forests are switched off by None or 0.
    lacking = [key for key, value in args.items() if key not in handled and np.any(value)]
    if args.get("criterion", "gini") not in _CRITERIA:
        lacking.append("criterion")
    if args.get("class_weight") == "balanced_subsample" or isinstance(args.get("class_weight"), list):
        lacking.append("class_weight")
    return lacking


@dataclass(frozen=True, eq=False)
class NativeForest:
    """One fitted forest. `seeds` are its trees' seeds, which decide what each left out of its bag."""

    trees: Trees
    binnings: Binnings
    block_widths: tuple[int, ...]
    seeds: np.ndarray
    feature_importances_: np.ndarray

    @property
    def est(self) -> "NativeForest":
        """Scripts reach a fold's model as `estimator1d[k].est`."""
        return self

    @property
    def seconds_a_row(self) -> float:
        return len(self.seeds) * _SECONDS_A_WALK

    def rows_a_job(self, rows: Rows) -> int:
        # Many rows for each tree keep it in the cache; few jobs' vectors at a time keep memory small.
        by_time = min(1 << 15, max(1 << 11, int(_SECONDS_A_JOB / 2 / self.seconds_a_row)))
        return max(by_time, min(len(self.trees.nodes) // len(self.trees), (1 << 21) // self.trees.n_outputs))

    def predictor(self, rows: Rows) -> Callable[[np.ndarray], np.ndarray]:
        """A function from samples of `rows` to their vectors, (samples, windows, outputs)."""
        coded = rows.coded(self.binnings)
        return lambda samples: predict_trees(self.trees, coded, samples)

    def out_of_bag_predictor(self, rows: Rows, target: Target) -> Callable[[np.ndarray], np.ndarray]:
        """As `predictor`, for runs of the training samples, by the trees that did not see them."""
        coded, everything, prior = rows.coded(self.binnings), np.arange(rows.n_samples), target.prior()

        def predict(samples: np.ndarray) -> np.ndarray:
            run = slice(samples[0], samples[-1] + 1)
            vectors, counts = predict_out_of_bag(self.trees, coded, everything, self.seeds, run)
            vectors[counts == 0] = prior
            return vectors

        return predict

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities for the matrix X. For a forest that scans, each row is one window."""
        X, width = as_array(X), len(self.feature_importances_)
        if X.shape[1:] != (width,):
            raise ValueError(f"X has shape {X.shape}, but the forest reads tables (n, {width})")
        rows: Rows
        if self.block_widths:
            rows = Table([Block(part) for part in np.split(X, np.cumsum(self.block_widths)[:-1], axis=1)])
        else:
            channels = X.reshape(len(X), self.binnings[0].n_columns, -1, 1)
            rows = Windows(channels, WindowShape((channels.shape[2], 1)))
        return self.predictor(rows)(np.arange(len(X)))[:, 0]


def plan_forest(
    options: Mapping[str, Any], rows: Rows, target: Target, samples: np.ndarray, seed: list[int]
) -> tuple[list[Job], Callable[[Iterator[Trees]], NativeForest]]:
    """The jobs that grow a forest on `samples`, and the function that joins their results."""
    coded, n_rows = rows.coded(rows.binnings), len(samples) * rows.n_positions
    settings = _settings(options, rows, n_rows)
    weights = _weights(options["class_weight"], target, samples)
    seeds = np.random.SeedSequence(seed).generate_state(options["n_estimators"]).astype(np.int64)
    n_rows = min(n_rows, settings.max_rows or n_rows)
    depth = min(math.log2(n_rows + 1), settings.max_depth or math.inf)
    seconds = n_rows * depth * (settings.max_features + 6) * _SECONDS_A_ROW_VISIT
    shared = (coded, target.values, target.n_outputs, weights, samples, settings)
    seconds_a_job = min(max(_SECONDS_A_JOB, _TREES_A_JOB * seconds), _MOST_SECONDS_A_JOB)
    jobs = [
        Job(grow_trees, (*shared, seeds[batch]), seconds * len(seeds[batch]))
        for batch in chunks(len(seeds), int(seconds_a_job / seconds))
    ]

    def join(batches: Iterator[Trees]) -> NativeForest:
        trees = join_trees(batches)
        gains = np.bincount(rows.sources, trees.importances, rows.n_features)
        widths = tuple(block.values.shape[1] for block in rows.blocks) if isinstance(rows, Table) else ()
        return NativeForest(trees, rows.binnings, widths, seeds, gains / (gains.sum() or 1))

    return jobs, join


def _settings(options: Mapping[str, Any], rows: Rows, n_rows: int) -> TreeSettings:
    def row_count(limit: Any) -> int:
        return int(limit) if isinstance(limit, Integral) else math.ceil(limit * n_rows)

    return TreeSettings(
        cuts=options["cuts"],
        criterion=_CRITERIA[options["criterion"]],  # type: ignore[arg-type]
        max_features=_feature_count(options["max_features"], rows.n_features),
        max_depth=options["max_depth"],
        min_samples_split=max(2, row_count(options["min_samples_split"])),
        min_samples_leaf=row_count(options["min_samples_leaf"]),
        bootstrap=bool(options["bootstrap"]),
        max_rows=options.get("max_rows"),
        twins=_twins(rows.sources),
    )


def _twins(sources: np.ndarray) -> tuple[tuple[int, int], ...]:
    """The pairs of coded features that come from one column with missing values."""
    order = np.argsort(sources, kind="stable")
    repeats = np.flatnonzero(np.diff(sources[order]) == 0)
    return tuple(zip(order[repeats].tolist(), order[repeats + 1].tolist(), strict=True))


def _feature_count(max_features: Any, n_features: int) -> int:
    if max_features is None:
        count: float = n_features
    elif isinstance(max_features, str):
        count = math.sqrt(n_features) if max_features == "sqrt" else math.log2(n_features)
    else:
        count = int(max_features) if isinstance(max_features, Integral) else max_features * n_features
    return min(max(1, int(count)), n_features)


def _weights(class_weight: Any, target: Target, samples: np.ndarray) -> np.ndarray | None:
    if class_weight is None:
        return target.weights
    return target.class_weighted(class_weight, samples, keep_sum=True)
