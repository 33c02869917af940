"""The original's public names, under their old import paths."""

import inspect
from importlib import import_module
from operator import attrgetter

import pytest

DATA = "X_train y_train X_test y_test"
# Each module's old names, with the parameters that scripts may pass by position or by keyword.
OLD_NAMES = {
    "gcforest": {
        "GCForest": "config",
        "GCForest.fit_transform": f"self {DATA} train_config",
        **{f"GCForest.{name}": "self X" for name in ("transform", "predict", "predict_proba")},
        "GCForest.set_data_cache_dir": "self path",
        "GCForest.set_keep_data_in_mem": "self flag",
        "GCForest.set_keep_model_in_mem": "self flag",
    },
    "config": {"GCTrainConfig": "train_config"},
    "fgnet": {
        "FGTrainConfig": "train_config",
        "FGNet": "net_config data_cache",
        "FGNet.fit_transform": f"self {DATA} train_config",
        "FGNet.get_outputs": "self phase",
        "FGNet.transform": "self X_test",
        "FGNet.save_outputs": "self phase save_y save_path",
        "FGNet.score": "self",
    },
    "data_cache": {
        "data_disk_path": "cache_dir phase data_name",
        "DataCache": "config",
        "DataCache.get": "self phase data_name ignore_no_exist",
        "DataCache.gets": "self phase data_names ignore_no_exist",
        "DataCache.update": "self phase data_name data",
        "DataCache.updates": "self phase data_names datas",
        "DataCache.reset": "self phase X y",
        "DataCache.keep_in_mem": "self phase data_name",
        "DataCache.cache_in_disk": "self phase data_name",
    },
    "layers": {
        "get_layer": "layer_config data_cache",
        "get_layer_class": "layer_type",
        "base_layer.BaseLayer": "layer_config data_cache",
        "base_layer.BaseLayer.fit_transform": "self train_config",
        "fg_win_layer.FGWinLayer": "layer_config data_cache",
        "fg_pool_layer.FGPoolLayer": "layer_config data_cache",
        "fg_concat_layer.FGConcatLayer": "layer_config data_cache",
    },
    "cascade.cascade_classifier": {
        "CascadeClassifier": "ca_config",
        "CascadeClassifier.fit_transform": (
            "self X_groups_train y_train X_groups_test y_test stop_by_test train_config"
        ),
        "CascadeClassifier.transform": "self X_groups_test",
        "CascadeClassifier.predict_proba": "self X",
    },
    "estimators": {
        "get_estimator_class": "est_type",
        "get_estimator": "name est_type est_args",
        "get_estimator_kfold": "name n_splits est_type est_args random_state",
    },
    "estimators.kfold_wrapper": {
        "KFoldWrapper": "name n_folds est_class est_args random_state",
        "KFoldWrapper.fit_transform": (
            "self X y y_stratify cache_dir test_sets eval_metrics keep_model_in_mem"
        ),
        "KFoldWrapper.predict_proba": "self X_test",
    },
    "estimators.base_estimator": {
        "BaseClassifierWrapper": "name est_class est_args",
        "BaseClassifierWrapper.fit": "self X y cache_dir",
        "BaseClassifierWrapper.predict_proba": "self X cache_dir batch_size",
    },
    "estimators.sklearn_estimators": {
        "SKlearnBaseClassifier": "name est_class est_args",
        **{f"GC{kind}Classifier": "name kwargs" for kind in ("RandomForest", "ExtraTrees", "SGD", "XGB")},
        "GCLR": "name kwargs",
    },
    "utils.config_utils": {
        "load_json": "path",
        "get_config_value": "config key default_value value_types required config_name",
    },
    "utils.log_utils": {
        "get_logger": "name level",
        "update_default_level": "defalut_level",
        "update_default_logging_dir": "default_logging_dir",
        "strftime": "t",
    },
    "utils.win_utils": {
        "get_windows": "X win_x win_y stride_x stride_y pad_x pad_y",
        "win_vote": "y_win_predict n_classes",
        "win_avg": "y_win_proba",
    },
    "utils.metrics": {
        "accuracy": "y_true y_pred",
        **{f"accuracy_{kind}": "y_true y_proba" for kind in ("pb", "win_vote", "win_avg")},
    },
    "utils.cache_utils": {"name2path": "name"},
    "utils.audio_utils": {"select_feature_func": "feature_name", "get_feature_mfcc": "X sr n_mfcc"},
    "exp_utils": {
        "load_model_config": "model_path log_name",
        "concat_datas": "datas",
        "append_origin": "X X_origin",
        "data_norm": "X_train X_test",
        "prec_ets": f"n_trees {DATA} random_state",
        "prec_rf": f"n_trees {DATA}",
        "prec_xgb": f"n_trees max_depth {DATA} learning_rate",
        "prec_log": DATA,
    },
    "datasets": {
        "get_dataset": "ds_config",
        "get_ds_class": "type_name",
        "ds_base.ds_base": "data_set norm layout_x layout_y conf",
        "ds_base.get_dataset_base": "",
        "ds_base.get_dataset_cache_base": "",
        "ds_pickle.save_dataset": "data_path X y",
        "ds_pickle.load_dataset": "data_path",
    },
}


@pytest.mark.parametrize("module", OLD_NAMES)
def test_old_names_keep_their_parameters(module):
    for name, listed in OLD_NAMES[module].items():
        parameters = inspect.signature(attrgetter(name)(import_module(f"gcforest.{module}"))).parameters
        old = listed.split()
        assert list(parameters)[: len(old)] == old, name
        inspect.Signature(list(parameters.values())).bind(*old)  # newer parameters are optional
