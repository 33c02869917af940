"""The front door for WCDForest's configs: circular scanning, weighted vectors and enhanced features."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from gcforest.cascade.cascade_classifier import CascadeClassifier
from gcforest.cascade.plan import CascadePlan
from gcforest.config import GCTrainConfig, TableNetSettings, check_against_labels, check_entries
from gcforest.estimators.kfold_wrapper import member_from_entry
from gcforest.estimators.member import Member
from gcforest.estimators.target import Target
from gcforest.gcforest import GCForest
from gcforest.layers.table_scanner import TableScanner
from gcforest.utils.inputs import InputLayout
from gcforest.utils.schema import ConfigError, parse


class WeightedNet:
    """WCDForest's `net` section. Like the original, it takes the doubled table [X | X]."""

    def __init__(
        self, ca_config: Mapping[str, Any], engine: str | None = None, n_jobs: int | None = None
    ) -> None:
        self.settings = settings = parse(TableNetSettings, ca_config, "net")
        if len(settings.estimators) != 2 * len(settings.windows):
            raise ConfigError(
                f"net.estimators has {len(settings.estimators)} entries, but the windows {settings.windows} "
                f"need two each, {2 * len(settings.windows)}"
            )
        check_entries(settings.estimators, "net")
        self.engine = engine
        self.n_jobs = n_jobs
        self.layout: InputLayout | None = None

    @property
    def forest_each(self) -> list[float]:
        """The weight of each entry of `estimators` within its window size; empty without weighting."""
        weights = self._fitted_scanner().weights
        return [] if weights is None else [weight for pair in weights.forests for weight in pair]

    @property
    def win_each(self) -> list[float]:
        """The weight of each window size; empty without weighting."""
        weights = self._fitted_scanner().weights
        return [] if weights is None else weights.windows

    def fit_transform(
        self, X_groups_train: Any, y_train: Any, train_config: GCTrainConfig | None = None
    ) -> np.ndarray:
        """Fit, and return the held-out scanned features."""
        self.layout, settings, train_config = None, self.settings, train_config or GCTrainConfig({})
        layout, groups = InputLayout.read(X_groups_train, "X_train")
        X = _undoubled(groups)
        target = Target.from_labels(y_train, len(X), "y_train")
        check_against_labels(settings.estimators, settings.n_classes or target.n_outputs, target, "net")
        members = [
            member_from_entry(entry, f"estimator_{e} - ", settings.random_state, self.engine)
            for e, entry in enumerate(settings.estimators)
        ]
        pairs = list(zip(members[::2], members[1::2], strict=True))
        self.scanner = TableScanner(settings.windows, pairs, settings.circular, settings.weighting)
        features = self.scanner.fit_transform(X, target, self.n_jobs)
        for member in members:
            member.keep_in_memory(train_config.keep_model_in_mem, train_config.model_cache_dir)
        self.layout = layout
        return features

    def transform(self, X_groups_test: Any) -> np.ndarray:
        scanner = self._fitted_scanner()
        return scanner.transform(_undoubled(self.layout.conform(X_groups_test)), self.n_jobs)  # type: ignore[union-attr]

    def members(self) -> Sequence[Member]:
        return [] if self.layout is None else [member for pair in self.scanner.stages for member in pair]

    def _fitted_scanner(self) -> TableScanner:
        if self.layout is None:
            raise NotFittedError("this net is not fitted; call fit_transform first")
        return self.scanner


class WeightedCascadeClassifier(CascadeClassifier):
    """WCDForest's `cascade` section: weighting and enhancement are on, and a level looks at one group."""

    def __init__(
        self, ca_config: Mapping[str, Any], engine: str | None = None, n_jobs: int | None = None
    ) -> None:
        config = {"weighting": True, "enhancement": True, **ca_config}
        if isinstance(cycle := config.get("look_indexs_cycle"), list):
            config["look_indexs_cycle"] = [[look] if np.ndim(look) == 0 else look for look in cycle]
        super().__init__(config, engine, n_jobs)
        self.ca_config = ca_config

    @property
    def estimator2d_w(self) -> dict[int, dict[int, float]]:
        """The weight of each member of each level that predicts; empty without weighting."""
        return {i: dict(enumerate(level.weights or ())) for i, level in enumerate(self.cascade.levels)}

    def plan(self, target: Target, n_groups: int, stop_by_test: bool = False) -> CascadePlan:
        plan = super().plan(target, n_groups, stop_by_test)
        cycle = plan.wiring.look_cycle or [[group] for group in range(n_groups)]
        return replace(plan, wiring=replace(plan.wiring, look_cycle=cycle))

    def fit_transform(  # type: ignore[override]
        self, X_groups_train: Any, y_train: Any, train_config: GCTrainConfig | None = None, **options: Any
    ) -> tuple[int, np.ndarray, Any]:
        """Returns the best level's index, its held-out encoding and y_train."""
        return super().fit_transform(X_groups_train, y_train, train_config=train_config, **options)[:3]


class WCDForest(GCForest):
    """The weighted cascade deep forest of Huang et al. (2023), from a config: see docs/wcdforest.md.

    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> forests = [{"type": "RandomForestClassifier", "n_folds": 3, "n_estimators": 20}] * 2
    >>> net = {"windows": [3], "estimators": forests}
    >>> cascade = {"n_classes": 3, "early_stopping_rounds": 2, "estimators": forests}
    >>> WCDForest({"net": net, "cascade": cascade}).fit_transform(X, y).shape
    (150, 6)
    """

    fg: Any
    ca: Any
    layout: InputLayout | None = None

    def _build_parts(self, net: Mapping[str, Any] | None, cascade: Mapping[str, Any] | None) -> None:
        self.fg = None if net is None else WeightedNet(net)
        self.ca = None if cascade is None else WeightedCascadeClassifier(cascade)

    def _fit_parts(
        self, train: Any, y_train: Any, test: Any, y_test: Any, train_config: GCTrainConfig
    ) -> Any:
        """Returns the held-out encoding of the training set. As in the original, a test set is ignored."""
        self.layout, groups = InputLayout.read(train, "X_train")
        features: Any = _doubled(groups)
        if self.fg is not None:
            if self.ca is not None:  # its mistakes should show now, not once the net is trained
                self.ca.plan(Target.from_labels(y_train, len(groups[0]), "y_train"), 1)
            features = self.fg.fit_transform(features, y_train, train_config)
        return features if self.ca is None else self.ca.fit_transform(features, y_train, train_config)[1]

    def input_layout(self) -> InputLayout:
        if self.layout is None:
            raise NotFittedError("this WCDForest is not fitted; call fit_transform first")
        return self.layout

    def _scan(self, X: Any) -> Any:
        groups = self.input_layout().conform(X)
        return super()._scan(_doubled(groups))


def _doubled(groups: Sequence[np.ndarray]) -> list[np.ndarray]:
    return [np.tile(group.reshape(len(group), -1), 2) for group in groups]


def _undoubled(groups: Sequence[np.ndarray]) -> np.ndarray:
    if len(groups) > 1:
        raise ValueError(f"a net scans one table, not a list of {len(groups)} feature groups")
    first, second = np.array_split(groups[0].reshape(len(groups[0]), -1), 2, axis=1)
    if not np.array_equal(first, second, equal_nan=True):
        raise ValueError("this net takes the doubled table, np.hstack([X, X]), but the halves given differ")
    return first
