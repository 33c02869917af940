"""What users reported to kingfengji/gcForest (GCForest) and pylablanche/gcForest (gcForest)."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from GCForest import gcForest
from gcforest.gcforest import GCForest

FEW_TREES = {"n_mgsRFtree": 3, "n_cascadeRFtree": 5, "n_cascadeRF": 1, "random_state": 0}


def assert_class_vectors(array, n_classes=2):
    assert np.isfinite(array).all()
    assert_allclose(array.reshape(len(array), -1, n_classes).sum(axis=2), 1, atol=1e-5)


def with_net(config, pooled=False, **window):
    scan = {"type": "FGWinLayer", "name": "scan", "bottoms": ["X", "y"], "tops": ["scan"], "n_classes": 2}
    layers = [scan | window | {"estimators": config["cascade"]["estimators"]}]
    if pooled:
        pool = {"type": "FGPoolLayer", "name": "pool", "bottoms": ["scan"], "tops": ["pool"]}
        layers.append(pool | {"win_x": 2, "win_y": 2, "pool_method": "avg"})
    return config | {"net": {"layers": layers, "outputs": layers[-1]["tops"]}}


@pytest.mark.parametrize("extra", [{}, {"num_class": 2}])
def test_softprob_with_two_classes(extra, cascade, blobs):
    X, y = blobs(60, (5,))
    entry = {"type": "XGBClassifier", "n_estimators": 5}
    model = GCForest(cascade(entry | {"objective": "multi:softprob"} | extra)).fit(X, y)
    binary = GCForest(cascade(entry | {"objective": "binary:logistic"})).fit(X, y)
    assert model.predict_proba(X).shape == (60, 2)
    assert_class_vectors(model.predict_proba(X))
    assert_array_equal(model.predict(X), binary.predict(X))
    assert np.mean(model.predict(X) == y) > 0.9


def test_results_do_not_depend_on_pythons_hash_seed(cascade, in_new_process):
    code = f"""
import numpy as np
from gcforest.gcforest import GCForest
X = np.random.default_rng(0).normal(size=(100, 6))
for engine in ("native", "sklearn"):
    model = GCForest({cascade(max_layers=5)}, engine)
    model.fit_transform(X, X[:, 0] + X[:, 1] > 0)
    print(model.ca.opt_layer_num, model.predict_proba(X).tolist())
"""
    first, second = (in_new_process(code, PYTHONHASHSEED=seed) for seed in "12")
    assert first == second
    assert len(first.splitlines()) == 2


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_model_that_is_not_kept_in_memory_pickles(when, engine, cascade, blobs):
    X, y = blobs(100, gap=0.5)
    model = GCForest(cascade())
    model.set_keep_model_in_mem(when != "before")
    model.fit_transform(X, y)
    model.set_keep_model_in_mem(False)
    pickled, expected = pickle.dumps(model), GCForest(cascade()).fit(X, y).predict_proba(X)
    assert_array_equal(model.predict_proba(X), expected)
    del model
    assert_array_equal(pickle.loads(pickled).predict_proba(X), expected)


def test_a_pooling_layer_works_on_python_3(engine, cascade, blobs):
    X, y = blobs(40, (1, 8, 8))
    model = GCForest(with_net(cascade(), pooled=True, win_x=4, win_y=4)).fit(X, y)
    assert model.fg.transform(X)[0].shape == (40, 2, 3, 3)
    assert_array_equal(model.predict(X), y)


def test_one_dimensional_signals(cascade, blobs):
    X, y = blobs(60, (1, 200, 1))
    model = GCForest(with_net(cascade(), win_x=1, win_y=50)).fit(X, y)
    assert model.fg.transform(X)[0].shape == (60, 2, 151, 1)
    assert_array_equal(model.predict(X), y)
    for wrong in (X.reshape(60, 200), X.reshape(60, 1, 1, 200)):
        with pytest.raises(ValueError, match=r"\(n, channels, length, 1\)"):
            model.fit_transform(wrong, y)


def test_memory_for_windows_stays_bounded(blobs):
    def peak(n):
        X, y = blobs(n, (784,))
        model = gcForest([28, 28], window=7, n_mgsRFtree=1, engine="native")
        tracemalloc.start()
        model.mg_scanning(X, y)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(10)  # loads the kernels
    windows_of_250 = 250 * 22 * 22 * 49 * 4
    assert peak(500) - peak(250) < windows_of_250


def test_a_worse_last_layer_is_dropped(engine, blobs):
    X, y = blobs(200, (10,), gap=0.3)
    for seed in range(20):
        model = gcForest(**FEW_TREES | {"random_state": seed})
        model.cascade_forest(X, y)
        scores = [record["test_score"] for record in model.cascade_.history]
        if scores[-1] < scores[-2]:
            break
    assert scores[-1] < scores[-2]
    assert model.n_layer == len(scores) - 1
    shorter = gcForest(**model.get_params() | {"cascade_layer": model.n_layer})
    shorter.cascade_forest(X, y)
    assert_array_equal(model.cascade_forest(X), shorter.cascade_forest(X))


def test_windows_that_are_never_out_of_bag(engine):
    X = np.random.default_rng(0).random((300, 41), np.float32)
    y = (X[:, 0] > 0.5).astype(np.float32)
    model = gcForest(shape_1X=41, window=[1], **FEW_TREES)
    assert_class_vectors(model.mg_scanning(X, y))
    assert_class_vectors(model.fit(X, y).predict_proba(X))


def test_the_flat_class_loads_in_a_new_process(blobs, tmp_path, in_new_process):
    X, y = blobs(100, (16,), gap=0.5)
    models = [
        gcForest(16, window=8, engine=engine, **FEW_TREES).fit(X, y) for engine in ("native", "sklearn")
    ]
    (tmp_path / "saved.pkl").write_bytes(pickle.dumps((models, X)))
    printed = in_new_process(
        "import pickle; models, X = pickle.load(open('saved.pkl', 'rb'));"
        "print([model.predict_proba(X).tolist() for model in models])"
    )
    assert printed.strip() == str([model.predict_proba(X).tolist() for model in models])


@pytest.mark.parametrize("n_rows", [10, 100, 2000])
def test_the_flat_class_trains_at_any_row_count(n_rows, engine, blobs):
    X, y = blobs(n_rows, (16,))
    assert_class_vectors(gcForest(16, window=8, **FEW_TREES).fit(X, y).predict_proba(X))


@pytest.mark.parametrize("n_rows", [70, 80, 90])
def test_every_split_size_trains(n_rows, engine, blobs):
    X, y = blobs(100, (60,))
    model = gcForest([1, 60], window=50, tolerance=0.0, **FEW_TREES)
    assert_class_vectors(model.mg_scanning(X[:n_rows], y[:n_rows]))
    assert model.fit(X[:n_rows], y[:n_rows]).score(X[n_rows:], y[n_rows:]) > 0.9


def test_the_flat_class_takes_data_frames(engine, blobs):
    X, y = blobs(100, gap=0.5)
    framed = gcForest(6, window=4, **FEW_TREES).fit(pd.DataFrame(X), pd.DataFrame(y))
    plain = gcForest(6, window=4, **FEW_TREES).fit(X, y)
    assert_array_equal(framed.predict_proba(pd.DataFrame(X)), plain.predict_proba(X))
