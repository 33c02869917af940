"""The 1.0 workflow, and the paper's configs for it."""

import json
import logging
import pickle
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import wavfile

from gcforest.cascade.cascade_classifier import CascadeClassifier
from gcforest.datasets import get_ds_class
from gcforest.datasets.ds_pickle import load_dataset, save_dataset
from gcforest.gcforest import GCForest
from gcforest.utils.config_utils import load_json
from gcforest.utils.log_utils import update_default_logging_dir

ROOT = Path(__file__).parents[2]
PAPER = ROOT / "examples" / "paper"


@pytest.fixture
def tool(tmp_path, monkeypatch):
    """Runs a tool in an empty folder, and returns the variables that `python -i` would leave."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GCFOREST_DATA", raising=False)
    monkeypatch.syspath_prepend(ROOT / "tools")
    logger = logging.getLogger("gcforest")
    monkeypatch.setattr(logger, "handlers", [])
    level = logger.level

    def run(name, config, *flags):
        Path("model.json").write_text(json.dumps(config))
        monkeypatch.setattr(sys, "argv", [name, *(["--model", "model.json"] if config else []), *flags])
        return runpy.run_path(str(ROOT / "tools" / f"{name}.py"), run_name="__main__")

    yield run
    update_default_logging_dir(None)
    logger.setLevel(level)


@pytest.fixture
def net_config(tool, cascade, blobs):
    for seed, phase in enumerate(("train", "test")):
        X, y = blobs(60 - 30 * seed, (1, 6, 6), n_classes=3, seed=seed)
        save_dataset(f"{phase}.pkl", X, y + 5)
    scan = {"type": "FGWinLayer", "name": "scan", "bottoms": ["X", "y"], "tops": ["scan/rf"], "n_classes": 3}
    scan |= {"win_x": 3, "win_y": 3, "estimators": cascade()["cascade"]["estimators"]}
    pool = {"type": "FGPoolLayer", "name": "pool", "bottoms": ["scan/rf"], "tops": ["pool/rf"]}
    return {
        "dataset": {phase: {"type": "ds_pickle", "data_path": f"{phase}.pkl"} for phase in ("train", "test")},
        "train": {"data_cache": {"cache_dir": "cache", "cache_in_disk": {"pool/rf": 1}}},
        "net": {"layers": [scan, pool | {"win_x": 2, "win_y": 2}], "outputs": ["pool/rf"]},
    }


def test_from_scanning_to_the_cascade(engine, tool, net_config, cascade, capsys):
    tool("train_fg", net_config, "--save_outputs", "--log_dir", "logs")
    outputs = {
        phase: pickle.loads(Path(f"cache/{phase}/outputs.pkl").read_bytes()) for phase in ("train", "test")
    }
    assert outputs["test"]["pool/rf"].shape == (30, 3, 2, 2)
    assert_array_equal(outputs["train"]["pool/rf"], np.load("cache/train/pool-rf.npy"))
    assert "scan/rf, test: accuracy of windows" in next(Path("logs").iterdir()).read_text()

    config = cascade(n_classes=3, data_save_dir="saved", data_save_rounds=2, early_stopping_rounds=0)
    config["dataset"] = {
        phase: {"type": "ds_pickle2", "data_path": f"cache/{phase}/outputs.pkl", "X_keys": ["pool/rf"]}
        for phase in outputs
    }
    assert tool("train_cascade", config)["best_level"] == 0
    assert "best level 0: test accuracy 100.00%" in capsys.readouterr().err
    for phase, output in outputs.items():
        features = output["pool/rf"].reshape(-1, 12)
        np.testing.assert_equal(load_dataset(f"saved/layer_0-{phase}.pkl"), (features, output["y"]))
        assert_array_equal(load_dataset(f"saved/layer_1-{phase}.pkl")[0][:, 3:], features)


def test_xgboost_reads_the_cache(tool, net_config, capsys):
    net_config["net"]["outputs"].append("X")
    with pytest.raises(SystemExit, match="no 'pool/rf'.*run train_fg.py first"):
        tool("train_xgb", net_config)
    tool("train_fg", net_config)
    model = tool("train_xgb", net_config)["model"]
    assert model.n_features_in_ == 12 + 36
    assert model.get_booster().num_boosted_rounds() == model.best_iteration + 11
    assert "test accuracy 100.00%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("train_cascade", {}, "no 'cascade' section"),
        ("train_fg", {"dataset": None}, "dataset.train is required"),
        ("train_fg", {"dataset": {"train": {"type": "ours"}, "test": {}}}, "Unknown dataset type 'ours'"),
        ("train_fg", {"dataset": {"train": {"type": "uci_yeast"}, "test": {}}}, "yeast.data is missing"),
        ("train_fg", {"train": {}}, "--save_outputs needs train.data_cache.cache_dir"),
    ],
)
def test_mistakes_end_with_a_message(name, changes, message, tool, net_config):
    with pytest.raises(SystemExit, match=message):
        tool(name, net_config | changes, *["--save_outputs"] * (name == "train_fg"))


def test_audio_features_are_cached(tool):
    pytest.importorskip("librosa")
    for folder in ("splits", "genres/jazz"):
        Path("datasets/gtzan", folder).mkdir(parents=True)
    Path("datasets/gtzan/splits/genre.train").write_text("jazz/one.wav 0\n")
    wavfile.write("datasets/gtzan/genres/jazz/one.wav", 22050, np.sin(np.arange(22050, dtype="f4")))
    tool("audio/cache_feature", None, "--dataset", "gtzan", "--split", "genre.train", "--feature", "mfcc")
    assert np.load("datasets-cache/gtzan/mfcc/jazz/one.npy").shape == (44, 13)


def test_a_missing_split_is_named(tool, capsys):
    with pytest.raises(SystemExit):
        tool("audio/cache_feature", None, "--split", "genre.val", "--feature", "mfcc")
    assert "genre.val is missing" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "n_classes"), [("letter", 26), ("adult", 2), ("yeast", 10), ("imdb", 2)])
def test_the_papers_cascades(name, n_classes):
    config = load_json(PAPER / f"{name}.json")
    classifier = CascadeClassifier(config["cascade"])
    assert (classifier.n_estimators_1, classifier.n_classes) == (8, n_classes)
    assert all(get_ds_class(config["dataset"][phase]["type"]) for phase in ("train", "test"))


@pytest.mark.parametrize(
    ("name", "shape"),
    [("orl", (1, 64, 64)), ("cifar10", (3, 32, 32)), ("semg", (1, 3000, 1)), ("gtzan", (13, 1280, 1))],
)
def test_the_papers_nets_feed_their_cascades(name, shape):
    first, second = (load_json(PAPER / f"{name}-{part}.json") for part in ("net", "cascade"))
    model = GCForest(first | {"cascade": second["cascade"]})
    assert [output[0] for output in model.fg.output_shapes(shape)] == [model.ca.n_classes] * 6
    for phase, entry in second["dataset"].items():
        assert get_ds_class(first["dataset"][phase]["type"])
        assert entry["X_keys"] == model.fg.outputs
        assert entry["data_path"] == f"{model.train_config.data_cache.cache_dir}/{phase}/outputs.pkl"
