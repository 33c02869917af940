import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcforest.trees import forest
from gcforest.trees.binning import fit_binning
from gcforest.trees.coded import CodedRows
from gcforest.trees.forest import TreeSettings, check_trees, predict_out_of_bag, predict_trees
from gcforest.trees.layout import FEATURE_MASK


def codes(*shape, dtype=np.uint8):
    return np.random.default_rng(0).integers(0, 256, shape).astype(dtype)


def labels(n, n_classes=2):
    return np.random.default_rng(1).integers(n_classes, size=n)


def windows(n_samples, dtype=np.uint8):
    return CodedRows(
        codes(n_samples, 6, 6, dtype=dtype), np.array([0, 1, 2, 6, 7, 21]), np.array([0, 1, 6, 7, 14])
    )


@given(
    n=st.integers(1, 300),
    n_classes=st.sampled_from([1, 2, 9, 200]),
    cuts=st.sampled_from(["best", "random"]),
    criterion=st.sampled_from(["gini", "entropy"]),
    max_features=st.integers(1, 9),
    search_rows=st.sampled_from([2, 50, 4096]),
)
def test_full_trees_recall_their_training_rows(engine, n, n_classes, **settings):
    x, y = codes(n, 7), labels(n, n_classes)
    trees = engine.grow(x, y, range(3), **settings)
    check_trees(trees, 7)
    np.testing.assert_array_equal(engine.predict(trees, x), np.eye(y.max() + 1)[y])


@pytest.mark.parametrize("cuts", ["best", "random"])
@pytest.mark.parametrize("search_rows", [8, 100, 4096])
def test_leaves_keep_their_minimum_whatever_the_search_sample(engine, cuts, search_rows):
    x, y = codes(2000, 3), np.random.default_rng(0).standard_cauchy((2000, 1))
    trees = engine.grow(x, y, cuts=cuts, min_samples_leaf=15, search_rows=search_rows)
    sizes = np.unique(engine.predict(trees, x), return_counts=True)[1]
    assert sizes.min() == 15 and len(sizes) > 70


@pytest.mark.parametrize("cuts", ["best", "random"])
def test_the_one_varying_feature_is_found_even_in_one_row(engine, cuts):
    x, y = np.zeros((3000, 300), np.uint8), np.zeros(3000, int)
    x[1234, 77], y[1234], y[:1000] = 1, 1, 1
    trees = engine.grow(x, y, range(5), cuts=cuts, max_features=1, search_rows=16)
    assert engine.predict(trees, x)[1234, 1] == 1
    assert np.flatnonzero(trees.importances).tolist() == [77]


def test_a_search_sample_keeps_a_rare_class_at_its_true_weight(engine):
    x, y = codes(20000, 8) // 32, np.zeros(20000, int)
    x[:3, 5], y[:3] = 9, 1
    trees = engine.grow(x, y, max_depth=1, search_rows=64)
    np.testing.assert_array_equal(engine.predict(trees, x).argmax(axis=1), y)
    assert trees.importances[5] == pytest.approx(6, rel=1e-3)


def test_rows_without_weight_or_outside_the_samples_are_absent(engine):
    x, y, kept = codes(100, 4), labels(100), np.random.default_rng(2).permutation(100)[:60]
    by_weight = engine.grow(x, y, range(3), np.isin(np.arange(100), kept) * 1e200, bootstrap=True)
    by_index = engine.grow(
        x, np.where(np.isin(np.arange(100), kept), y, 0), range(3), None, kept, bootstrap=True
    )
    np.testing.assert_array_equal(engine.predict(by_weight, x)[kept], engine.predict(by_index, x)[kept])


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_weights_of_any_spread_still_separate_the_rows(engine, criterion):
    x, y = codes(200, 4), labels(200)
    weights = 10.0 ** np.random.default_rng(0).uniform(-100, 100, 200)
    trees = engine.grow(
        x, np.eye(2)[y] if criterion == "squared_error" else y, weights=weights, criterion=criterion
    )
    np.testing.assert_array_equal(engine.predict(trees, x), np.eye(2)[y])
    assert np.isfinite(trees.importances).all()


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e300, 0), (1, 1e12)])
def test_regression_works_at_any_scale_and_offset(engine, scale, offset):
    x = codes(300, 5)
    y = (x[:, 3:4] // 64).astype(float) * scale + offset
    trees = engine.grow(x, y, range(20), max_depth=3)
    np.testing.assert_allclose(engine.predict(trees, x), y, rtol=1e-14)
    assert np.flatnonzero(trees.importances).tolist() == [3] and np.isfinite(trees.importances).all()


@pytest.mark.parametrize("side", [0, 1])
def test_one_cut_sends_missing_values_to_either_side(engine, side):
    x = np.r_[np.linspace(-1, 1, 100), [np.nan] * 20][:, None]
    y = np.r_[[0] * 50, [1] * 50, [side] * 20]
    coded = fit_binning(x, 256).encode(x)
    np.testing.assert_array_equal(engine.predict(engine.grow(coded, y, max_depth=1), coded), np.eye(2)[y])


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("cuts", ["best", "random"])
def test_windows_equal_their_copies(engine, dtype, cuts):
    rows, y = windows(50, dtype), labels(50, 3)
    copies = np.ascontiguousarray(
        rows.data.reshape(50, -1)[:, rows.positions[:, None] + rows.offsets].reshape(-1, 5)
    )
    settings = {"seeds": range(4), "cuts": cuts, "max_features": 2, "max_depth": 6}
    in_place, copied = engine.grow(rows, y, **settings), engine.grow(copies, y.repeat(6), **settings)
    np.testing.assert_array_equal(in_place.nodes, copied.nodes)
    np.testing.assert_array_equal(engine.predict(in_place, rows), engine.predict(copied, copies))


def test_max_rows_draws_evenly_from_the_samples(engine):
    trees = engine.grow(windows(40), np.arange(40), max_rows=80, max_depth=0)
    np.testing.assert_allclose(engine.predict(trees, windows(1)), 1 / 40)
    recalled = engine.grow(windows(40), np.arange(40.0)[:, None], max_rows=40)
    assert len(recalled.nodes) == 2 * 40 - 1


def test_out_of_bag_is_at_chance_on_random_labels(engine):
    # All windows of a sample are alike, so one window in the bag would give the label away.
    rows = CodedRows(np.tile(codes(5000, 4), 5), np.arange(0, 20, 4), np.arange(4))
    y, samples = labels(5000), np.random.default_rng(0).permutation(5000)
    trees = engine.grow(rows, y, range(30), samples=samples, bootstrap=True, max_features=2)
    mean, counts = predict_out_of_bag(trees, rows, samples, range(30), slice(None))
    assert np.mean(engine.predict(trees, rows).argmax(axis=1) == y.repeat(5)) > 0.98
    assert np.mean(mean.mean(axis=1).argmax(axis=1) == y[samples]) == pytest.approx(0.5, abs=0.03)
    assert counts.mean() / 30 == pytest.approx(np.exp(-1), abs=0.02)
    part, part_counts = predict_out_of_bag(trees, rows, samples, range(30), slice(17, 40))
    np.testing.assert_array_equal(part, mean[17:40])
    np.testing.assert_array_equal(part_counts, counts[17:40])


def test_tiny_bags_are_never_empty_and_never_vote_for_their_own_samples(engine):
    rows, y, seeds = engine.rows(codes(3, 2)), np.arange(3), range(200)
    trees = engine.grow(rows, y, seeds, np.array([1.0, 1.0, 0.0]), bootstrap=True)
    mean, counts = predict_out_of_bag(trees, rows, y, seeds, slice(2))
    assert trees.bag_draws.max() > 1 and counts.min() > 30
    assert mean[:, 0].tolist() == [[0, 1, 0], [1, 0, 0]]


def test_without_bootstrap_nothing_is_out_of_bag(engine):
    rows = windows(10)
    mean, counts = predict_out_of_bag(engine.grow(rows, labels(10)), rows, np.arange(10), [0], slice(None))
    assert not mean.any() and not counts.any()


@pytest.mark.parametrize("y", [labels(3000, 11), codes(3000, 9) / 7])
def test_a_prediction_does_not_depend_on_the_other_samples(engine, y):
    rows = windows(3000)
    trees = engine.grow(rows, y, range(7), max_depth=8, max_features=2)
    every = predict_trees(trees, rows, np.arange(3000))
    assert every.dtype == (np.float32 if y.ndim == 1 else np.float64)
    for samples in (np.array([2999]), np.arange(3000)[::-7], np.empty(0, int)):
        np.testing.assert_array_equal(predict_trees(trees, rows, samples), every[samples])


def test_threads_pickles_and_read_only_arrays_change_nothing(engine):
    rows, y = windows(200), labels(200)
    with ThreadPoolExecutor(2) as pool:
        first, *others = pool.map(lambda _: engine.grow(rows, y, range(5), max_features=2), range(4))
    assert all(np.array_equal(first.nodes, other.nodes) for other in others)
    trees, copy = pickle.loads(pickle.dumps((first, rows)))
    for array in (trees.nodes, trees.leaves, trees.roots, copy.data):
        array.flags.writeable = False
    np.testing.assert_array_equal(engine.predict(trees, copy), engine.predict(first, rows))


def test_trees_that_outgrow_their_first_room_are_the_same(engine, monkeypatch):
    x, y = codes(200, 4), labels(200, 5)
    roomy = engine.grow(x, y, range(4), min_samples_leaf=2)
    monkeypatch.setattr(forest, "_FIRST_ROOM", 3)
    cramped = engine.grow(x, y, range(4), min_samples_leaf=2)
    for name in ("nodes", "leaves", "importances"):
        np.testing.assert_array_equal(getattr(cramped, name), getattr(roomy, name))


@pytest.mark.parametrize(
    "setting",
    [{"cuts": "worst"}, {"criterion": "mae"}, {"max_features": 0}, {"max_depth": -1}, {"max_rows": 0.5}],
)
def test_bad_settings_are_refused(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        TreeSettings(**{"cuts": "best", "criterion": "gini", "max_features": 1} | setting)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.array([0, -1, 1])}, "labels"),
        ({"y": np.array([0, 1])}, "shape"),
        ({"y": np.array([[0], [np.nan], [1]])}, "finite"),
        ({"weights": np.array([1, -1.0, 1])}, "negative"),
        ({"weights": np.zeros(3)}, "positive weight"),
        ({"samples": np.array([3])}, "samples"),
        ({"seeds": [-1]}, "seeds"),
        ({"seeds": np.empty(0, int)}, "seed"),
    ],
)
def test_bad_training_input_is_refused(engine, change, message):
    with pytest.raises(ValueError, match=message):
        engine.grow(**{"x": codes(3, 2), "y": np.array([0, 1, 1])} | change)


def test_bad_prediction_input_is_refused(engine):
    rows = engine.rows(codes(3, 2))
    trees = engine.grow(rows, np.array([0, 1, 1]))
    with pytest.raises(ValueError, match="2 features"):
        engine.predict(trees, codes(3, 1))
    with pytest.raises(ValueError, match="samples"):
        predict_trees(trees, rows, np.array([3]))
    with pytest.raises(ValueError, match="a seed for each"):
        predict_out_of_bag(trees, rows, np.arange(3), [0, 1], slice(None))


def cut_features(trees):
    return np.bincount(trees.nodes[trees.roots] & FEATURE_MASK, minlength=len(trees.importances))


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("cuts", ["best", "random"])
def test_twins_share_one_chance_of_being_drawn(engine, cuts, criterion):
    settings = {"cuts": cuts, "criterion": criterion, "max_features": 1, "max_depth": 1, "twins": ((0, 2),)}
    counts = cut_features(engine.grow(codes(50, 3), labels(50), range(2000), **settings))
    assert counts[1] == pytest.approx(1000, abs=70)
    if cuts == "random":
        assert counts[0] == pytest.approx(500, abs=70)


@pytest.mark.parametrize("better", [1, 2])
def test_a_best_cut_tries_both_twins(engine, better):
    x = codes(200, 3)
    x[:, 0] = 0
    trees = engine.grow(x, x[:, better] // 128, range(20), max_features=1, twins=((1, 2),))
    assert cut_features(trees)[better] == 20 and len(trees.nodes) == 3 * 20
