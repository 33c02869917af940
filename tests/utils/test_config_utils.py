import pytest

from gcforest.utils.config_utils import get_config_value, load_json


def test_comments_a_byte_order_mark_and_windows_line_ends(tmp_path):
    path = tmp_path / "model.json"
    path.write_bytes('\ufeff// title\r\n{"dir": "a//é", // why\r\n "n": [1, 2,]}'.encode())
    assert load_json(path) == {"dir": "a//é", "n": [1, 2]}


def test_an_error_has_the_true_line_and_column(tmp_path):
    path = tmp_path / "model.json"
    path.write_text('// one\n// two\n{"a": 1\n  "b": 2}')
    with pytest.raises(ValueError, match="model.json.*line 4.*column 3"):
        load_json(path)


def test_a_repeated_key_is_an_error(tmp_path):
    path = tmp_path / "model.json"
    path.write_text('{"max_layers": 1, "max_layers": 2}')
    with pytest.raises(ValueError, match="max_layers"):
        load_json(path)


def test_get_config_value():
    assert get_config_value({"a": 1}, "a", 5, int) == 1
    assert get_config_value({}, "a", 5, int) == 5
    assert get_config_value({"a": None}, "a", 5, int) is None
    with pytest.raises(ValueError, match="net.a is required"):
        get_config_value({}, "a", 5, int, required=True, config_name="net")
    with pytest.raises(ValueError, match="'x'"):
        get_config_value({"a": "x"}, "a", 5, int)
