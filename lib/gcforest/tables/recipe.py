"""The default members of each level, chosen from the table's size and shape.

The first level tries unlike models, and the blend keeps those that help. Later levels are forests, which
learn where each of them is to be trusted.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import ensemble, linear_model

from gcforest.estimators.member import Member
from gcforest.estimators.member_types import Wrapping
from gcforest.estimators.seeds import member_seed
from gcforest.estimators.target import Target
from gcforest.tables.ridge import WaveRidgeClassifier, WaveRidgeRegressor
from gcforest.utils.inputs import FLOAT32_REACH, reach

# By name, each member's class and arguments.
Kinds = dict[str, tuple[Any, dict[str, Any]]]

_SMALL_ROWS = 2000
_LARGE_ROWS = 100_000
_LEAST_ROWS_BESIDES_FORESTS = 30
_WAVES = 256
# Up to this many rows, one fit of a ridge gives held-out vectors. Beyond, it needs folds, and takes a sample.
_RIDGE_ROWS, _RIDGE_SAMPLE = 20_000, 5000
_RIDGE_SYSTEM = 1200  # the lesser of rows and columns
_RIDGE_VALUES = 1 << 24
_BOOSTING_ROWS = 200_000
_BOOSTING_TREES_A_ROUND = 5
_BOOSTING_HISTOGRAMS = 300  # columns times trees a round


def level_members(kinds: Kinds, level: int, seed: int, engine: str) -> list[Member]:
    return [
        Member(name, 1, Wrapping(kind), args, member_seed(seed, f"{level}/{name}"), engine)
        for name, (kind, args) in kinds.items()
    ]


@dataclass(frozen=True)
class Recipe:
    """`matrix` is the table. A `light` recipe has a third of the trees and no boosting."""

    matrix: Any
    target: Target
    n_trees: int | None = None
    light: bool = False

    def kinds(self, level: int) -> Kinds:
        kinds = self._forests(level)
        if level == 0 and self._can_fit_other_models():
            kinds |= (
                self._sparse_linear() if sparse.issparse(self.matrix) else self._ridges() | self._boosting()
            )
        return kinds

    @property
    def _regression(self) -> bool:
        return self.target.classes is None

    def _can_fit_other_models(self) -> bool:
        """Forests take anything; the others need some rows in every fold, and numbers of a usual size."""
        target = self.target
        if not self._regression and not 1 < target.n_outputs <= len(target) / 3:
            return False
        values = self.matrix.data if sparse.issparse(self.matrix) else self.matrix
        size = max(reach(values), reach(target.values))
        return target.effective_size >= _LEAST_ROWS_BESIDES_FORESTS and size < FLOAT32_REACH

    def _forests(self, level: int) -> Kinds:
        n_rows, n_columns = self.matrix.shape
        width = n_columns + (2 * self.target.n_outputs if level else 0)
        root = math.sqrt(width)
        if self._regression:
            classes = ensemble.RandomForestRegressor, ensemble.ExtraTreesRegressor
            few, many, least_split = min(0.4 * width, 3 * root), min(0.7 * width, 4 * root), 5
        else:
            classes = ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier  # type: ignore[assignment]
            few, many, least_split = root, 2 * root, 2
        # Votes spread over many classes take longer to settle. Folds need three rows of some class.
        many_classes = not self._regression and 2 < self.target.n_outputs <= n_rows / 3
        many_votes = many_classes and _SMALL_ROWS < n_rows <= _LARGE_ROWS
        best = {
            "n_estimators": 100,
            "max_features": max(1, round(few)),
            "min_samples_split": least_split,
            "bootstrap": True,
        }
        random = dict(best)
        if sparse.issparse(self.matrix):  # trees grow very deep on it, and the linear member often leads
            best["n_estimators"] = random["n_estimators"] = 50
        elif many_votes:  # at first, trees that each see all rows are worth the folds that they need
            random |= {"n_estimators": 300} if level else {"n_estimators": 200, "bootstrap": False}
        elif n_rows <= _SMALL_ROWS:
            random["n_estimators"] = 200
        if level or self._regression:
            random["max_features"] = max(1, min(width, round(many)))
        if level:
            best["min_samples_leaf"] = max(3, int(math.sqrt(n_rows) / 8))
        for args in (best, random):
            args["n_estimators"] = max(1, (self.n_trees or args["n_estimators"]) // (3 if self.light else 1))
        return {"random_forest": (classes[0], best), "extra_trees": (classes[1], random)}

    def _ridges(self) -> Kinds:
        n_rows, n_columns = self.matrix.shape
        rows = n_rows if n_rows <= min(_RIDGE_ROWS, _RIDGE_VALUES / n_columns) else min(n_rows, _RIDGE_SAMPLE)
        if min(rows, n_columns) > _RIDGE_SYSTEM or rows * n_columns > _RIDGE_VALUES:
            return {}
        kind = WaveRidgeRegressor if self._regression else WaveRidgeClassifier
        limit = {"max_rows": rows} if rows < n_rows else {}
        kinds: Kinds = {"linear": (kind, limit)} if n_rows <= _SMALL_ROWS or n_columns > _WAVES else {}
        if n_columns <= _WAVES:
            kinds["smooth"] = kind, limit | {"n_waves": _WAVES}
        return kinds

    def _sparse_linear(self) -> Kinds:
        # The penalties suit rows of length 1, as TF-IDF has them; NaN makes the comparison false.
        square_length = float(np.square(self.matrix.data, dtype=float).sum()) / self.matrix.shape[0]
        if not square_length > 0:
            return {}
        if self._regression:
            return {"linear": (linear_model.Ridge, {"alpha": square_length})}
        return {"linear": (linear_model.LogisticRegression, {"C": 10 / square_length, "max_iter": 500})}

    def _boosting(self) -> Kinds:
        """XGBoost grows a tree for each output in each round, so it is affordable only with few of them."""
        (n_rows, n_columns), n_outputs = self.matrix.shape, self.target.n_outputs
        trees = 1 if n_outputs == 2 and not self._regression else n_outputs
        affordable = trees <= _BOOSTING_TREES_A_ROUND and trees * n_columns <= _BOOSTING_HISTOGRAMS
        if self.light or not affordable or n_rows < 500 * trees:
            return {}
        import xgboost  # slow to import

        if n_rows < 5000:
            args = {"n_estimators": 100, "max_depth": 4, "max_bin": 64}
        else:
            args = {"n_estimators": 200, "max_depth": 6}
        shared = {
            "learning_rate": 0.1,
            "colsample_bytree": 0.8,
            "min_child_weight": 3,
            "max_rows": _BOOSTING_ROWS,
        }
        kind = xgboost.XGBRegressor if self._regression else xgboost.XGBClassifier
        return {"boosting": (kind, args | shared | {"importance_type": "total_gain"})}
