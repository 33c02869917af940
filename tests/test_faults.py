"""The faults of earlier deep forests that concern GCForest, each with the right behaviour."""

import copy
import logging
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

from gcforest import GCForest
from gcforest.cascade import loop
from gcforest.estimators import jobs, kfold_wrapper

both_engines = pytest.mark.parametrize("engine", ["native", "sklearn"])


def forest(**changes):
    return {"type": "RandomForestClassifier", "n_folds": 3, "n_estimators": 5, **changes}


def cascade(*members, n_classes=3, **changes):
    settings = {"n_classes": n_classes, "early_stopping_rounds": 1, "max_layers": 3, "random_state": 0}
    return {"cascade": {**settings, "estimators": list(members) or [forest()], **changes}}


def net(member=None, n_classes=3):
    window = {
        "type": "FGWinLayer",
        "name": "win",
        "bottoms": ["X", "y"],
        "tops": ["win/a"],
        "win_x": 4,
        "win_y": 4,
    }
    window |= {"n_classes": n_classes, "estimators": [member or forest()]}
    pool = {
        "type": "FGPoolLayer",
        "name": "pool",
        "bottoms": ["win/a"],
        "tops": ["pool"],
        "win_x": 2,
        "win_y": 2,
    }
    return {"net": {"layers": [window, pool], "outputs": ["pool"]}}


def images(n=60, seed=0, signal=0.5):
    y = np.arange(n) % 3
    return np.random.default_rng(seed).normal(size=(n, 1, 6, 6)) + signal * y[:, None, None, None], y


@pytest.mark.parametrize(
    "stop", [{"max_layers": 0, "early_stopping_rounds": 2}, {"early_stopping_rounds": 0}]
)
def test_the_best_level_encodes_and_predicts(stop):
    (X, y), (X_test, y_test) = images(signal=0.15), images(seed=1)
    kept_an_earlier_level = False
    for seed in range(4):
        model = GCForest(cascade(random_state=seed, **stop))
        train, test = model.fit_transform(X, y, X_test, y_test)
        scores = [record["score"] for record in model.ca.cascade.history]
        assert model.ca.opt_layer_num == np.argmax(scores) + 1
        assert np.mean(train.argmax(axis=1) == y) == max(scores)
        assert_array_equal(model.transform(X_test), test)
        kept_an_earlier_level |= model.ca.opt_layer_num < len(scores)
    assert kept_an_earlier_level


@both_engines
@pytest.mark.parametrize("labels", [["b", "a", "c"], [-1, 7, 3], [0.5, 2.5, 1.5]])
def test_labels_come_back(labels, engine):
    X, y = images(signal=3)
    y = np.array(labels)[y]
    model = GCForest(net() | cascade(), engine).fit(X, y)
    assert model.classes_.tolist() == sorted(labels)
    assert_array_equal(model.predict(X), y)
    assert model.score(X[:3], y[[0, 1, 1], None]) == 2 / 3


@both_engines
@pytest.mark.parametrize("member", [forest(max_depth=1), {"type": "LogisticRegression", "n_folds": 3}])
@pytest.mark.parametrize("key", [10, "10"])
def test_class_weight_is_keyed_by_label(key, member, engine):
    X, y = images(signal=0)
    y = np.array([30, 10, 20])[y]
    config = cascade(member | {"class_weight": {key: 1000}}, max_layers=1)
    assert np.mean(GCForest(config, engine).fit(X[..., :1, :1], y).predict(X[..., :1, :1]) == 10) > 0.9


@pytest.mark.parametrize(
    ("member", "engine"),
    [
        (forest(), "native"),
        (forest(), "sklearn"),
        (forest(n_folds=1, n_estimators=15), "native"),
        (forest(n_folds=1, type="ExtraTreesClassifier"), "native"),
        (forest(n_folds=1, ccp_alpha=1e-9), "native"),
    ],
)
def test_scanning_random_labels_scores_at_chance(member, engine):
    generator = np.random.default_rng(0)
    # Each sample has a brightness of its own, so that any window gives its siblings' label away.
    X = generator.permutation(200)[:, None, None, None] + generator.random((200, 1, 6, 6)) / 10
    y = generator.integers(2, size=200)
    model = GCForest(net(member, n_classes=2), engine)
    (held_out,) = model.fit_transform(X, y)
    assert np.mean(held_out.mean(axis=(2, 3)).argmax(axis=1) == y) < 0.62
    assert np.mean(model.transform(X)[0].mean(axis=(2, 3)).argmax(axis=1) == y) > 0.8


@pytest.mark.parametrize("kind", ["RandomForestClassifier", "ExtraTreesClassifier", "XGBClassifier"])
def test_one_fold_is_fitted_once_and_still_held_out(kind):
    X, y = images(150, signal=0)
    model = GCForest(cascade(forest(type=kind, n_folds=1, n_estimators=20), max_layers=1))
    assert np.mean(model.fit_transform(X, y).argmax(axis=1) == y) < 0.5
    assert len(model.ca.estimator2d[0][0].estimator1d) == 1
    assert np.mean(model.predict(X) == y) > 0.8


def test_the_sklearn_engine_keeps_the_one_fold_leak_and_says_so(caplog):
    X, y = images(signal=0)
    encoding = GCForest(cascade(forest(n_folds=1, n_estimators=20)), "sklearn").fit_transform(X, y)
    assert np.mean(encoding.argmax(axis=1) == y) > 0.8
    assert "leaks" in caplog.text


def cached(folder, member=None):
    data_cache = {"cache_dir": str(folder), "cache_in_disk": {"default": 1}, "keep_in_mem": {"default": 0}}
    return net(member) | cascade() | {"train": {"data_cache": data_cache}}


def test_a_cache_is_reused_only_for_the_same_data_and_config(tmp_path, monkeypatch):
    fits, fit_members = [], kfold_wrapper.fit_members
    monkeypatch.setattr(kfold_wrapper, "fit_members", lambda *args: fits.append(fit_members(*args)))
    for seed, member, expected_fits in [
        (0, None, 1),
        (0, None, 0),
        (1, None, 1),
        (1, forest(max_depth=2), 1),
    ]:
        X, y = images(seed=seed)
        uncached = GCForest(net(member) | cascade())
        expected = uncached.fit_transform(X, y)
        fits.clear()
        model = GCForest(cached(tmp_path, member))
        assert_array_equal(model.fit_transform(X, y), expected)
        assert_array_equal(model.predict_proba(X), uncached.predict_proba(X))
        assert len(fits) == expected_fits
        assert_array_equal(np.load(tmp_path / "train" / "pool.npy"), uncached.fg.get_outputs("train")[0])


def test_a_damaged_cache_file_is_made_again(tmp_path):
    expected = GCForest(cached(tmp_path)).fit_transform(*images())
    for path in (tmp_path / "train" / "win-a.npy", *tmp_path.glob("models/*/*.pkl")):
        path.write_bytes(path.read_bytes()[:-100] + bytes(100))
    assert_array_equal(GCForest(cached(tmp_path)).fit_transform(*images()), expected)


def test_predicting_leaves_the_cache_alone(tmp_path):
    model = GCForest(cached(tmp_path))
    model.fit_transform(*images(), *images(seed=1))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    first, second = (model.transform(images(seed=seed)[0]) for seed in (2, 3))
    assert not np.array_equal(first, second)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_two_runs_share_a_folder(tmp_path):
    def run(seed, config):
        return GCForest(config).fit(*images(seed=seed)).predict_proba(images()[0])

    with ThreadPoolExecutor(4) as pool:
        shared = list(pool.map(run, range(4), [cached(tmp_path)] * 4))
    for seed, proba in enumerate(shared):
        assert_array_equal(proba, run(seed, net() | cascade()))


def fail_at_level(monkeypatch, level, error):
    fit_members, calls = loop.fit_members, iter(range(100))

    def fit_or_fail(*args):
        if next(calls) == level:
            raise error
        fit_members(*args)

    monkeypatch.setattr(loop, "fit_members", fit_or_fail)


def test_a_failed_fit_is_not_fitted(monkeypatch):
    X, y = images()
    model = GCForest(net() | cascade())
    with pytest.raises(NotFittedError):
        model.predict(X)
    model.fit(X, y)
    with pytest.raises(ValueError, match="labels"):
        model.fit(X, y[1:])
    with pytest.raises(NotFittedError):
        model.transform(X)
    fail_at_level(monkeypatch, 1, MemoryError)
    with pytest.raises(MemoryError):
        model.fit(X, y)
    with pytest.raises(NotFittedError):
        model.predict_proba(X)


def test_ctrl_c_leaves_the_best_finished_level(monkeypatch):
    X, y = images()
    expected = GCForest(net() | cascade(max_layers=2, early_stopping_rounds=0)).fit(X, y).predict_proba(X)
    model = GCForest(net() | cascade(max_layers=9, early_stopping_rounds=0))
    fail_at_level(monkeypatch, 2, KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y)
    assert_array_equal(model.predict_proba(X), expected)


def test_a_refit_starts_clean():
    model = GCForest(net() | cascade())
    model.fit_transform(*images())
    data = (*images(45, seed=1), *images(9, seed=2))
    for again, fresh in zip(
        model.fit_transform(*data), GCForest(model.config).fit_transform(*data), strict=True
    ):
        assert_array_equal(again, fresh)
    model.fit_transform(*images())
    with pytest.raises(ValueError, match="test"):
        model.fg.get_outputs("test")


def test_one_seed_gives_one_result_in_another_process(tmp_path):
    config, (X, y) = net() | cascade(), images()
    (tmp_path / "job").write_bytes(pickle.dumps((config, X, y)))
    script = (
        "import logging, os, pickle, gcforest; config, X, y = pickle.load(open('job', 'rb'));"
        "gcforest.GCForest(config).fit_transform(X, y).dump('result');"
        "print(logging.getLogger().handlers, sorted(os.listdir()))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert_array_equal(np.load(tmp_path / "result", allow_pickle=True), GCForest(config).fit_transform(X, y))
    assert printed.strip() == "[] ['job', 'result']"  # no log folder, and the root logger left alone


@both_engines
def test_results_do_not_depend_on_the_number_of_threads(engine, monkeypatch):
    monkeypatch.setattr(jobs, "_SECONDS_WORTH_A_POOL", 0)
    X, y = images()
    config = net() | cascade(forest(n_folds=2), {"type": "LogisticRegression", "n_folds": 2})
    one, three = (GCForest(config | {"n_jobs": n}, engine).fit(X, y).predict_proba(X) for n in (1, 3))
    assert_array_equal(one, three)


def test_rows_never_out_of_bag_get_finite_vectors():
    encoding = GCForest(cascade(forest(n_folds=1, n_estimators=1))).fit_transform(*images())
    assert_allclose(encoding.sum(axis=1), 1, atol=1e-6)


def test_threads_predict_on_one_model():
    model = GCForest(net() | cascade()).fit(*images())
    batches = [images(seed=seed)[0] for seed in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert_array_equal(
            list(pool.map(model.predict_proba, batches)), list(map(model.predict_proba, batches))
        )


def test_the_config_is_left_as_it_was():
    config = (
        net()
        | cascade(forest(class_weight={"1": 2}, max_features="auto"))
        | {"train": {"phases": ["train", "test"]}}
    )
    before = copy.deepcopy(config)
    model = GCForest(config)
    model.set_keep_data_in_mem(False)
    model.fit(*images())
    assert config == before


@both_engines
@pytest.mark.parametrize(
    "kind", ["RandomForestClassifier", "XGBClassifier", "LogisticRegression", "SGDClassifier"]
)
def test_a_class_of_one_row_keeps_its_column(kind, engine):
    X, y = images(signal=3)
    keep = (y != 1) | (np.arange(len(y)) == 1)
    member = {"type": kind, "n_folds": 3} | ({"n_estimators": 3} if kind == "XGBClassifier" else {})
    proba = GCForest(cascade(member, max_layers=1), engine).fit(X[keep] - 3, y[keep]).predict_proba(X - 3)
    assert_allclose(proba.sum(axis=1), 1, atol=1e-6)
    assert np.mean(proba[y == 2].argmax(axis=1) == 2) > 0.8


def test_encodings_are_saved_without_a_test_set(tmp_path):
    model = GCForest(cascade(data_save_dir=tmp_path, data_save_rounds=1))
    encoding = model.fit_transform(*images())
    saved = pickle.loads((tmp_path / f"layer_{model.ca.opt_layer_num - 1}-train.pkl").read_bytes())
    assert_array_equal(saved["X"], encoding)
    assert len(list(tmp_path.iterdir())) == len(model.ca.cascade.history)


@pytest.mark.parametrize("config", [cascade(), net() | cascade()])
@pytest.mark.parametrize("shape", [(1, 4, 9), (1, 6, 7)])
def test_another_shape_at_prediction_is_an_error_with_both_shapes(config, shape):
    with pytest.raises(ValueError, match=rf"n, 1, {shape[1]}, {shape[2]}.*n, 1, 6, 6"):
        GCForest(config).fit(*images()).predict(np.zeros((2, *shape)))


@pytest.mark.parametrize("in_folder", [False, True])
def test_members_wait_on_disk_and_the_model_still_works(in_folder, tmp_path):
    X, y = images()
    expected = GCForest(net() | cascade()).fit(X, y).predict_proba(X)
    train = {"model_cache_dir": str(tmp_path)} if in_folder else {"keep_model_in_mem": False}
    model = GCForest(net() | cascade() | {"train": train}).fit(X, y)
    assert model.fg.members()[0].models is not model.fg.members()[0].models  # read anew each time
    GCForest(model.config).fit(*images(seed=1))  # another run in the same folder
    assert_array_equal(model.predict_proba(X), expected)
    stored = pickle.dumps(model)
    del model
    assert_array_equal(pickle.loads(stored).predict_proba(X), expected)


@both_engines
def test_a_pickle_holds_no_training_data(engine):
    X, y = images()
    X = (X * 20 + 100).astype(np.uint8)
    stored = pickle.dumps(GCForest(net() | cascade(), engine).fit(X, y))
    for copy_of_data in (X[0, 0, 0], X[0, 0, 0].astype(np.float32), y[:20]):
        assert copy_of_data.tobytes() not in stored


def test_an_option_that_the_native_trees_lack_runs_on_scikit_learn(caplog):
    with caplog.at_level(logging.WARNING):
        model = GCForest(cascade(forest(max_leaf_nodes=2))).fit(*images())
    assert "max_leaf_nodes" in caplog.text
    assert model.ca.estimator2d[0][0].estimator1d[0].est.estimators_[0].get_n_leaves() == 2
