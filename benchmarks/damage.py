"""Seeded damage to model files and configs, and what must come of it: a ValueError or a valid result.

A trial returns its outcome in a word or two. Any other exception is a failure.
"""

import copy
import io
import json
import random
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from sample_models import cascade, entry, net, outputs, samples, weighted

import gcforest

_ODD_NUMBERS = [0, -1, 1, 2, 7, 300, 2**31 - 1, 2**31, 10**12, 2**63, -(2**40), 0.5, 1e308]
_ODD_VALUES = [*_ODD_NUMBERS, None, True, "", "abc", "X", "3", [], [0], [[]], ["y"], {}, {"a": 1}]


def damaged_bytes(data: bytes, chance: random.Random) -> bytes:
    at, length = chance.randrange(len(data)), chance.choice([1, 1, 4, 64])
    flipped = bytes([data[at] ^ 1 << chance.randrange(8)])
    return chance.choice(
        [
            data[:at] + flipped + data[at + 1 :],
            data[:at] + chance.randbytes(length) + data[at + length :],
            data[:at] + bytes(length) + data[at + length :],
            data[:at] + chance.randbytes(length) + data[at:],
            data[:at] + data[at + length :],
            data[:at],
        ]
    )


def damaged_json(document: Any, chance: random.Random) -> Any:
    """A copy with one value replaced, removed, repeated, renamed or taken from elsewhere."""
    document, places = json.loads(json.dumps(document)), []
    pending = [document]
    for node in pending:
        for key in node if isinstance(node, dict) else range(len(node)):
            places.append((node, key))
            if isinstance(node[key], dict | list):
                pending.append(node[key])
    if not places:
        return chance.choice(_ODD_VALUES)
    (node, key), (other, other_key), how = chance.choice(places), chance.choice(places), chance.random()
    if how < 0.15:
        del node[key]
    elif how < 0.25 and isinstance(node, list):
        node.append(node[key])
    elif how < 0.25:
        node[key[:-1] + "z"] = node.pop(key)
    elif how < 0.4:
        node[key] = copy.deepcopy(other[other_key])
    else:
        is_number = isinstance(node[key], int | float) and how < 0.8
        node[key] = chance.choice(_ODD_NUMBERS if is_number else _ODD_VALUES)
    return document


def with_damaged_entry(data: bytes, chance: random.Random) -> bytes:
    """A zip file with right checksums, and one wrong entry, as a faulty writer would leave it."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    is_json = chance.random() < 0.5
    names = [name for name in entries if entries[name] and name.endswith(".json") == is_json] or [*entries]
    name = chance.choices(names, [len(entries[name]) ** 0.5 for name in names])[0]
    return zipped(entries | {name: _damaged_entry(entries[name], chance)})


def _damaged_entry(data: bytes, chance: random.Random) -> bytes:
    if data.startswith(b"PK\3\4"):
        return with_damaged_entry(data, chance)
    if data.startswith((b'{"', b"{\n ")):
        return json.dumps(damaged_json(json.loads(data), chance)).encode()
    if data.startswith(b"tree\n"):  # LightGBM's text
        number = chance.choice(list(re.finditer(rb"(?<=[= ])-?\d+\b", data.partition(b"end of trees")[0])))
        return data[: number.start()] + str(chance.choice(_ODD_NUMBERS)).encode() + data[number.end() :]
    if chance.random() < 0.2:
        return damaged_bytes(data, chance)
    at = chance.randrange(len(data))
    return data[:at] + chance.randbytes(1) + data[at + 1 :]


def zipped(entries: dict[str, bytes], compression: int = zipfile.ZIP_STORED) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def try_model_file(sound: bytes, X: Any, expected: np.ndarray, seed: int, path: Path) -> str:
    """One file in four has damage that checksums can catch: it must be refused, or change nothing."""
    chance, keeps_checksums = random.Random(seed), seed % 4 > 0
    path.write_bytes((with_damaged_entry if keeps_checksums else damaged_bytes)(sound, chance))
    try:
        model = gcforest.load(path)
    except ValueError:
        return "refused by load"
    if not keeps_checksums:
        np.testing.assert_array_equal(outputs(model, X), expected)
        return "unchanged"
    try:
        result = outputs(model, X)
    except ValueError:
        return "refused by predict"
    np.testing.assert_equal(len(result), len(expected))
    if np.array_equal(result, expected):
        return "unchanged"
    return "other predictions" if np.isfinite(result).all() else "predictions that are not finite"


def _configs() -> list[tuple[Any, dict[str, Any], tuple[np.ndarray, np.ndarray]]]:
    stop = {"early_stopping_rounds": 1}
    forest = entry(
        n_jobs=1, max_depth=3, max_features="sqrt", min_samples_leaf=1, max_rows=50, class_weight={"0": 2}
    )
    boosting = entry("XGBClassifier", n_estimators=2, max_depth=2, learning_rate=0.3)
    train = {"random_state": 0, "phases": ["train"], "data_cache": {"keep_in_mem": {"default": 1}}}
    plain = {"engine": "native", "n_jobs": 1, "cascade": cascade(forest, look_indexs_cycle=[[0]], **stop)}
    mixed = {"cascade": cascade(boosting, entry("LogisticRegression", C=1), scoring="f1_macro", **stop)}
    layered = {"net": net(), "cascade": cascade(entry(), **stop), "train": train}
    table, images = samples(18, 4), samples(18, 1, 5, 4)
    return [
        *[(gcforest.GCForest, plain, table), (gcforest.GCForest, layered, images)] * 2,
        (gcforest.GCForest, mixed, table),
        (gcforest.WCDForest, weighted() | {"cascade": cascade(entry(), **stop)}, table),
    ]


def try_config(seed: int, path: Path) -> str:
    """One config in five has its text damaged; the others, one value."""
    chance = random.Random(seed)
    door, config, (X, y) = chance.choice(_configs())
    try:
        if seed % 5:
            config = damaged_json(config, chance)
        else:
            path.write_bytes(damaged_bytes(json.dumps(config).encode(), chance))
            config = gcforest.load_json(path)
        model = door(config)
    except ValueError:
        return "refused when read"
    try:
        model.fit(X, y)
    except ValueError:
        return "refused by fit"
    if model.ca is not None:
        proba = model.predict_proba(X)
        np.testing.assert_equal(proba.shape, (len(X), 3))
        np.testing.assert_allclose(proba.sum(axis=1), 1, rtol=1e-4)
    return "trained"
