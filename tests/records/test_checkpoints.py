import logging
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sample_models import CASES, cascade, entry, net, outputs, samples, weighted
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

import gcforest
from gcforest.estimators import stage

X, y = samples(45, 4)


class Stages:
    """Counts the stages that are fitted, and ends the run at the one numbered `fatal`."""

    def __init__(self, fit):
        self.fit, self.count, self.fatal = fit, 0, None

    def __call__(self, *args):
        if self.count == self.fatal:
            raise SystemExit
        self.count += 1
        self.fit(*args)

    def run(self, model, X, y, fatal=None, **arguments):
        self.count, self.fatal = 0, fatal
        return outputs(model.fit(X, y, **arguments), X)


@pytest.fixture
def stages(monkeypatch):
    monkeypatch.setattr(stage, "_fit_members", counted := Stages(stage._fit_members))
    return counted


def deep(folder, **settings):
    return gcforest.DeepForestClassifier(
        **{"n_estimators": 3, "random_state": 0} | settings, checkpoint_dir=folder
    )


def build(name, folder):
    if name in ("weighted", "classifier", "regressor", "images"):
        case = CASES[name]("native", 45)
        return case.model.set_params(checkpoint_dir=folder), case.X, case.y
    train = {"train": {"checkpoint_dir": folder}}
    if name == "weighted config":
        return gcforest.WCDForest(weighted() | train), X, y
    levels = cascade(entry(), entry("XGBClassifier", n_estimators=2), entry("LogisticRegression", n_folds=1))
    return gcforest.GCForest({"net": net(), "cascade": levels} | train, name), *samples(45, 1, 5, 4)


@pytest.mark.parametrize(
    "name", ["native", "sklearn", "weighted config", "weighted", "classifier", "regressor", "images"]
)
def test_a_killed_run_resumes_with_the_same_model(name, stages, tmp_path):
    expected, total = stages.run(*build(name, None)), stages.count
    with pytest.raises(SystemExit):
        stages.run(*build(name, tmp_path), fatal=total - 1)
    assert_array_equal(stages.run(*build(name, tmp_path)), expected)
    assert stages.count == 1 < total


@pytest.mark.parametrize("name", ["images", "config"])
def test_an_unseeded_run_resumes_too(name, stages, tmp_path):
    def run(folder, global_seed, **fatal):
        np.random.seed(global_seed)
        config = {"cascade": cascade(random_state=None, max_layers=3), "train": {"checkpoint_dir": folder}}
        model = (
            deep(folder, scan="image", random_state=None) if name == "images" else gcforest.GCForest(config)
        )
        return stages.run(model, *samples(45, 6, 6), **fatal)

    expected, total = run(None, 1), stages.count
    with pytest.raises(SystemExit):
        run(tmp_path, 1, fatal=2)
    assert_array_equal(run(tmp_path, 2 if name == "images" else 1), expected)
    assert stages.count == total - 2
    assert_array_equal(run(tmp_path, 3), expected)
    assert stages.count == 0


@pytest.mark.parametrize(
    ("settings", "data"),
    [
        ({"n_estimators": 4}, {}),
        ({"random_state": 1}, {}),
        ({"engine": "sklearn"}, {}),
        ({"class_weight": {0: 3}}, {}),
        ({"cv": 2}, {}),
        ({}, {"X": X + (np.arange(X.size) == 7).reshape(X.shape)}),
        ({}, {"y": np.roll(y, 1)}),
        ({}, {"sample_weight": 1.0 + y}),
    ],
)
def test_a_checkpoint_of_other_data_or_settings_is_not_used(settings, data, stages, tmp_path):
    deep(tmp_path, max_layers=1).fit(X, y)
    data = {"X": X, "y": y} | data
    expected, total = stages.run(deep(None, max_layers=1, **settings), **data), stages.count
    assert_array_equal(stages.run(deep(tmp_path, max_layers=1, **settings), **data), expected)
    assert stages.count == total


def test_a_damaged_or_renamed_checkpoint_is_replaced(stages, tmp_path, caplog):
    expected = stages.run(deep(tmp_path), X, y)
    first, second, *_ = sorted(tmp_path.iterdir())
    first.write_bytes(second.read_bytes())
    second.write_bytes(second.read_bytes()[:-9])
    for n_fitted in (2, 0):
        assert_array_equal(stages.run(deep(tmp_path), X, y), expected)
        assert stages.count == n_fitted
    assert caplog.text.count("a checkpoint is not used") == 2


def test_a_checkpoint_holds_no_training_row(tmp_path):
    deep(tmp_path).fit(X, y)
    saved = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert saved and not any(row.astype(dtype).tobytes() in saved for row in X for dtype in "fd")


def test_an_unwritable_folder_is_reported_before_training(stages, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ValueError, match="checkpoint_dir .* cannot be written to"):
        stages.run(deep(tmp_path / "file" / "folder"), X, y, fatal=0)


def test_a_full_disk_does_not_end_the_run(tmp_path, monkeypatch, caplog):
    def full(_):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert_array_equal(outputs(deep(tmp_path).fit(X, y), X), outputs(deep(None).fit(X, y), X))
    assert "could not be written" in caplog.text and not list(tmp_path.iterdir())


class OwnTree(DecisionTreeClassifier):
    pass


def test_a_run_trusts_the_classes_of_its_own_members(stages, tmp_path, caplog):
    expected = stages.run(deep(tmp_path, members=[OwnTree()], max_layers=1), X, y)
    with caplog.at_level(logging.INFO):
        assert_array_equal(stages.run(deep(tmp_path, members=[OwnTree()], max_layers=1), X, y), expected)
    assert stages.count == 0 and "resumed from a checkpoint" in caplog.text


def test_a_member_that_cannot_be_saved_trains_without_checkpoints(tmp_path, caplog):
    member = make_pipeline(FunctionTransformer(lambda X: X), DecisionTreeClassifier())
    assert deep(tmp_path, members=[member], max_layers=1).fit(X, y).n_layers_ == 1
    assert "has no checkpoint" in caplog.text


def test_runs_share_their_folders(tmp_path):
    def run(shift, folder):
        cache = {"cache_dir": folder, "cache_in_disk": {"default": 1}, "keep_in_mem": {"default": 0}}
        train = {"checkpoint_dir": folder, "model_cache_dir": folder, "data_cache": cache}
        images, labels = samples(45, 1, 5, 4)
        model = gcforest.GCForest({"net": net(), "cascade": cascade(), "train": train if folder else {}})
        return model.fit(images, np.roll(labels, shift)).predict_proba(images)

    shifts = [0, 1] * 4
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(run, shifts, [tmp_path] * len(shifts)))
    assert_array_equal(results, [run(0, None), run(1, None)] * 4)
