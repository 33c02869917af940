import datetime
import errno
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from functools import cache
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_array_equal
from sample_models import CASES, Case, cascade, net, outputs, samples
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import gcforest
from gcforest.cascade.loop import Cascade
from gcforest.records.member_kinds import MEMBER_KINDS
from gcforest.storage import read_metadata
from gcforest.storage.model_kinds import KINDS

EVERY_CASE = [(name, engine) for name in CASES for engine in ("native", "sklearn")]
X, y = samples(45, 4)


@cache
def fitted(name, engine="native"):
    case = CASES[name](engine, 45)
    case.fitted()
    return case


def small(**settings):
    return gcforest.DeepForestClassifier(n_estimators=3, random_state=0, **settings)


@pytest.mark.parametrize(("name", "engine"), EVERY_CASE)
def test_every_door_comes_back_the_same(name, engine, reloaded, nodes):
    model, X, _ = fitted(name, engine)
    loaded = reloaded(model)
    assert type(loaded) is type(model)
    assert vars(loaded).keys() == vars(model).keys()
    assert_array_equal(outputs(loaded, X), outputs(model, X), strict=True)
    assert_array_equal(outputs(pickle.loads(pickle.dumps(loaded)), X), outputs(model, X))
    uncovered = {(node["kind"], key) for node in nodes(type="record")[1] for key in node.get("extras", ())}
    assert not uncovered, "name this state in the table of kinds"


@pytest.mark.slow
def test_every_door_comes_back_the_same_in_a_new_process(tmp_path):
    for i, key in enumerate(EVERY_CASE):
        model, X, _ = fitted(*key)
        gcforest.save(model, tmp_path / f"{i}.gcforest")
        (tmp_path / f"{i}.pkl").write_bytes(pickle.dumps((X, outputs(model, X))))
    script = f"""
import pickle, gcforest, numpy, sample_models
for i in range({len(EVERY_CASE)}):
    X, expected = pickle.load(open(f"{{i}}.pkl", "rb"))
    numpy.testing.assert_array_equal(sample_models.outputs(gcforest.load(f"{{i}}.gcforest"), X), expected)
"""
    environment = os.environ | {"PYTHONPATH": str(Path(outputs.__code__.co_filename).parent)}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)


def test_every_layer_and_member_type_has_a_kind():
    from gcforest.estimators.member_types import BUILT_IN
    from gcforest.layers import _LAYERS

    assert set(_LAYERS.values()) <= {kind.cls for kind in KINDS}
    assert set(BUILT_IN.values()) <= {kind.cls for kind in MEMBER_KINDS}
    assert len({kind.name for kind in KINDS}) == len(KINDS)


@pytest.mark.parametrize("name", ["config", "weighted config", "flat", "classifier", "scanner"])
def test_a_loaded_or_unfitted_model_can_be_fitted(name, reloaded):
    model, X, y = fitted(name)
    unfitted = reloaded(CASES[name]("native", 45).model)
    with pytest.raises(NotFittedError):
        outputs(unfitted, X)
    for other in (unfitted, reloaded(model)):
        assert_array_equal(outputs(other.fit(X, y), X), outputs(model, X))


@pytest.mark.parametrize("name", ["config", "flat", "weighted", "images"])
def test_a_file_holds_no_training_row(name, path, nodes):
    model, X, _ = fitted(name)
    gcforest.save(model, path)
    saved = path.read_bytes()
    for row in X.reshape(len(X), -1)[:, :2]:
        assert row.tobytes() not in saved and row.astype(np.float32).tobytes() not in saved
    assert not any("held_out" in node.get("fields", ()) for node in nodes(type="record")[1])


def test_members_on_disk_are_saved_and_share_their_bins(reloaded, tmp_path):
    train = {"keep_model_in_mem": False, "model_cache_dir": tmp_path / "cache"}
    case = Case(
        gcforest.GCForest({"net": net(), "cascade": cascade(), "train": train}), *samples(45, 1, 5, 4)
    )
    loaded = reloaded(case.fitted())
    assert_array_equal(outputs(loaded, case.X), outputs(case.model, case.X))
    forests = [model for member in loaded.ca.cascade.levels[0].members for model in member.models]
    assert len({id(forest.binnings[0]) for forest in forests}) == 1 < len(forests)
    assert loaded.fg.data_cache is loaded.train_config.data_cache


def test_an_interrupted_fit_is_saved(reloaded, monkeypatch):
    def interrupt(cascade, *args):
        if cascade.levels:
            raise KeyboardInterrupt
        return record(cascade, *args)

    record, model = Cascade._record, small()
    monkeypatch.setattr(Cascade, "_record", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y)
    assert_array_equal(reloaded(model).predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize("name", CASES)
def test_a_fit_interrupted_in_its_first_stage_is_saved_as_not_fitted(name, reloaded, monkeypatch):
    monkeypatch.setattr("gcforest.estimators.stage._fit_members", Mock(side_effect=KeyboardInterrupt))
    case = CASES[name]("native", 45)
    with pytest.raises(KeyboardInterrupt):
        case.fitted()
    with pytest.raises(NotFittedError):
        outputs(reloaded(case.model), case.X)


def test_a_sparse_table_and_a_pipeline_are_saved(reloaded):
    wide = sparse.random_array((45, 100_000), density=0.0005, format="csr", random_state=0)
    for model, table in ((small(max_layers=1), wide), (make_pipeline(StandardScaler(), small()), X)):
        assert_array_equal(reloaded(model.fit(table, y)).predict_proba(table), model.predict_proba(table))


@pytest.mark.parametrize(
    "labels",
    [
        pd.Series(["007", "7", "é"], dtype="string"),
        pd.Categorical(["b", "a", "c"]),
        pd.cut([1, 5, 9], 3),
        pd.Series([1, -5, 2**40], dtype="Int64"),
        pd.date_range("2020-01-01", periods=3),
        pd.date_range("2020-01-01", periods=3, tz="Europe/Paris"),
        pd.period_range("2020-01", periods=3, freq="M"),
        [datetime.date(2020, 1, day) for day in (1, 2, 3)],
        [Decimal("1.10"), Decimal(2), Decimal(3)],
        np.array([b"a", b"b", b"c"]),
        np.array(["a", "b", "c"], np.dtypes.StringDType()),
        [True, False, True],
    ],
    ids=lambda labels: type(labels[0]).__name__,
)
def test_labels_come_back_as_they_were(labels, reloaded):
    given = labels.take(y) if hasattr(labels, "take") else np.take(labels, y)
    model = gcforest.GCForest({"cascade": cascade(n_classes=len(set(labels)), max_layers=1)}).fit(X, given)
    assert_array_equal(reloaded(model).predict(X), model.predict(X), strict=True)


def test_parameters_come_back(reloaded):
    scorer, folds = make_scorer(f1_score, average="macro"), KFold(3, shuffle=True, random_state=1)
    model = small(cv=folds, scoring=scorer, class_weight={0: 2.0}, max_layers=1)
    model.set_params(random_state=np.random.RandomState(3)).fit(X, y)
    loaded = reloaded(model)
    assert repr(loaded.cv) == repr(folds) and repr(loaded.scoring) == repr(scorer)
    assert_array_equal(clone(loaded).fit(X, y).predict_proba(X), clone(model).fit(X, y).predict_proba(X))


@pytest.mark.parametrize("name", ["scoring", "cv"])
def test_a_lambda_or_a_generator_for_fitting_does_not_cost_the_model(name, reloaded, caplog):
    value = {"scoring": lambda model, X, y: np.mean(model.predict(X) == y), "cv": KFold(3).split(X)}[name]
    model = small(max_layers=1, **{name: value}).fit(X, y)
    loaded = reloaded(model)
    assert f"{name} is not saved" in caplog.text
    assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    with pytest.raises(ValueError, match=f"'{name}' parameter.*Unsaved"):
        loaded.fit(X, y)


values = st.recursive(
    st.none() | st.integers() | st.floats() | st.text() | st.binary() | st.dates() | st.timedeltas(),
    lambda inner: (
        st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.integers() | st.text(), inner)
    ),
    max_leaves=8,
)
dtypes = arrays.scalar_dtypes().filter(lambda dtype: dtype.isnative) | arrays.unicode_string_dtypes(
    endianness="="
)


@given(values, arrays.arrays(dtypes, arrays.array_shapes(min_dims=0, min_side=0)))
def test_any_plain_attribute_comes_back(tmp_path_factory, value, array):
    model, path = small(), tmp_path_factory.getbasetemp() / "attributes"
    model.note, model.arrays = value, [array, array.T, array[..., None][..., ::-1]]
    gcforest.save(model, path)
    loaded = gcforest.load(path)
    assert repr(loaded.note) == repr(value)
    for found, expected in zip(loaded.arrays, model.arrays, strict=True):
        assert_array_equal(found, expected, strict=True)


def test_metadata_is_read_without_the_model(path, rewrite):
    gcforest.save(fitted("flat").model, path, {"columns": ["é", None], "rows": 3})
    rewrite("content.json", b"")
    assert read_metadata(path) == {"columns": ["é", None], "rows": 3}
    for metadata in ({"a": {1}}, {"a": np.nan}, 3):
        with pytest.raises(ValueError, match="metadata must be"):
            gcforest.save(fitted("flat").model, path, metadata)


def test_save_refuses_what_is_no_model(path):
    with pytest.raises(ValueError, match="save takes a gcforest model"):
        gcforest.save(str(path), small())


def test_a_full_disk_leaves_the_earlier_file(path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    gcforest.save(fitted("flat").model, path)
    earlier = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        gcforest.save(fitted("config").model, path)
    assert path.read_bytes() == earlier and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("name", CASES)
def test_eight_threads_predict_on_one_loaded_model(name, reloaded):
    model, X, _ = fitted(name)
    loaded, parts = reloaded(model), [X[i : 30 + i] for i in range(16)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda part: outputs(loaded, part), parts))
    for part, result in zip(parts, results, strict=True):
        assert_array_equal(result, outputs(model, part))
