from gcforest.utils.cache_utils import name2path


def test_a_name_becomes_one_path_component():
    assert name2path("win/7x7/rf") == "win-7x7-rf"
