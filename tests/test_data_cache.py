import numpy as np
import pytest
from numpy.testing import assert_array_equal

from gcforest.data_cache import DataCache, data_disk_path


def test_arrays_are_held_by_phase():
    cache = DataCache({})
    cache.updates("train", ["a", "b"], [np.zeros(2), np.ones(2)])
    assert_array_equal(cache.gets("train", ["b", "a"]), [[1, 1], [0, 0]])
    assert cache.get("test", "a", ignore_no_exist=True) is None
    cache.reset("train", np.ones(1), np.ones(1))
    with pytest.raises(ValueError, match="'a'"):
        cache.get("train", "a")


def test_another_cache_reads_the_files_until_it_has_data_of_its_own(tmp_path):
    config = {"cache_dir": tmp_path, "cache_in_disk": {"default": 1}, "keep_in_mem": {"default": 0}}
    writer, reader = DataCache(config), DataCache(config)
    writer.reset("train", np.ones(1), np.ones(1))
    writer.update("train", "win/a", np.arange(3))
    assert [str(path) for path in tmp_path.glob("train/*.npy")] == [
        data_disk_path(tmp_path, "train", "win/a")
    ]
    assert not isinstance(writer.datas["train"]["win/a"], np.ndarray)
    assert_array_equal(writer.get("train", "win/a"), [0, 1, 2])
    assert_array_equal(reader.get("train", "win/a"), [0, 1, 2])
    reader.reset("train", np.zeros(1), np.zeros(1))
    assert reader.get("train", "win/a", ignore_no_exist=True) is None
