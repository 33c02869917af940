import pickle

import pytest

from gcforest.utils.files import OnDisk, fetch, store, write_atomically


def test_an_interrupted_write_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"earlier")
    with pytest.raises(KeyboardInterrupt), write_atomically(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_fetch_needs_the_same_recipe_and_content(tmp_path):
    path = tmp_path / "file"
    assert fetch(path, "a", pickle.load) is None
    store(path, "a", lambda file: pickle.dump(1, file))
    assert fetch(path, "a", pickle.load) == 1
    assert fetch(path, "b", pickle.load) is None
    path.write_bytes(pickle.dumps(2))
    assert fetch(path, "a", pickle.load) is None


def test_a_value_on_disk_cleans_up_and_pickles_whole(tmp_path):
    waiting = OnDisk([1, 2], tmp_path)
    stored = pickle.dumps(waiting)
    assert any(tmp_path.iterdir())
    del waiting
    assert not any(tmp_path.iterdir())
    assert pickle.loads(stored) == [1, 2]


def test_a_replaced_file_keeps_its_links_and_permissions(tmp_path):
    path, link = tmp_path / "file", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    with write_atomically(link) as file:
        file.write(b"new")
    assert link.is_symlink() and path.read_bytes() == b"new" and path.stat().st_mode & 0o777 == 0o600


def test_only_a_file_is_replaced(tmp_path):
    with pytest.raises(ValueError, match="is a folder or a device"), write_atomically(tmp_path):
        pass
