import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from gcforest import GCForest, MultiGrainedScanner


def noise(*shape, n_classes=3, seed=0):
    return np.random.default_rng(seed).normal(size=shape), np.arange(shape[0]) % n_classes


def scanner(*args, **settings):
    return MultiGrainedScanner(*args, **{"n_estimators": 2, "random_state": 0, "n_jobs": 1} | settings)


@pytest.mark.parametrize(
    ("shape", "settings", "width"),
    [
        ((400,), {"windows": [100], "pooling": None}, 1806),
        ((20, 20), {"kind": "image", "windows": [10], "pooling": None}, 726),
        ((40,), {"windows": [10, 20], "stride": [5, 10], "pooling": None}, (7 + 3) * 6),
        ((40,), {"windows": 10, "dilation": 3, "pooling": None}, 13 * 6),
        ((40,), {"windows": 9, "padding": "zero", "pooling": None}, 40 * 6),
        ((40,), {"windows": 10, "padding": "circular", "pooling": None}, 40 * 6),
        ((40,), {"windows": 10, "pool_size": 10}, 4 * 6),
        ((2, 8, 12), {"windows": [(3, 12)], "pooling": None}, 6 * 6),
        ((2, 8, 12), {"windows": [3, 5], "pooling": "global"}, 2 * 6),
        ((5000,), {"windows": 5, "pooling": None}, 1000 * 6),  # a stride of 5 is chosen
    ],
)
def test_the_number_of_features(shape, settings, width):
    X, y = noise(9, *shape)
    model = scanner(**settings)
    assert model.fit_transform(X, y).shape == model.transform(X).shape == (9, width)
    assert len(model.get_feature_names_out()) == width


@pytest.mark.parametrize(("pooling", "size"), [("average", 4), ("maximum", 4), ("global", None)])
def test_pooling_sums_up_the_unpooled_vectors(pooling, size):
    X, y = noise(12, 16)
    cells = scanner(windows=5, pooling=None).fit_transform(X, y).reshape(12, -1, size or 12)
    expected = cells.max(axis=2) if pooling == "maximum" else cells.mean(axis=2)
    pooled = scanner(windows=5, pooling=pooling, pool_size=size).fit_transform(X, y)
    np.testing.assert_allclose(pooled, expected, atol=1e-6)


@pytest.mark.parametrize("engine", ["native", "sklearn"])
def test_training_vectors_are_held_out(engine):
    X, y = noise(90, 30)
    model = scanner(windows=10, pooling="global", engine=engine)
    assert np.mean(model.fit_transform(X, y)[:, :3].argmax(axis=1) == y) < 0.5
    assert np.mean(model.transform(X)[:, :3].argmax(axis=1) == y) > 0.9


def test_groups_are_held_out_together():
    X, y = (np.repeat(part, 4, axis=0) for part in noise(45, 30))
    model = scanner(windows=10, pooling="global")
    assert np.mean(model.fit_transform(X, y)[:, :3].argmax(axis=1) == y) > 0.9
    apart = model.fit_transform(X, y, groups=np.arange(180) // 4)
    assert np.mean(apart[:, :3].argmax(axis=1) == y) < 0.55


def test_a_pipeline_on_a_frame_with_text_labels():
    X, y = noise(60, 30, n_classes=2)
    frame, labels = pd.DataFrame(X * (1 + 2 * y[:, None])).add_prefix("t"), np.array(["calm", "wild"])[y]
    pipeline = make_pipeline(scanner(), LogisticRegression()).fit(frame[:30], labels[:30])
    assert pipeline.score(frame[30:], labels[30:]) > 0.9


def test_numbers_give_predictions_in_place_of_class_vectors():
    X, _ = noise(80, 20)
    levels = np.linspace(0, 30, 80)
    features = scanner(windows=5, pooling="global").fit_transform(X + levels[:, None], levels)
    assert features.shape == (80, 2)
    assert np.abs(features - levels[:, None]).mean() < 1
    assert scanner(windows=5, target_type="numbers").fit(X, np.arange(80)).classes_ is None


@pytest.mark.parametrize(("kind", "shape"), [("series", (2, 40)), ("image", (3, 10, 12))])
def test_other_ways_to_the_same_features(kind, shape):
    X, y = noise(12, *shape)
    model = scanner(kind)
    held_out, new = model.fit_transform(X, y), model.transform(X)
    last = scanner(kind, channels_last=True, n_jobs=2)
    np.testing.assert_allclose(last.fit_transform(np.moveaxis(X, 1, -1), y), held_out, atol=1e-6)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).transform(list(X[3:4])), new[3:4])
    outputs = GCForest(model.config_).fit_transform(model.net_input(X), y)
    np.testing.assert_array_equal(np.hstack([output.reshape(12, -1) for output in outputs]), held_out)


def test_the_training_data_is_not_kept():
    X, y = noise(12, 20, 2000)
    model = scanner("series", windows=3).fit(X, y)
    assert not any(model.net_.data_cache.datas.values())
    assert len(pickle.dumps(model)) < X.nbytes / 4


def test_windows_are_never_all_copied():
    X, y = noise(60, 1500)
    scanner(windows=500).fit(X[:9], y[:9])  # loads the kernels
    tracemalloc.start()
    scanner(windows=500, n_estimators=1).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60 * 1001 * 500 * 4 / 4


@given(
    st.integers(2, 7),
    st.integers(1, 3),
    st.lists(st.integers(1, 40), min_size=1, max_size=2),
    st.sampled_from([np.uint8, np.int16, np.float32, np.float64, bool]),
    st.sampled_from([None, "zero", "circular"]),
)
def test_the_defaults_take_any_shape(n, channels, extent, dtype, padding):
    X, y = noise(n, channels, *extent, n_classes=2)
    X = (np.abs(X) * 40).astype(dtype)
    model = scanner("series" if len(extent) == 1 else "image", channels_last=False, padding=padding)
    assert np.isfinite(model.fit_transform(X, y)).all()
    assert np.isfinite(model.transform(X)).all()


@pytest.mark.parametrize(
    ("shape", "settings", "message"),
    [
        ((8, 8), {}, 'kind="series" takes.*kind="image" takes'),
        ((2, 8, 8), {"kind": "series"}, "does not suit 'series'"),
        ((8,), {"kind": "image"}, "does not suit 'image'"),
        ((8, 8, 3), {"kind": "image"}, "8 channels.*channels_last=True"),
        ((8,), {"windows": [9]}, "windows.* spans 9.* only 8"),
        ((8,), {"windows": []}, "windows is empty"),
        ((8,), {"windows": [2.5]}, "windows must hold whole numbers"),
        ((8,), {"windows": [(2, 2)]}, "windows must hold whole numbers"),
        ((8,), {"windows": [2, 3], "stride": [1]}, "stride must be one number"),
        ((8,), {"pooling": "global", "pool_size": 2}, "pool_size needs"),
        ((8,), {"padding": "mirror"}, "'padding' parameter"),
    ],
)
def test_mistakes_are_named(shape, settings, message):
    with pytest.raises(ValueError, match=message):
        scanner(**settings).fit(*noise(9, *shape))


def test_samples_of_another_shape_are_refused():
    X, y = noise(9, 2, 20)
    model = scanner("series").fit(X, y)
    for other in (X[:, :, :15], X.swapaxes(1, 2), X[0]):
        with pytest.raises(ValueError, match=r"fitted on \(n, 2, 20\)"):
            model.transform(other)
    with pytest.raises(ValueError, match="differ in shape.*NaN"):
        model.fit([np.ones(5), np.ones(6)], [0, 1])


def test_the_estimator_checks():
    held_out = "fit_transform gives held-out vectors"
    expected = {
        "check_transformer_general": held_out,
        "check_transformer_data_not_an_array": held_out,
        "check_sample_weight_equivalence_on_dense_data": "scikit-learn's forests fail it too",
    }
    check_estimator(scanner(windows=1, n_estimators=1), expected_failed_checks=expected, on_skip=None)
