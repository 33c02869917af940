"""Fitting on a real Dask cluster: two worker processes on loopback."""

import os
import threading

import joblib
import numpy as np
import psutil
import pytest
from distributed import Client, KilledWorker, LocalCluster, get_task_stream
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV

import gcforest
from gcforest.estimators import native_forest
from gcforest.estimators.jobs import Job, run_jobs

Y = np.arange(120) % 3
X = np.random.default_rng(0).normal(size=(120, 16)) + Y[:, None] * 0.4
FOREST = {"type": "RandomForestClassifier", "n_folds": 2, "n_estimators": 4}
LOGISTIC = {"type": "LogisticRegression", "n_folds": 2}
CASCADE = {"n_classes": 3, "max_layers": 2, "early_stopping_rounds": 2, "random_state": 0}
WINDOWS = {"type": "FGWinLayer", "name": "scan", "bottoms": ["X", "y"], "tops": ["maps"], "n_classes": 3}
SCANNING = {
    "train": {"random_state": 0},
    "net": {"outputs": ["maps"], "layers": [WINDOWS | {"win_x": 2, "win_y": 2, "estimators": [FOREST]}]},
    "cascade": CASCADE | {"estimators": [FOREST, LOGISTIC]},
}


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        client.wait_for_workers(2)
        yield client


def on_cluster(function, *args):
    with joblib.parallel_config(backend="dask"):
        return function(*args)


def kill(client, address):
    psutil.Process(client.run(os.getpid, workers=[address])[address]).kill()


@pytest.mark.parametrize(
    ("model", "shape"),
    [
        (gcforest.GCForest(SCANNING), (1, 4, 4)),
        (gcforest.gcForest([4, 4], 3, 2, n_cascadeRFtree=3, cascade_layer=1, random_state=0), (16,)),
        (gcforest.DeepForestClassifier(n_estimators=4, max_layers=1, random_state=0), (16,)),
    ],
    ids=["GCForest", "gcForest", "DeepForestClassifier"],
)
def test_workers_fit_the_same_model(client, model, shape, monkeypatch):
    samples = X.reshape(-1, *shape)
    expected = model.fit(samples, Y).predict_proba(samples)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # limits this machine's threads, not the cluster
    monkeypatch.setattr("gcforest.trees.kernels.grow_batch", lambda *_: pytest.fail("a tree grew here"))
    on_cluster(model.fit, samples, Y)
    assert_array_equal(on_cluster(model.predict_proba, samples), expected)


def test_a_stage_reaches_each_worker_once(client, monkeypatch):
    def count_received_bytes(dask_worker):
        from tornado.iostream import IOStream

        dask_worker.received, read = 0, IOStream.read_from_fd

        def counting(stream, buffer):
            size = read(stream, buffer)
            dask_worker.received += size or 0
            return size

        IOStream.read_from_fd = counting

    table = np.random.default_rng(0).random((len(Y), 10_000), np.float32)
    model = gcforest.GCForest({"cascade": CASCADE | {"max_layers": 1, "estimators": [FOREST] * 3}})
    monkeypatch.setattr(native_forest, "_MOST_SECONDS_A_JOB", 0)  # a job for each of the 24 trees
    client.amm.stop()  # it drops the copy of a worker that is idle for an instant
    client.run(count_received_bytes)
    on_cluster(model.fit, table, Y)
    for received in client.run(lambda dask_worker: dask_worker.received).values():
        assert table.size < received < 1.2 * table.size  # a byte for each value
    assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_prediction_stays_on_local_threads(client):
    together = threading.Barrier(3, timeout=20)
    with get_task_stream(client) as stream:
        places = on_cluster(run_jobs, [Job(together.wait, (), 1.0)] * 3, 3, True)
    assert sorted(places) == [0, 1, 2]
    assert not stream.data


def test_a_search_runs_on_the_cluster(client):
    model = gcforest.DeepForestClassifier(max_layers=1, random_state=0)
    search = GridSearchCV(model, {"n_estimators": [1, 5]}, cv=2, scoring="neg_brier_score", n_jobs=1)
    expected = search.fit(X, Y).cv_results_["mean_test_score"]
    on_cluster(search.set_params(n_jobs=-1, error_score="raise").fit, X, Y)
    assert_array_equal(search.cv_results_["mean_test_score"], expected)


def test_errors_reach_the_caller(client):
    with pytest.raises(ZeroDivisionError):
        on_cluster(run_jobs, [Job(divmod, (1, 1), 0), Job(divmod, (1, 0), 0)], None)
    with pytest.raises(TypeError, match="serialize"):
        on_cluster(run_jobs, [Job(id, (threading.Lock(),), 0)], None)


def test_jobs_run_even_if_copying_their_data_fails(client, monkeypatch):
    monkeypatch.setattr(client, "replicate", lambda _: int("as when a worker dies meanwhile"))
    assert on_cluster(run_jobs, [Job(pow, (i, 2), 0) for i in range(4)], None) == [0, 1, 4, 9]


def test_a_fit_outlives_a_killed_worker(client, monkeypatch):
    model = gcforest.GCForest({"cascade": CASCADE | {"estimators": [FOREST | {"n_estimators": 10}]}})
    monkeypatch.setattr(native_forest, "_MOST_SECONDS_A_JOB", 0)
    expected, join, victims = model.fit(X, Y).predict_proba(X), native_forest.join_trees, []

    def kill_then_join(batches):
        first = next(batches)
        if not victims:
            victims.append(min(client.nthreads()))
            kill(client, victims[0])
        return join([first, *batches])

    monkeypatch.setattr(native_forest, "join_trees", kill_then_join)
    assert_array_equal(on_cluster(model.fit, X, Y).predict_proba(X), expected)
    assert victims[0] not in client.nthreads()


@pytest.mark.slow
def test_jobs_are_sent_again_if_their_data_dies(client, monkeypatch, caplog):
    replicate = client.replicate

    def kill_the_only_holder(shipped):
        monkeypatch.setattr(client, "replicate", replicate)
        kill(client, *client.who_has([shipped])[shipped.key])

    monkeypatch.setattr(client, "replicate", kill_the_only_holder)
    assert on_cluster(run_jobs, [Job(pow, (i, 2), 0) for i in range(4)], None) == [0, 1, 4, 9]
    assert "to the cluster again" in caplog.text


@pytest.mark.slow
def test_a_job_that_kills_its_workers_ends_the_fit(cluster, client, monkeypatch):
    monkeypatch.setattr(cluster.scheduler, "allowed_failures", 0)
    with pytest.raises(KilledWorker):
        on_cluster(run_jobs, [Job(os._exit, (1,), 0)], None)
