import numpy as np
import pytest

from gcforest.trees.coded import CodedRows
from gcforest.trees.forest import TreeSettings, grow_trees, predict_trees


class Engine:
    """Short forms of the engine's calls, for tables of codes."""

    @staticmethod
    def rows(x):
        return x if isinstance(x, CodedRows) else CodedRows(x, np.array([0]), np.arange(x.shape[1]))

    def grow(self, x, y, seeds=(0,), weights=None, samples=None, **settings):
        rows, regression = self.rows(x), y.ndim == 2
        defaults = {
            "cuts": "best",
            "criterion": "squared_error" if regression else "gini",
            "max_features": len(rows.offsets),
        }
        n_outputs = y.shape[1] if regression else int(y.max()) + 1
        samples = np.arange(len(y)) if samples is None else samples
        return grow_trees(rows, y, n_outputs, weights, samples, TreeSettings(**defaults | settings), seeds)

    def predict(self, trees, x):
        rows = self.rows(x)
        return predict_trees(trees, rows, np.arange(len(rows.data))).reshape(-1, trees.n_outputs)


@pytest.fixture(scope="session")
def engine():
    return Engine()
