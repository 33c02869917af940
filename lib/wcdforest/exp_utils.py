"""WCDForest's path to `gcforest.exp_utils`."""

from gcforest.exp_utils import (
    append_origin,
    concat_datas,
    data_norm,
    load_model_config,
    prec_ets,
    prec_log,
    prec_rf,
    prec_xgb,
)

__all__ = [
    "append_origin",
    "concat_datas",
    "data_norm",
    "load_model_config",
    "prec_ets",
    "prec_log",
    "prec_rf",
    "prec_xgb",
]
