from collections import Counter

import numpy as np
import psutil
import pytest
from damage import try_config
from sample_models import cascade, entry, net, samples, weighted

import gcforest
from gcforest.utils import limits

X, y = samples(45, 1, 5, 4)


@pytest.mark.filterwarnings("ignore")
def test_a_damaged_config_is_refused_or_trains(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcomes = Counter(try_config(seed, tmp_path / "config.json") for seed in range(120))
    assert outcomes["refused when read"] > 60 and outcomes["trained"] > 5


def test_counts_are_read_as_whole_numbers():
    model = gcforest.GCForest({"cascade": cascade(entry(n_estimators=True, max_rows=9.0, n_jobs="1"))}).fit(
        X, y
    )
    assert len(model.ca.members()[0].models[0].trees) == 1


def test_a_config_may_not_be_too_deep_or_too_large():
    endless = {"cascade": cascade()}
    endless["dataset"] = endless
    for config in (endless, {"dataset": [[0] * 1000] * 1000}):
        with pytest.raises(ValueError, match="which is the limit"):
            gcforest.GCForest(config)


@pytest.mark.parametrize("text", ["[" * 5000, " " * (limits.MAX_CONFIG_BYTES + 1)], ids=["deep", "large"])
def test_a_config_file_may_not_be_too_deep_or_too_large(text, tmp_path):
    (tmp_path / "config.json").write_text(text)
    with pytest.raises(ValueError, match="config.json .* which is the limit"):
        gcforest.load_json(tmp_path / "config.json")


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"cascade": cascade(n_classes=10_001)}, "n_classes = 10001.*10000"),
        ({"cascade": cascade(entry(n_estimators=10**9))}, "n_estimators = 1000000000: the limit"),
        ({"cascade": cascade(entry("LogisticRegression", C=1e308))}, "C must lie between"),
        ({"cascade": cascade(), "n_jobs": 10**6}, "n_jobs = 1000000.*4096"),
    ],
)
def test_counts_have_limits(config, words):
    with pytest.raises(ValueError, match=words):
        gcforest.GCForest(config)


def test_a_sample_may_not_grow_without_bound():
    config = net()
    config["layers"][0]["pad_x"] = 10**8
    with pytest.raises(ValueError, match=r"net.layers\[0\].*padding would have \d+ values a sample"):
        gcforest.GCForest({"net": config}).fit(X, y)


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (gcforest.GCForest({"net": net()}), X),
        (gcforest.WCDForest(weighted()), X.reshape(45, -1)),
        (gcforest.gcForest([5, 4], window=2), X.reshape(45, -1)),
        (gcforest.DeepForestClassifier(scan="image"), X),
    ],
)
def test_features_that_cannot_fit_are_refused_before_any_training(model, data, monkeypatch):
    monkeypatch.setattr(limits, "_SMALL_BYTES", 0)
    monkeypatch.setattr(limits, "memory_limit", lambda: 1000)
    monkeypatch.delattr("gcforest.estimators.stage._fit_members")
    with pytest.raises(ValueError, match="scanned features for each of 45 samples would take .* stride"):
        model.fit(data, y)


def test_windows_that_cannot_be_copied_are_refused():
    layer = {"type": "FGWinLayer", "name": "w", "bottoms": ["X", "y"], "tops": ["a"], "n_classes": 3}
    layer |= {"win_x": 1000, "win_y": 1000, "estimators": [entry("LogisticRegression")]}
    with pytest.raises(ValueError, match="copying the windows .* set its max_rows"):
        gcforest.GCForest({"net": {"layers": [layer]}}).fit(np.zeros((6, 1, 2000, 2000), np.uint8), y[:6])


def test_a_container_limits_the_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "_CONTAINER_LIMIT", tmp_path / "memory.max")
    (tmp_path / "memory.max").write_text("max\n")
    assert 12345 < limits.memory_limit() <= psutil.virtual_memory().total
    (tmp_path / "memory.max").write_text("12345\n")
    assert (limits.memory_limit() == 12345) is psutil.LINUX


@pytest.mark.parametrize(
    "model",
    [
        gcforest.GCForest({"cascade": cascade()}),
        gcforest.WCDForest(weighted()),
        gcforest.gcForest(),
        gcforest.DeepForestClassifier(),
        gcforest.WCDForestClassifier(),
    ],
)
@pytest.mark.parametrize("n_samples", [12, 45])
def test_a_continuous_target_names_the_regressor(model, n_samples):
    table, _ = samples(n_samples, 4)
    with pytest.raises(ValueError, match="DeepForestRegressor"):
        model.fit(table, table[:, 0])
