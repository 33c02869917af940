"""Passing one blank sample through a loaded model, to show that its parts fit together."""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from gcforest.deep_forest import BaseDeepForest
from gcforest.flat import gcForest
from gcforest.gcforest import GCForest
from gcforest.scanning.scanner import MultiGrainedScanner
from gcforest.utils.limits import check_sample_size


def rehearse(model: Any, has_foreign_members: bool) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            _predict(model)
    except ValueError:
        if not has_foreign_members:  # some rightly refuse a row of zeros
            raise


def _predict(model: Any) -> None:
    if isinstance(model, GCForest):
        _pass_through_parts(model)
    elif isinstance(model, gcForest):
        for size, grain in getattr(model, "grains_", {}).items():
            model.window_slicing_pred_prob(_blank(grain.layout.shapes[0]), size, grain.image_shape)
        if model.n_layer:
            _check_width(model.cascade_forest(_blank(model.cascade_layout_.shapes[0]))[0], model.classes_)
    elif isinstance(model, MultiGrainedScanner) and model.__sklearn_is_fitted__():
        model.transform(_named(model, _blank(model.sample_shape_)))
    elif isinstance(model, BaseDeepForest) and model.__sklearn_is_fitted__():
        sample = _named(model, _blank_input(model))
        if hasattr(model, "predict_proba"):
            _check_width(model.predict_proba(sample), model.classes_)  # type: ignore[attr-defined]
        else:
            model.predict(sample)  # type: ignore[attr-defined]


def _pass_through_parts(model: GCForest) -> None:
    if not model.__sklearn_is_fitted__():
        return
    first: Any = model if hasattr(model, "layout") else model.fg or model.ca
    sample = [_blank(shape) for shape in first.layout.shapes]
    if model.ca is None:
        model.transform(sample)
    else:
        _check_width(model.predict_proba(sample), model.classes_)


def _blank_input(model: Any) -> Any:
    if not hasattr(model, "layout_"):
        return _blank(model.scanner_.sample_shape_)
    if model.layout_.sparse_columns is not None:
        return sparse.csr_array((1, model.layout_.n_columns))
    row = _blank((model.layout_.n_columns,))
    row[0, [i for i, column in enumerate(model.layout_.columns or ()) if column.kind == "date"]] = np.nan
    return row


def _blank(shape: Sequence[int]) -> np.ndarray:
    check_sample_size(math.prod(shape), "the input")
    return np.zeros((1, *shape), np.float32)


def _named(model: Any, sample: np.ndarray) -> Any:
    return (
        pd.DataFrame(sample, columns=model.feature_names_in_)
        if hasattr(model, "feature_names_in_")
        else sample
    )


def _check_width(vectors: np.ndarray, classes: np.ndarray) -> None:
    if vectors.shape != (1, len(classes)):
        raise ValueError(f"it has {len(classes)} classes, but gives vectors of shape {vectors.shape[1:]}")
