"""The format's table, continued from `records.member_kinds`: cascades, nets and the front doors."""

import math
from pathlib import PurePath
from typing import Any

from sklearn.pipeline import Pipeline

from gcforest import layers
from gcforest.cascade.blending import Blend
from gcforest.cascade.cascade_classifier import CascadeClassifier
from gcforest.cascade.flow import Level, Wiring
from gcforest.cascade.loop import Cascade
from gcforest.config import GCTrainConfig, TableNetSettings
from gcforest.data_cache import DataCache
from gcforest.deep_forest import DeepForestClassifier, DeepForestRegressor
from gcforest.estimators.member import Member
from gcforest.fgnet import FGNet, FGTrainConfig
from gcforest.flat import FlatForest, Grain, gcForest
from gcforest.gcforest import GCForest
from gcforest.layers.base_layer import BaseLayer
from gcforest.layers.ferns import Ferns
from gcforest.layers.scan_weights import ScanWeights
from gcforest.layers.table_scanner import TableScanner
from gcforest.records.kinds import Array, Field, Kind, Many, Whole, fitted
from gcforest.records.member_kinds import COUNT, INDICES, LABELS, MATRIX, MEMBER, MEMBER_KINDS, REALS, SIZE
from gcforest.scanning.scanner import MultiGrainedScanner
from gcforest.tables.columns import Column
from gcforest.tables.layout import TableLayout
from gcforest.utils.inputs import InputLayout
from gcforest.utils.limits import MAX_THREADS, check_sample_size
from gcforest.utils.schema import parse
from gcforest.utils.window_shape import WindowShape
from gcforest.weighted import WCDForest, WeightedCascadeClassifier, WeightedNet
from gcforest.weighted_classifier import WCDForestClassifier

MODELS = (
    *(
        GCForest,
        gcForest,
        DeepForestClassifier,
        DeepForestRegressor,
        WCDForestClassifier,
        MultiGrainedScanner,
    ),
    *(FGNet, CascadeClassifier, WeightedNet, Pipeline),
)

_PAIR, _SHAPE, _NAMES, _NUMBERS = Many(SIZE, 2, 2), Many(SIZE), Many(str), Many(float)
_MEMBERS, _FOLDER, _CONFIG = Many(Member, 1), str | PurePath | None, dict[Any, Any]
_THREADS = Whole(-MAX_THREADS, MAX_THREADS) | None
_SETTINGS = Field(_CONFIG, stored_as=dict)
_RUNNING = {"engine": str | None, "n_jobs": _THREADS}


def _restore_settings(part: Any) -> None:
    section = TableNetSettings if isinstance(part, WeightedNet) else part.settings_class
    part.settings = parse(section, part.settings, "settings")


def _restore_net(net: FGNet) -> None:
    net.name2layer = {layer.name: layer for layer in net.layers}
    if net.layout is not None:
        check_sample_size(math.prod(net.layout.shapes[0]), "the input")
        net.output_shapes(net.layout.shapes[0])


def _restore_cache(cache: DataCache) -> None:
    vars(cache).update(vars(DataCache({})) | vars(cache))


def _layer(name: str, cls: type, fields: dict[str, Any] | None = None) -> Kind:
    common = _RUNNING | {
        "name": str,
        "path": str,
        "settings": _SETTINGS,
        "config": Field(_CONFIG, "layer_config"),
        "cache": Field(DataCache, "data_cache"),
        "bottoms": Field(_NAMES, "bottom_names"),
        "tops": Field(_NAMES, "top_names"),
    }
    return Kind(name, cls, common | (fields or {}), finish=_restore_settings)


_TRAIN = {
    "random_state": Any,
    "keep_model_in_mem": Any,
    "model_cache_dir": _FOLDER,
    "checkpoint_dir": _FOLDER,
    "phases": _NAMES,
    "cache": Field(DataCache, "data_cache"),
}
_CONFIG_CASCADE = _RUNNING | {
    "config": Field(_CONFIG, "ca_config"),
    "estimators": Field(Many(_CONFIG), "est_configs"),
    "cascade": Cascade,
    "layout": fitted(InputLayout, "layout"),
    "classes": fitted(LABELS, "classes_"),
    # The config's keys. Scripts may set them to anything, and fitting checks them.
    **dict.fromkeys(["n_classes", "early_stopping_rounds", "max_layers", "look_indexs_cycle"], Any),
    **dict.fromkeys(["random_state", "scoring", "weighting", "enhancement"], Any),
    **dict.fromkeys(["data_save_dir", "data_save_rounds"], Any),
}
_CONFIG_DOOR = {
    "engine": str | None,
    "config": Field(_CONFIG, "_config"),
    "config_engine": Field(str | None, "_config_engine"),
    "n_jobs": Field(_THREADS, "_n_jobs"),
    "train": Field(GCTrainConfig, "train_config"),
    "net": Field(FGNet | WeightedNet | None, "fg"),
    "cascade": Field(CascadeClassifier | None, "ca"),
}
_ESTIMATOR = {
    "n_features": fitted(SIZE, "n_features_in_"),
    "feature_names": fitted(Array("O"), "feature_names_in_"),
    "classes": fitted(LABELS | None, "classes_"),
}
_DEEP_FOREST = _ESTIMATOR | {
    "layout": fitted(TableLayout, "layout_"),
    "scanner": fitted(MultiGrainedScanner | TableScanner | None, "scanner_"),
    "cascade": fitted(Cascade, "cascade_"),
}

KINDS = [
    *MEMBER_KINDS,
    Kind("input_layout", InputLayout, {"shapes": Many(_SHAPE, 1), "columns": Many(_NAMES | None, 1)}),
    Kind("column", Column, {"kind": str, "categories": _NAMES, "features": MATRIX, "content": str}),
    Kind(
        "table_layout",
        TableLayout,
        {
            "n_columns": SIZE,
            "labels": _NAMES | None,
            "columns": Many(Column) | None,
            "sparse_columns": INDICES | None,
        },
    ),
    Kind("wiring", Wiring, {"look_cycle": Many(Many(COUNT, 1)) | None, "enhancement": bool}),
    Kind("blend", Blend, {"shares": _NUMBERS, "powers": _NUMBERS}),
    Kind(
        "level",
        Level,
        {
            "members": _MEMBERS,
            "weights": _NUMBERS | None,
            "accuracy": float,
            "blend": Blend | None,
            "exit_confidence": float | None,
        },
    ),
    Kind(
        "cascade",
        Cascade,
        {
            "levels": Many(Level),
            "history": Many(dict[str, Any]),
            "wiring": Wiring,
            "regression": bool,
            "width": COUNT,
        },
    ),
    Kind("config_cascade", CascadeClassifier, _CONFIG_CASCADE),
    Kind("weighted_cascade", WeightedCascadeClassifier, _CONFIG_CASCADE),
    Kind(
        "window_shape",
        WindowShape,
        {
            "size": _PAIR,
            "stride": _PAIR,
            "dilation": _PAIR,
            "padding": Many(COUNT, 2, 2),
            "circular": bool,
            "down_first": bool,
        },
    ),
    Kind("scan_weights", ScanWeights, {"forests": Many(_NUMBERS), "windows": _NUMBERS}),
    Kind(
        "ferns",
        Ferns,
        {
            "scales": _SHAPE,
            "centre": REALS,
            "spread": REALS,
            "channels": Array("i", [3]),
            "weights": Array("f", [4]),
            "thresholds": Array("f", [3]),
        },
    ),
    _layer(
        "window_layer",
        layers.FGWinLayer,
        {"window_shape": WindowShape, "members": Field(Many(Member), "estimator1d")},
    ),
    _layer("pool_layer", layers.FGPoolLayer),
    _layer("concat_layer", layers.FGConcatLayer),
    _layer("gradient_layer", layers.FGGradientLayer),
    _layer("slope_layer", layers.FGSlopeLayer),
    _layer("fern_layer", layers.FGFernLayer, {"ferns": Many(Ferns)}),
    _layer("weight_layer", layers.FGWeightLayer, {"weights": ScanWeights | None}),
    Kind(
        "data_cache",
        DataCache,
        {"config": _CONFIG, "cache_dir": _FOLDER},
        derived=["datas", "_phases_begun"],
        finish=_restore_cache,
        shared=True,
    ),
    Kind("train_config", GCTrainConfig, _TRAIN),
    Kind("net_train_config", FGTrainConfig, _TRAIN),
    Kind(
        "net",
        FGNet,
        _RUNNING
        | {
            "cache": Field(DataCache, "data_cache"),
            "inputs": _NAMES,
            "outputs": _NAMES,
            "layers": Many(BaseLayer),
            "layout": InputLayout | None,
        },
        derived=["name2layer"],
        finish=_restore_net,
    ),
    Kind(
        "table_scanner",
        TableScanner,
        {
            "windows": _SHAPE,
            "stages": Many(_MEMBERS),
            "circular": bool,
            "weighting": bool,
            "weights": ScanWeights | None,
        },
    ),
    Kind(
        "weighted_net",
        WeightedNet,
        _RUNNING
        | {"settings": _SETTINGS, "layout": InputLayout | None, "scanner": fitted(TableScanner, "scanner")},
        finish=_restore_settings,
    ),
    Kind("flat_member", FlatForest, MEMBER | {"generator_state": Any}),
    Kind(
        "flat_grain",
        Grain,
        {"layout": InputLayout, "image_shape": _PAIR, "window_shape": WindowShape, "members": _MEMBERS},
    ),
    Kind("GCForest", GCForest, _CONFIG_DOOR),
    Kind("WCDForest", WCDForest, _CONFIG_DOOR | {"layout": InputLayout | None}),
    Kind(
        "gcForest",
        gcForest,
        _ESTIMATOR
        | {
            "grains": fitted(dict[int, Grain], "grains_"),
            "cascade": fitted(Cascade, "cascade_"),
            "cascade_layout": fitted(InputLayout, "cascade_layout_"),
        },
    ),
    Kind(
        "MultiGrainedScanner",
        MultiGrainedScanner,
        _ESTIMATOR
        | {
            "kind": fitted(str, "kind_"),
            "prior": fitted(REALS, "prior_"),
            "sample_shape": fitted(_SHAPE, "sample_shape_"),
            "config": fitted(_CONFIG, "config_"),
            "net": fitted(FGNet, "net_"),
            "n_features_out": fitted(SIZE, "n_features_out_"),
        },
    ),
    Kind("DeepForestClassifier", DeepForestClassifier, _DEEP_FOREST),
    Kind(
        "DeepForestRegressor", DeepForestRegressor, _DEEP_FOREST | {"n_outputs": fitted(SIZE, "n_outputs_")}
    ),
    Kind("WCDForestClassifier", WCDForestClassifier, _DEEP_FOREST | {"windows": fitted(_SHAPE, "windows_")}),
]
