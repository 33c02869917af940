"""Memory-mapped input, prediction in chunks, and levels that wait on disk."""

import gc
import pickle
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import gcforest
from gcforest.estimators import chunking, rows
from gcforest.estimators.member import Member
from gcforest.trees import binning
from gcforest.utils.files import OnDisk

RANDOM = np.random.default_rng(0)
Y = np.arange(90) % 3
X = (RANDOM.normal(size=(90, 36)) + Y[:, None] * 0.4).astype(np.float32)
FOREST = {"type": "RandomForestClassifier", "n_folds": 2, "n_estimators": 2, "max_depth": 3}
CASCADE = {"n_classes": 3, "max_layers": 2, "early_stopping_rounds": 2, "estimators": [FOREST] * 2}
WINDOWS = {"type": "FGWinLayer", "name": "scan", "bottoms": ["X", "y"], "tops": ["maps"], "n_classes": 3}
NET = {"outputs": ["maps"], "layers": [WINDOWS | {"win_x": 2, "win_y": 2, "estimators": [FOREST]}]}
SMALL = {"n_estimators": 2, "max_layers": 2, "random_state": 0}
TABLE, IMAGE = (36,), (1, 6, 6)
WEIGHTED = {"net": {"windows": [3], "estimators": [FOREST] * 2}, "cascade": CASCADE}
POOLED = {"windows": [4], "pooling": "global", "n_estimators": 2}

# By name: the model, the shape of a sample, the method that reads new ones, and how many fill several chunks.
DOORS = {
    "cascade": (partial(gcforest.GCForest, {"cascade": CASCADE}), TABLE, "transform", 20_000),
    "net": (partial(gcforest.GCForest, {"net": NET, "cascade": CASCADE}), IMAGE, "predict", 10_000),
    "weighted": (partial(gcforest.WCDForest, WEIGHTED), TABLE, "predict_proba", 3000),
    "flat": (partial(gcforest.gcForest, [6, 6], 2, 2, n_cascadeRFtree=2), TABLE, "predict_proba", 5000),
    "classifier": (partial(gcforest.DeepForestClassifier, **SMALL), TABLE, "predict_proba", 20_000),
    "regressor": (partial(gcforest.DeepForestRegressor, **SMALL), TABLE, "predict", 20_000),
    "series": (partial(gcforest.DeepForestClassifier, scan="series", **SMALL), TABLE, "predict_proba", 200),
    "scanner": (partial(gcforest.MultiGrainedScanner, **POOLED), IMAGE, "transform", 30_000),
    "weighted classifier": (partial(gcforest.WCDForestClassifier, **SMALL), TABLE, "predict_proba", 1000),
}


def peak_bytes(function, *args):
    tracemalloc.start()
    try:
        result = function(*args)
        return tracemalloc.get_traced_memory()[1], result
    finally:
        tracemalloc.stop()


def mapped(path, array):
    np.save(path, array)
    return np.load(path, mmap_mode="r")


@pytest.mark.parametrize("door", DOORS)
def test_chunks_bound_memory_and_change_no_result(door, tmp_path, monkeypatch):
    make, shape, method, n_samples = DOORS[door]
    predict = getattr(make().fit(X.reshape(-1, *shape), Y), method)
    new = mapped(tmp_path / "new.npy", RANDOM.normal(size=(n_samples, *shape)).astype(np.float32))
    at_once, expected = peak_bytes(predict, new)
    monkeypatch.setattr(chunking, "VALUES_A_CHUNK", 1 << 16)
    in_chunks, result = peak_bytes(predict, new)
    assert result.dtype == expected.dtype
    if door in ("classifier", "regressor", "series"):  # BLAS rounds by a row's place in the matrix
        assert_allclose(result, expected, atol=1e-5)
    else:
        assert_array_equal(result, expected)
    assert in_chunks - 2 * result.nbytes < at_once / 3


@pytest.mark.parametrize(
    "form",
    [np.ndarray.tolist, sparse.coo_array, pd.DataFrame, lambda table: [table[:, :30], table[:, 30:]]],
    ids=["lists", "sparse", "frame", "groups"],
)
def test_every_form_of_input_is_cut_into_chunks(form, monkeypatch):
    model = gcforest.GCForest({"cascade": CASCADE}).fit(form(X), Y)
    expected = model.predict_proba(form(X))
    monkeypatch.setattr(chunking, "VALUES_A_CHUNK", 2000)
    assert_array_equal(model.predict_proba(form(X)), expected)


def test_text_columns_are_read_alike_in_every_chunk(monkeypatch):
    frame = pd.DataFrame({"kind": np.array(["a", "b", None])[np.sort(Y)], "size": X[:, 0]}, index=Y)
    model = gcforest.DeepForestClassifier(**SMALL).fit(frame, np.sort(Y))
    expected = model.predict_proba(frame)
    monkeypatch.setattr(chunking, "VALUES_A_CHUNK", 200)
    assert_allclose(model.predict_proba(frame[["size", "kind"]]), expected, atol=1e-5)


def test_bad_input_is_still_named_in_chunks(monkeypatch):
    model = gcforest.GCForest({"cascade": CASCADE}).fit(X, Y)
    monkeypatch.setattr(chunking, "VALUES_A_CHUNK", 40 * model.ca.cascade.width)
    with pytest.raises(ValueError, match="rows from 40 on.*infinity in row 5;"):
        model.predict(np.where(np.arange(90)[:, None] == 45, np.inf, X))
    with pytest.raises(ValueError, match=r"same number of rows; got \[90, 80\]"):
        model.predict([X, X[:80]])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("door", ["cascade", "classifier", "regressor", "scanner"])
def test_a_mapped_file_is_never_copied_whole(door, dtype, tmp_path, monkeypatch):
    """Codes take a byte a value, so a copy, even as float32, would exceed the limit."""
    for module in (rows, binning):
        monkeypatch.setattr(module, "_CHUNK_VALUES", 1 << 16)
    stumps = FOREST | {"max_depth": 1, "n_estimators": 1}
    model = {
        "cascade": gcforest.GCForest({"cascade": CASCADE | {"estimators": [stumps]}}),
        "classifier": gcforest.DeepForestClassifier(n_estimators=1, max_layers=1),
        "regressor": gcforest.DeepForestRegressor(n_estimators=1, max_layers=1),
        "scanner": gcforest.MultiGrainedScanner(windows=[500], stride=500, n_estimators=1),
    }[door]
    y = np.arange(2400) % 3
    # The last column is left out, as a label would be, so the rest is not contiguous.
    table = mapped(tmp_path / "table.npy", RANDOM.random((2400, 1301), dtype))[:, :-1]
    use = getattr(model, "predict", None) or model.transform
    assert peak_bytes(model.fit, table, y)[0] < 4 * table.size
    assert peak_bytes(use, table)[0] < 4 * table.size


def test_rows_that_pass_screening_are_read_in_place(monkeypatch):
    table = np.where(RANDOM.random((2000, 300)) < 0.001, np.nan, RANDOM.random((2000, 300)))
    complete = np.flatnonzero(~np.isnan(table).any(axis=1))
    monkeypatch.setattr(rows, "_CHUNK_VALUES", 1000)
    for staying in (complete, np.arange(500, 2000)):
        peak, block = peak_bytes(rows.Block(table).take, staying)
        picked, copied = rows.Table([block]), rows.Table([rows.Block(table[staying])])
        assert peak < table.nbytes / 100
        assert picked.has_missing() == copied.has_missing() == (staying is not complete)
        assert_array_equal(picked.coded(picked.binnings).data, copied.coded(copied.binnings).data)
        assert_array_equal(picked.matrix(np.array([7, 3])), table[staying[[7, 3]]])


@pytest.mark.parametrize("door", ["classifier", "regressor", "weighted classifier"])
def test_levels_wait_in_levels_dir(door, tmp_path):
    folder, make = tmp_path / "levels", DOORS[door][0]
    expected = make().fit(X, Y).transform(X)
    model = make().set_params(levels_dir=folder).fit(X, Y)
    members = [member for level in model.cascade_.levels for member in level.members]
    assert all(isinstance(member._models, OnDisk) for member in members)
    assert len(list(folder.iterdir())) >= len(members)
    assert_array_equal(model.transform(X), expected)

    pickled = pickle.dumps(model)
    gcforest.save(model, tmp_path / "model.gcf")
    del model, members
    gc.collect()
    assert not list(folder.iterdir())
    assert_array_equal(pickle.loads(pickled).transform(X), expected)
    assert_array_equal(gcforest.load(tmp_path / "model.gcf").transform(X), expected)


def test_a_levels_dir_that_cannot_be_written_is_refused_before_training(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(Member, "plan_fit", lambda *_: pytest.fail("training began"))
    with pytest.raises(ValueError, match="levels_dir .* cannot be written"):
        gcforest.DeepForestClassifier(levels_dir=tmp_path / "file" / "levels").fit(X, Y)
