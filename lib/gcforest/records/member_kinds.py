"""The format's table, first part: members and their models. `storage.model_kinds` continues it."""

from typing import Any

from sklearn.pipeline import Pipeline

from gcforest.estimators import sklearn_estimators as wrappers
from gcforest.estimators.base_estimator import BaseClassifierWrapper
from gcforest.estimators.foreign_model import ForeignModel
from gcforest.estimators.kfold_wrapper import KFoldWrapper
from gcforest.estimators.logistic import OneVsRestLogistic
from gcforest.estimators.member import Member
from gcforest.estimators.member_types import Wrapping
from gcforest.estimators.native_forest import NativeForest
from gcforest.estimators.wide_ridge import WideRidgeClassifier, WideRidgeRegressor
from gcforest.records.codec import Unsaved
from gcforest.records.foreign_checks import require
from gcforest.records.kinds import Array, Field, Kind, Many, Whole, fitted
from gcforest.tables.ridge import WaveRidgeClassifier, WaveRidgeRegressor
from gcforest.trees.binning import Binning
from gcforest.trees.model import Trees, check_trees

SIZE, COUNT = Whole(1, 1 << 31), Whole(0, 1 << 31)
INDICES, REALS, MATRIX = Array("iu"), Array("f"), Array("f", [2])
LABELS = Array("biufcmMOSUT")
# The fields that have a value for each training row. Only checkpoints keep them.
BY_TRAINING_ROW = {"held_out"}

_N_OUTPUTS = Whole(1, 1 << 20)


def _check_binning(binning: Binning) -> None:
    # The kernel that encodes checks each span as it uses it.
    sources = binning.source
    require(len(binning.nan_codes) == binning.width >= binning.n_columns, "the bins do not match the columns")
    require(((sources >= 0) & (sources < binning.n_columns)).all(), "a binned column is out of range")


def _check_forest(forest: NativeForest) -> None:
    require(len(forest.seeds) == len(forest.trees), "a forest miscounts its trees")


def _check_columns(model: ForeignModel) -> None:
    columns = model.columns
    require(
        columns is None or 0 <= columns.min() <= columns.max() < model.n_outputs, "a class is out of range"
    )


def _check_member(member: Member) -> None:
    models = member.models if member._models else []
    widths = {
        model.trees.n_outputs if isinstance(model, NativeForest) else model.n_outputs for model in models
    }
    require(len(widths) < 2, "its folds differ in their outputs")


MEMBER = {
    "name": str,
    "n_folds": SIZE,
    "type": Field(Any, "est_class"),
    "arguments": Field(dict[str, Any], "est_args"),
    "random_state": Any,
    "engine": str,
    "seed": int,
    "models": Field(Many(NativeForest | ForeignModel), "_models"),
}
_WRAPPER = {
    "name": str,
    "class": Field(Any, "est_class"),
    "arguments": Field(dict[str, Any], "est_args"),
    "model": Field(Any, "est"),
}
_LINEAR = {
    "classes": fitted(INDICES, "classes_"),
    "coefficients": fitted(MATRIX, "coef_"),
    "intercepts": fitted(REALS, "intercept_"),
}
_RIDGE = _LINEAR | {
    "low": fitted(REALS, "low_"),
    "high": fitted(REALS, "high_"),
    "mean": fitted(REALS, "mean_"),
    "scale": fitted(REALS, "scale_"),
    "penalty": fitted(float, "penalty_"),
    "sharpness": fitted(float, "sharpness_"),
    "held_out": fitted(MATRIX, "held_out_"),
}
_WAVES = _RIDGE | {"waves": fitted(MATRIX, "waves_"), "importances": fitted(REALS, "feature_importances_")}

MEMBER_KINDS = [
    Kind(
        "binning",
        Binning,
        {
            "n_columns": SIZE,
            "max_bins": Whole(3, 1 << 16),
            "source": INDICES,
            "edges": REALS,
            "spans": Array("i", [2]),
            "nan_codes": INDICES,
        },
        finish=_check_binning,
        shared=True,
    ),
    Kind(
        "trees",
        Trees,
        {
            "n_outputs": _N_OUTPUTS,
            "nodes": INDICES,
            "roots": INDICES,
            "leaves": REALS,
            "bag_draws": INDICES,
            "importances": REALS,
        },
        finish=lambda trees: check_trees(trees, len(trees.importances)),
    ),
    Kind(
        "forest",
        NativeForest,
        {
            "trees": Trees,
            "binnings": Many(Binning, 1),
            "block_widths": Many(SIZE),
            "seeds": INDICES,
            "importances": Field(REALS, "feature_importances_"),
        },
        finish=_check_forest,
    ),
    Kind(
        "foreign_model",
        ForeignModel,
        {"wrapper": Any, "columns": INDICES | None, "n_outputs": _N_OUTPUTS},
        finish=_check_columns,
    ),
    Kind("member", Member, MEMBER, finish=_check_member),
    Kind(
        "config_member",
        KFoldWrapper,
        MEMBER | {"n_features": Field(COUNT, "_n_features")},
        finish=_check_member,
    ),
    Kind("wrapping", Wrapping, {"class": Field(Any, "est_class")}),
    Kind("wrapper", BaseClassifierWrapper, _WRAPPER),
    Kind("sklearn_wrapper", wrappers.SKlearnBaseClassifier, _WRAPPER),
    Kind("random_forest_wrapper", wrappers.GCRandomForestClassifier, _WRAPPER),
    Kind("extra_trees_wrapper", wrappers.GCExtraTreesClassifier, _WRAPPER),
    Kind("completely_random_wrapper", wrappers.GCCompletelyRandomForestClassifier, _WRAPPER),
    Kind("logistic_wrapper", wrappers.GCLR, _WRAPPER | {"one_vs_rest": bool}),
    Kind("sgd_wrapper", wrappers.GCSGDClassifier, _WRAPPER),
    Kind(
        "svc_wrapper",
        wrappers.GCSVC,
        _WRAPPER | {"calibrated": bool, "calibration_folds": Field(COUNT, "_calibration_folds")},
    ),
    Kind("ridge_wrapper", wrappers.GCWideRidge, _WRAPPER),
    Kind("xgboost_wrapper", wrappers.GCXGBClassifier, _WRAPPER),
    Kind("lightgbm_wrapper", wrappers.GCLGBMClassifier, _WRAPPER),
    Kind("one_vs_rest_logistic", OneVsRestLogistic, _LINEAR),
    Kind("ridge_classifier", WideRidgeClassifier, _RIDGE),
    Kind("ridge_regressor", WideRidgeRegressor, _RIDGE),
    Kind("wave_ridge_classifier", WaveRidgeClassifier, _WAVES),
    Kind("wave_ridge_regressor", WaveRidgeRegressor, _WAVES),
    # A pipeline is only its steps, and each of them may need another treatment.
    Kind("pipeline", Pipeline, {}),
    Kind("unsaved", Unsaved, {"description": str}),
]
