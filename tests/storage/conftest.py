import json
import zipfile

import pytest
from damage import zipped

import gcforest


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.gcforest"


@pytest.fixture
def reloaded(path):
    def save_and_load(model, trusted=()):
        gcforest.save(model, path)
        return gcforest.load(path, trusted)

    return save_and_load


@pytest.fixture
def entries(path):
    def read():
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    return read


@pytest.fixture
def nodes(entries):
    """A function that gives the saved content, and those of its JSON objects that have these values."""

    def find(**wanted):
        found = []
        content = json.loads(entries()["content.json"], object_hook=lambda node: found.append(node) or node)
        return content, [node for node in found if all(node.get(key) == wanted[key] for key in wanted)]

    return find


@pytest.fixture
def rewrite(path, entries):
    """Replaces an entry, with a right checksum."""

    def replace(name, value):
        data = value if isinstance(value, bytes) else json.dumps(value).encode()
        path.write_bytes(zipped(entries() | {name: data}))

    return replace
