import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcforest.cli.arrays import read_for_prediction, read_labelled

X = np.arange(24.0).reshape(6, 2, 2)


@pytest.fixture(scope="module")
def npz(tmp_path_factory):
    def write(**arrays):
        np.savez_compressed(path := tmp_path_factory.mktemp("npz") / "data.npz", **arrays)
        return path

    return write


def test_training_and_test_parts(npz):
    path = npz(x_train=X[:4], y_train=[0, 1, 0, 1], X_test=X[4:], y_test=[1, 0])
    assert len(read_labelled(path, "train", None, None, None).X) == 4
    assert len(read_labelled(path, "test", None, None, "classification").X) == 2
    assert len(read_labelled(path, "test", None, "y_train", "classification").X) == 4
    assert len(next(read_for_prediction(path, None))[0]) == 2


@pytest.mark.parametrize(
    ("y", "task", "left_out"),
    [
        ([0, 1, 2] * 2, "classification", 0),
        ([b"a", b"NA"] * 3, "classification", 0),
        ([0.5, 1.5, np.nan, 2, 3, 4], "regression", 1),
        (np.eye(6, 2), "regression", 0),
    ],
)
def test_task(npz, y, task, left_out):
    data = read_labelled(npz(X=X, y=y), "train", None, None, None)
    assert (data.form.task, data.rows_without_target, len(data.X)) == (task, left_out, 6 - left_out)


@given(st.integers(1, 7), st.sampled_from("CF"), st.sampled_from(["<f4", ">f8", "u1"]))
def test_chunks_add_up_to_the_array(npz, chunk_rows, order, dtype):
    path = npz(X=X.astype(dtype, order=order), ids=np.arange(6))
    chunks, kept = zip(*read_for_prediction(path, None, ["ids"], chunk_rows), strict=True)
    assert max(map(len, chunks)) <= chunk_rows
    np.testing.assert_array_equal(np.concatenate(chunks), X)
    assert [number for part in kept for number in part["ids"]] == list(range(6))


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"images": X, "y": np.arange(6)}, r"among \['images', 'y'\].*--samples"),
        ({"X": X, "y": np.arange(5)}, "a row for each sample"),
        ({"X": X, "y": np.full(6, np.nan)}, "no sample has a value"),
        ({"X": X.astype(object), "y": np.arange(6)}, "Object arrays"),
    ],
)
def test_mistakes(npz, arrays, message):
    with pytest.raises(ValueError, match=message):
        read_labelled(npz(**arrays), "train", None, None, None)


def test_a_file_that_is_not_npz(table):
    with pytest.raises(ValueError, match="not a whole npz file"):
        next(read_for_prediction(table("a,b\n", "fake.npz"), None))
