import pickle

import numpy as np
import pytest
from scipy.io import savemat, wavfile
from sklearn.model_selection import train_test_split

from gcforest.datasets import UCIAdult, get_dataset, get_ds_class
from gcforest.datasets.ds_pickle import load_dataset, save_dataset
from gcforest.datasets.gtzan import cache_features


def load(type_name, **keys):
    return get_dataset({"type": type_name, **keys})


@pytest.mark.parametrize(
    ("type_name", "message"),
    [
        ("cifar10", "data_batch_1 is missing.*toronto"),
        ("imdb", "imdb.npz is missing.*https"),
        ("olivetti_face", "olivettifaces.mat is missing.*roweis"),
        ("uci_adult", "adult.data is missing.*uci.edu"),
        ("uci_letter", "letter-recognition.data is missing.*uci.edu"),
        ("uci_semg", "female_1.mat is missing.*uci.edu"),
        ("uci_yeast", "yeast.data is missing.*uci.edu"),
        ("gtzan", "genre.train is missing.*blues"),
    ],
)
def test_a_missing_file_is_named_with_its_source(type_name, message):
    with pytest.raises(FileNotFoundError, match=message):
        load(type_name)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"type": "uci_leter"}, "'uci_leter'.*uci_letter"),
        ({"type": "uci_adult", "dataset": "test"}, "no key 'dataset'.*cate_as_onehot, data_set"),
        ({"type": "ds_pickle"}, "needs the key 'data_path'"),
        ({"type": "uci_letter", "data_set": "val"}, "data_set is 'val'"),
        ({"type": "uci_letter", "layout_x": "rel_path"}, "layout_x is 'rel_path'"),
        ({"type": "olivetti_face", "train_num": 10}, "train_num is 10"),
    ],
)
def test_bad_entries(entry, message):
    with pytest.raises(ValueError, match=message):
        get_dataset(entry)


def test_get_ds_class():
    assert get_ds_class("uci_adult") is UCIAdult and get_ds_class("other") is None


def test_letter_from_another_data_folder(place, monkeypatch):
    path = place("uci_letter/letter-recognition.data", "elsewhere")
    path.write_text(("A" + ",1" * 16 + "\n") * 16000 + "Z" + ",2" * 16 + "\n")
    monkeypatch.setenv("GCFOREST_DATA", str(path.parents[1]))
    entry = {"type": "uci_letter", "data_set": "test", "layout_x": "vector", "layout_y": "bin"}
    test = get_dataset(entry)
    assert entry["type"] == "uci_letter"
    assert (test.X.tolist(), test.y.tolist()) == ([[2] * 16], [[0] * 25 + [1]])
    assert load("uci_letter").X.shape == (16000, 1, 16, 1)
    assert load("uci_letter", data_set="all", layout_x="sequence").X.shape == (16001, 16, 1)


def test_a_short_line_is_named(place):
    place("uci_letter/letter-recognition.data").write_text("A" + ",1" * 16 + "\nB,2\n")
    with pytest.raises(ValueError, match="line 2: expected 17 fields, got 2"):
        load("uci_letter")


@pytest.fixture
def adult(place):
    row = "40, {}, 1000, a, 9, a, a, a, a, a, 0, 0, 35, a, {}\n".format
    place("uci_adult/adult.data").write_text(
        row("State", "<=50K") + row("Private", ">50K") + row("?", ">50K")
    )
    place("uci_adult/adult.test").write_text("|1x3 Cross validator\n" + row("State", "<=50K.") + "\n")


def test_adult_codes_categories_in_sorted_order_in_both_parts(adult):
    data = load("uci_adult", data_set="all", layout_x="vector")
    assert (data.X[:, 1].tolist(), data.y.tolist()) == ([2, 1, 0, 2], [0, 1, 1, 0])
    test = load("uci_adult", data_set="test", layout_x="vector", cate_as_onehot=1)
    assert test.X.shape == (1, 6 + 3 + 7 * 2) and test.X[0, :5].tolist() == [40, 0, 0, 1, 1000]


def test_adult_follows_its_side_file(adult, place):
    place("uci_adult/features").write_text("\n".join(["C", "State, Private", *"CaCaaaaaCCCa"]))
    assert load("uci_adult", layout_x="vector").X[:, 1].tolist() == [1, 2, 0]
    place("uci_adult/features").write_text("\n".join(["C", "State", *"CaCaaaaaCCCa"]))
    with pytest.raises(ValueError, match="holds 'Private'"):
        load("uci_adult")


def test_yeast(place):
    lines = [f"P{row}_YEAST  {row}" + "  0.50" * 7 + ["  CYT", "   MIT"][row % 2] for row in range(20)]
    place("uci_yeast/yeast.data").write_text("\n".join(lines))
    _, rows = train_test_split(np.arange(20), train_size=0.7, random_state=0, stratify=np.arange(20) % 2)
    test = load("uci_yeast", data_set="test")
    assert (test.X[:, 0, 0, 0].tolist(), test.y.tolist()) == (rows.tolist(), (rows % 2 * 2).tolist())
    place("uci_yeast/yeast.label").write_text("0 MIT\n1 CYT\n")
    assert load("uci_yeast", data_set="all").y[:2].tolist() == [1, 0]


def test_semg(place):
    moves = ["spher", "tip", "palm", "lat", "cyl", "hook"]
    arrays = {f"{move}_ch{c}": np.full((1, 5), 10 * i + c) for i, move in enumerate(moves) for c in (1, 2)}
    for subject in ["female_1", "female_2", "female_3", "male_1", "male_2"]:
        savemat(place(f"uci_semg/Database 1/{subject}.mat"), arrays)
    data = load("uci_semg", data_set="all")
    assert data.X.shape == (60, 1, 5, 1) and data.X[:4, 0, 0, 0].tolist() == [41, 42, 51, 52]
    assert data.y.tolist() == (data.X[:, 0, 0, 0] // 10).tolist()
    assert len(load("uci_semg").y) == 42


def test_olivetti(place):
    images = np.zeros((20, 64, 64), np.uint8)
    images[:, 0, 1], images[:, 5, 5] = 200, np.arange(20)
    savemat(place("olivetti_face/olivettifaces.mat"), {"faces": np.stack([i.ravel("F") for i in images], 1)})
    np.testing.assert_allclose(load("olivetti_face", data_set="all").X[:, 0], images / 200, rtol=1e-6)
    train, test = (
        load("olivetti_face", data_set=part, train_num=7, train_repeat=2) for part in ("train", "test")
    )
    assert (np.bincount(train.y).tolist(), np.bincount(test.y).tolist()) == ([14, 14], [3, 3])
    assert not set(train.X[:, 0, 5, 5]) & set(test.X[:, 0, 5, 5])


def test_cifar10_in_kerass_folder(place):
    pixels = np.repeat(np.array([[1, 2, 3]], np.uint8), 1024, axis=1)
    for label, name in enumerate([*(f"data_batch_{i}" for i in range(1, 6)), "test_batch"]):
        batch = pickle.dumps({"data": pixels, "labels": [label]}, protocol=2)
        place(f"datasets/cifar-10-batches-py/{name}", "keras").write_bytes(batch)
    data = load("cifar10", data_set="all")
    assert data.X.shape == (6, 3, 32, 32) and data.X[0, :, 9, 9].tolist() == [1, 2, 3]
    assert data.y.tolist() == [0, 1, 2, 3, 4, 5]
    with pytest.raises(ValueError, match="'sequence' needs"):
        load("cifar10", layout_x="sequence")


def test_imdb(place):
    train, test = (np.fromiter(part, object) for part in ([[1, 1, 9000], [2] * 500 + [3]], [[1, 7]]))
    np.savez(place("imdb/imdb.npz"), x_train=train, y_train=[0, 1], x_test=test, y_test=[1])
    ids = load("imdb", feature="origin", layout_x="vector")
    assert ids.X[ids.y == 0][0].tolist() == [0] * 396 + [1, 4, 4, 2]
    assert ids.X[ids.y == 1][0].tolist() == [5] * 399 + [6]
    expected = np.zeros(5000)
    expected[[1, 4]] = 1, 1 + np.log(2)
    tfidf = load("imdb", data_set="test", layout_x="vector")
    np.testing.assert_allclose(tfidf.X[0], expected / np.linalg.norm(expected), rtol=1e-6)


def test_gtzan_cuts_and_pads_cached_features(place):
    place("gtzan/splits/genre.val").write_text("blues/blues.00000.au 0\nrock/rock.00001.au 9\n")
    assert load("gtzan", data_set="test", layout_x="rel_path").X[1] == "rock/rock.00001.au"
    with pytest.raises(FileNotFoundError, match="blues.00000.npy is missing.*cache_features"):
        load("gtzan", data_set="genre.val", cache="mfcc")
    np.save(place("gtzan/mfcc/blues/blues.00000.npy", "datasets-cache"), np.ones((1293, 13)))
    np.save(place("gtzan/mfcc/rock/rock.00001.npy", "datasets-cache"), np.ones((1000, 13)))
    data = load("gtzan", data_set="genre.val", cache="mfcc")
    assert data.X.shape == (2, 13, 1280, 1) and data.X[:, 0].sum(axis=(1, 2)).tolist() == [1280, 1000]
    assert (data.y.tolist(), data.n_classes) == ([0, 9], 10)


def test_gtzan_from_audio(place):
    pytest.importorskip("librosa")
    place("gtzan/splits/genre.train").write_text("blues/blues.00000.wav 0\n")
    wavfile.write(place("gtzan/genres/blues/blues.00000.wav"), 22050, np.sin(np.arange(22050, dtype="f4")))
    assert load("gtzan").X.shape == (1, 1, 22050, 1)
    cache_features("genre.train", "mfcc")
    assert np.count_nonzero(load("gtzan", cache="mfcc").X[0, 0]) == 44


def test_pickles():
    save_dataset("new/set.pkl", np.eye(2), np.array(["b", "a"]))
    assert load_dataset("new/set.pkl")[0].tolist() == [[1, 0], [0, 1]]
    assert load("ds_pickle", data_path="new/set.pkl").y.tolist() == ["b", "a"]
    assert load("ds_pickle", data_path="new/set.pkl", layout_y="bin").y.tolist() == [[0, 1], [1, 0]]


def test_outputs_pickled_by_python_2(place):
    path = place("outputs.pkl")
    array = (
        b"cnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\n(I0\ntS'b'\ntR"
        b"(I1\n(I2\ntcnumpy\ndtype\n(S'u1'\nI0\nI1\ntR(I3\nS'|'\nNNNI-1\nI-1\nI0\ntbI00\nS'\\xff\\x01'\ntb"
    )
    path.write_bytes(b"(dS'pool'\n" + array + b"sS'y'\n" + array + b"s.")
    data = load("ds_pickle2", data_path=path, X_keys=["pool"])
    assert ([group.tolist() for group in data.X], data.n_classes) == ([[255, 1]], 2)
    with pytest.raises(ValueError, match=r"no 'win'; its keys are \['pool', 'y'\]"):
        load("ds_pickle2", data_path=path, X_keys=["win"])
