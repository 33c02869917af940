import logging

import numpy as np
import pytest

from gcforest import exp_utils


def test_load_model_config_logs_what_it_read(tmp_path, caplog):
    path = tmp_path / "model.json"
    path.write_text('// a comment\n{"cascade": {"n_classes": 3}}')
    with caplog.at_level(logging.INFO, "gcforest"):
        assert exp_utils.load_model_config(path) == {"cascade": {"n_classes": 3}}
    assert '"n_classes": 3' in caplog.text


def test_arrays_are_flattened_and_joined():
    images, column = np.arange(8).reshape(2, 2, 2), np.array([[8], [9]])
    groups = [images, column]
    assert exp_utils.concat_datas(groups).tolist() == [[0, 1, 2, 3, 8], [4, 5, 6, 7, 9]]
    assert exp_utils.append_origin(column, images).tolist() == [[8, 0, 1, 2, 3], [9, 4, 5, 6, 7]]
    assert groups[0] is images and exp_utils.concat_datas(images) is images


def test_data_norm_works_in_place_and_survives_constant_columns():
    train, test = np.array([[0.0, 5], [4, 5]]), np.array([[6.0, 7]])
    mean, std = exp_utils.data_norm(train, test)
    assert (mean.tolist(), std.tolist()) == ([2, 5], [2, 1])
    assert (train.tolist(), test.tolist()) == ([[-1, 0], [1, 0]], [[2, 2]])


def test_data_norm_changes_nothing_when_it_refuses():
    train = np.array([[0.0], [4.0]])
    with pytest.raises(ValueError, match="X_test.*floats"):
        exp_utils.data_norm(train, np.array([[1]]))
    assert train.tolist() == [[0], [4]]


@pytest.mark.parametrize(
    ("baseline", "settings"),
    [
        (exp_utils.prec_ets, [5]),
        (exp_utils.prec_rf, [5]),
        (exp_utils.prec_xgb, [5, 2]),
        (exp_utils.prec_log, []),
    ],
)
def test_baselines_predict_the_users_labels(baseline, settings, caplog):
    codes = np.arange(60) % 3
    X, y = np.eye(3)[codes].reshape(60, 1, 3, 1), np.array([3, 10, 25])[codes]
    with caplog.at_level(logging.INFO, "gcforest"):
        model, predicted = baseline(*settings, X, y, X[:9], y[:9])
    assert predicted.tolist() == y[:9].tolist()
    assert model.predict_proba(np.eye(3)).shape == (3, 3)
    assert "100.00%" in caplog.text
