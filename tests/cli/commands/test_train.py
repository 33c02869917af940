import json

import numpy as np
import pytest

import gcforest
from gcforest.cascade import loop

DEPOT = ("--target", "depot", "--ignore", "id,price")


def test_it_says_what_it_does_and_how_well(command, parcels, table, tmp_path):
    data = table(parcels.assign(depot=parcels["depot"].mask(parcels.index < 2)).to_csv(index=False))
    result = command("train", data, *DEPOT, "--trees", 10, "--max-layers", 1, "-o", tmp_path / "model")
    accuracy = gcforest.load(tmp_path / "model").history_[0]["accuracy"]
    assert (result.status, result.out) == (0, "")
    for said in ("Classification (3 classes)", "88 rows", "target: 2.", f"Held-out accuracy {accuracy:.2%}"):
        assert said in result.err
    assert f"Level 1: held-out accuracy {accuracy:.2%}, Brier score" in result.err


def test_flags_reach_the_estimator(train, parcels_file):
    flags = ("--seed", 5, "--scoring", "f1_macro", "--class-weight", "007=2,-1=0.5")
    model = gcforest.load(train(parcels_file, *DEPOT, *flags))
    assert (model.random_state, model.scoring, model.class_weight) == (5, "f1_macro", {"007": 2, "-1": 0.5})
    assert model.feature_names_in_.tolist() == ["weight", "colour", "sent", "noise"]


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("-t depto", "nearest is 'depot'"),
        ("-t price --task classification", "--task regression"),
        ("-t price --class-weight balanced", "needs classes"),
        ("-t depot --class-weight 8=2", "'8'"),
        ("-t depot --scoring f1_makro", "f1_macro"),
        ("-t depot --scan series", "--ignore 'colour'"),
        ("-t depot --ignore colour,sent --shape 3x3", "each sample has shape (4,)"),
        ("-t colour --task regression", "not a finite number"),
        ("-t id", "different value in nearly every row"),
    ],
)
def test_mistakes(command, parcels_file, tmp_path, flags, reason):
    assert command("train", parcels_file, "-o", tmp_path / "model", *flags.split()).is_refusal(reason)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("output", ["absent/model", ".", "table.csv", "table.csv/model"])
def test_an_unwritable_output_is_reported_before_the_data_is_read(command, table, tmp_path, output):
    assert command("train", table(""), "-t", "y", "-o", tmp_path / output).is_refusal("Cannot write")


def test_a_config_on_a_table_with_text(command, train, parcels, parcels_file, config):
    model = train(parcels_file, *DEPOT, "--config", config, "--seed", 3)
    assert gcforest.load(model).ca.random_state == 3
    # Without the text column, about a quarter of the rows would be wrong.
    assert (command("predict", model, parcels_file).table["depot"] == parcels["depot"]).mean() > 0.95
    importances = json.loads(command("inspect", model, "--json").out)["importances"]
    assert importances[0]["column"] == "weight" and len(importances) == 4
    assert sum(entry["importance"] for entry in importances) == pytest.approx(1)


@pytest.mark.parametrize(("key", "seed"), [("", 0), ('"random_state": 7, ', 7)])
def test_a_config_keeps_its_seed_or_gets_zero(train, parcels_file, config, key, seed):
    config.write_text(config.read_text().replace('"n_classes"', key + '"n_classes"'))
    assert gcforest.load(train(parcels_file, *DEPOT, "--config", config)).ca.random_state == seed


@pytest.mark.parametrize(
    ("change", "flags", "reason"),
    [
        (("max_layers", "max_layer"), (), "config.json: cascade.max_layer"),
        (('"n_classes": 3', '"n_classes": 4'), (), "hold 3 classes"),
        (("]}}", "]}"), (), "not valid"),
        (("", ""), ("--trees", 5), "--trees does not go with --config"),
    ],
)
def test_mistakes_with_a_config(command, parcels_file, config, tmp_path, change, flags, reason):
    config.write_text(config.read_text().replace(*change))
    result = command("train", parcels_file, *DEPOT, "--config", config, "-o", tmp_path / "model", *flags)
    assert result.is_refusal(reason)


@pytest.fixture
def images(tmp_path):
    y = np.arange(24) % 3
    X = np.random.default_rng(0).random((24, 6, 6)) + 3 * (np.arange(6) // 2 == y[:, None])[:, :, None]
    np.savez(tmp_path / "images.npz", X=X, y=y)
    rows = np.column_stack([X.reshape(24, -1), y])
    header = ",".join([*(f"p{i}" for i in range(36)), "y"])
    np.savetxt(tmp_path / "images.csv", rows, "%.17g", ",", header=header, comments="")
    return tmp_path / "images.npz", tmp_path / "images.csv", list(map(str, y))


def test_scanning_from_either_kind_of_file(command, train, images, tmp_path):
    npz, csv, labels = images
    assert command("train", npz, "-o", tmp_path / "model").is_refusal("--scan image")
    for model in (train(npz, "--scan", "image"), train(csv, "-t", "y", "--scan", "image", "--shape", "6x6")):
        for data in (npz, csv):
            assert command("predict", model, data).table["y"].tolist() == labels
            assert json.loads(command("evaluate", model, data, "--json").out)["accuracy"] == 1


def test_channels_last(command, train, images, tmp_path):
    npz, _, labels = images
    np.savez(colour := tmp_path / "colour.npz", X=np.load(npz)["X"][..., None].repeat(3, axis=-1), y=labels)
    assert command("train", colour, "--scan", "image", "-o", tmp_path / "model").is_refusal("--channels")
    assert gcforest.load(train(colour, "--scan", "image", "--channels", "last")).scanner_.channels_last


@pytest.mark.parametrize("weighted", [False, True])
def test_a_config_with_a_net(command, train, images, config, weighted):
    npz, csv, _ = images
    settings = gcforest.load_json(config)
    forests = settings["cascade"]["estimators"]
    layer = {"type": "FGWinLayer", "name": "win", "bottoms": ["X", "y"], "tops": ["top"], "n_classes": 3}
    layers = [layer | {"win_x": 5, "win_y": 5, "estimators": forests}]
    net = {"windows": [30], "estimators": forests * 2} if weighted else {"layers": layers, "outputs": ["top"]}
    config.write_text(json.dumps(settings | {"net": net}))
    model = train(npz, "--config", config)
    loaded, X = gcforest.load(model), np.load(npz)["X"][:, None]
    assert type(loaded) is (gcforest.WCDForest if weighted else gcforest.GCForest)
    assert command("predict", model, csv).table["y"].astype(int).tolist() == loaded.predict(X).tolist()
    assert json.loads(command("inspect", model, "--json").out)["importances"] is None


def interrupt_at(monkeypatch, level):
    grow = loop.grow_level

    def grow_or_stop(plan, last, *rest, **more):
        if last.index + 1 == level:
            raise KeyboardInterrupt
        return grow(plan, last, *rest, **more)

    monkeypatch.setattr(loop, "grow_level", grow_or_stop)


@pytest.mark.parametrize("with_config", [False, True])
def test_ctrl_c_saves_the_finished_level(command, parcels_file, config, tmp_path, monkeypatch, with_config):
    flags = ("--config", config) if with_config else ("--trees", 10, "--scoring", "accuracy")
    interrupt_at(monkeypatch, level=1)
    result = command("train", parcels_file, *DEPOT, *flags, "-o", model := tmp_path / "model")
    assert result.status == 130 and "Saved the best finished level" in result.err
    assert len(command("predict", model, parcels_file).table) == 90
    assert json.loads(command("inspect", model, "--json").out)["interrupted"]


def test_ctrl_c_before_any_level_keeps_the_earlier_file(command, parcels_file, table, monkeypatch):
    interrupt_at(monkeypatch, level=0)
    result = command("train", parcels_file, *DEPOT, "-o", model := table("earlier", "model"))
    assert (result.status, model.read_text()) == (130, "earlier")


@pytest.mark.parametrize("with_config", [False, True])
def test_a_checkpoint_resumes(command, parcels_file, config, tmp_path, monkeypatch, with_config):
    flags = (
        ("--config", config) if with_config else ("--trees", 10, "--scoring", "accuracy", "--max-layers", 2)
    )
    run = ("train", parcels_file, *DEPOT, *flags, "--checkpoint", tmp_path / "work", "-o", tmp_path / "model")
    with monkeypatch.context() as patch:
        interrupt_at(patch, level=1)
        assert command(*run).status == 130
    result = command(*run)
    assert result.status == 0 and "resumed from a checkpoint" in result.err


def test_a_cluster_gives_the_same_model(command, train, parcels_file, classifier, small_cluster, monkeypatch):
    monkeypatch.setattr("gcforest.estimators.jobs._SECONDS_WORTH_A_POOL", 0)
    with small_cluster() as cluster:
        model = train(parcels_file, *DEPOT, "--jobs", 2, "--scheduler", cluster.scheduler_address)
        assert cluster.workers[0].state.executed_count > 0
    here, there = (command("predict", each, parcels_file, "--proba").out for each in (classifier, model))
    assert here == there
