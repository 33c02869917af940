import dataclasses

import numpy as np
import pytest

from gcforest.trees.layout import JUMP_SHIFT, LEAF_FLAG, THRESHOLD_SHIFT
from gcforest.trees.model import check_trees, join_trees

X = np.random.default_rng(0).integers(0, 256, (80, 5), dtype=np.uint8)
Y = np.arange(80) % 3


@pytest.mark.parametrize("y", [Y, np.column_stack([Y, -Y]) * 0.1])
@pytest.mark.parametrize("cuts", ["best", "random"])
def test_trees_do_not_depend_on_their_batch(engine, y, cuts):
    settings = {"cuts": cuts, "max_features": 2, "max_depth": 5, "bootstrap": True, "search_rows": 16}
    together = engine.grow(X, y, range(6), **settings)
    joined = join_trees([engine.grow(X, y, seeds, **settings) for seeds in ([0], [1, 2, 3], [4, 5])])
    assert len(joined) == 6
    check_trees(joined, 5)
    for name in ("nodes", "roots", "leaves", "bag_draws"):
        np.testing.assert_array_equal(getattr(joined, name), getattr(together, name))
    np.testing.assert_allclose(joined.importances, together.importances)


def test_unlike_batches_are_not_joined(engine):
    with pytest.raises(ValueError, match="one kind"):
        join_trees([engine.grow(X, Y), engine.grow(X, Y % 2)])


def with_root(node):
    return lambda trees: {"nodes": np.r_[node, trees.nodes[1:]]}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (with_root(0), "jump"),
        (with_root(1000 << JUMP_SHIFT), "child"),
        (with_root(1 << JUMP_SHIFT | 5), "feature"),
        (with_root(LEAF_FLAG | 5), "feature"),
        (with_root(LEAF_FLAG | 1000 << THRESHOLD_SHIFT), "leaf is out"),
        (lambda t: {"nodes": t.nodes[:-1]}, "child"),
        (lambda t: {"nodes": t.nodes.astype(np.int32)}, "int64"),
        (lambda t: {"roots": t.roots - 1}, "root"),
        (lambda t: {"leaves": t.leaves[:-1]}, "incomplete"),
        (lambda t: {"leaves": t.leaves[:-3]}, "leaf is out"),
        (lambda t: {"leaves": t.leaves * np.nan}, "finite"),
        (lambda t: {"bag_draws": t.bag_draws[:0]}, "bag"),
        (lambda t: {"importances": t.importances[:4]}, "4 features"),
        (lambda t: {"n_outputs": 0}, "outputs"),
    ],
)
def test_damaged_trees_are_refused(engine, damage, message):
    trees = engine.grow(X, Y, max_depth=3)
    with pytest.raises(ValueError, match=message):
        check_trees(dataclasses.replace(trees, **damage(trees)), 5)
