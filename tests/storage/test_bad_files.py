import json
import pickle
import zipfile
from collections import Counter

import numpy as np
import pytest
from damage import try_model_file, zipped
from sample_models import CASES, outputs

import gcforest
from gcforest.trees.layout import FEATURE_MASK, JUMP_SHIFT


@pytest.fixture(scope="module")
def model():
    return CASES["config"]("native", 45).fitted()


@pytest.fixture(autouse=True)
def saved(model, path):
    gcforest.save(model, path)


def refused(path, words):
    with pytest.raises(ValueError, match=words):
        gcforest.load(path)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ["config", "flat", "weighted", "classifier", "scanner"])
def test_random_damage_is_refused_or_harmless(name, path):
    case = CASES[name]("native", 45)
    gcforest.save(case.fitted(), path)
    sound, expected = path.read_bytes(), outputs(case.model, case.X)
    outcomes = Counter(try_model_file(sound, case.X, expected, seed, path) for seed in range(40))
    assert outcomes["refused by load"] > 20


def test_other_files_are_refused(path, model):
    for data in (b"", b"a,b\n1,2\n", pickle.dumps(model), zipped({"x.npy": b"1"})):
        path.write_bytes(data)
        refused(path, "is not a gcforest model file")
    with pytest.raises(FileNotFoundError):
        gcforest.load(path.with_name("other"))


def test_a_flipped_bit_in_an_array_is_caught(path, entries):
    data, array = (
        bytearray(path.read_bytes()),
        max(entries().values(), key=lambda e: len(e) * (e[:1] != b"{")),
    )
    data[data.index(array) + len(array) // 2] ^= 1
    path.write_bytes(data)
    refused(path, "Bad CRC")


def test_a_later_version_is_named(path, entries, rewrite):
    rewrite("header.json", json.loads(entries()["header.json"]) | {"version": 2, "written_by": "9.0"})
    refused(path, "format version 2.*written by gcforest 9.0")


def test_a_file_cannot_yield_more_bytes_than_it_has(path, entries):
    data = bytearray(path.read_bytes())
    path.write_bytes(zipped(entries(), zipfile.ZIP_DEFLATED))
    refused(path, "compressed")
    size = data.rindex(b"PK\1\2") + 24
    data[size : size + 4] = (1 << 31).to_bytes(4, "little")
    path.write_bytes(data)
    refused(path, r"declares \d+ bytes")


def test_endless_nesting_is_refused(path, rewrite):
    rewrite("content.json", b"[" * 100_000)
    refused(path, "RecursionError")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"shape": [10**12]}, "declares the shape"),
        ({"dtype": "|O"}, "has the type"),
    ],
)
def test_a_wrong_array_is_refused(change, words, path, nodes, rewrite):
    content, found = nodes(type="array")
    found[-1].update(change)
    rewrite("content.json", content)
    refused(path, words)


def test_an_entry_cannot_fill_many_arrays(path, nodes, rewrite):
    content, found = nodes(type="array")
    found[1].update(found[0])
    rewrite("content.json", content)
    refused(path, "is used twice")


@pytest.mark.parametrize(
    ("kind", "change", "words"),
    [
        ("trees", {"n_outputs": 10**9}, "'n_outputs' of a 'trees' record"),
        ("level", {"members": []}, "'members' of a 'level' record"),
        ("level", {"colour": 1}, "'colour', unknown"),
        ("window_shape", {"padding": [10**6, 10**6]}, "the limit is"),
        ("input_layout", {"shapes": [[1, 10**6, 10**6]]}, "the limit is"),
        ("window_shape", {"size": [2, 3]}, "damaged"),
        ("wiring", {"look_cycle": [[7]]}, "damaged"),
    ],
)
def test_a_wrong_field_is_refused(kind, change, words, path, nodes, rewrite):
    content, found = nodes(type="record", kind=kind)
    found[0]["fields"].update(change)
    rewrite("content.json", content)
    refused(path, words)


@pytest.mark.parametrize(("bits", "words"), [(FEATURE_MASK, "a feature"), (1 << JUMP_SHIFT + 20, "a child")])
def test_an_index_out_of_range_is_refused(bits, words, path, entries, nodes, rewrite):
    name = f"data/{nodes(kind='trees')[1][-1]['fields']['nodes']['entry']}"
    rewrite(name, (np.frombuffer(entries()[name], np.int64) | bits).tobytes())
    refused(path, f"{words} is out of range")


def test_a_named_function_is_not_imported(path, nodes, rewrite, tmp_path, monkeypatch):
    (tmp_path / "marker.py").write_text("open('imported', 'w').close()\ndef f(): pass\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    content, (door,) = nodes(kind="GCForest")
    door["extras"] = {"note": {"type": "name", "name": "marker.f"}}
    rewrite("content.json", content)
    refused(path, r"trusted=\['marker.f'\]")
    assert not (tmp_path / "imported").exists()
    assert gcforest.load(path, ["marker.f"]).note.__name__ == "f"
    assert (tmp_path / "imported").exists()


def test_data_cannot_hide_a_method(path, nodes, rewrite):
    content, (door,) = nodes(kind="GCForest")
    door["extras"] = {"predict": 1}
    rewrite("content.json", content)
    refused(path, "hides its method predict")
