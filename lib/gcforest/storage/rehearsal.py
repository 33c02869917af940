"""Passing one blank sample through a loaded model, to show that its parts fit together."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline

from gcforest.base_forest import BaseDeepForest
from gcforest.cascade.cascade_classifier import CascadeClassifier
from gcforest.fgnet import FGNet
from gcforest.flat import gcForest
from gcforest.gcforest import GCForest
from gcforest.scanning.scanner import MultiGrainedScanner
from gcforest.utils.inputs import InputLayout
from gcforest.utils.limits import check_sample_size
from gcforest.weighted import WeightedNet


def rehearse(model: Any, has_foreign_members: bool) -> None:
    try:
        with np.errstate(all="ignore"):
            _predict(model)
    except ValueError:
        if not has_foreign_members:  # some rightly refuse a row of zeros
            raise


def _predict(model: Any) -> None:
    """What is not fitted is passed over."""
    match model:
        case Pipeline():
            for _, step in model.steps:
                _predict(step)
        case GCForest() if model.__sklearn_is_fitted__():
            _pass_groups(model, model.input_layout(), model.ca is not None)
        case CascadeClassifier() if model.cascade.levels:
            _pass_groups(model, model.layout, True)
        case FGNet() | WeightedNet():
            _pass_groups(model, model.layout, False)
        case gcForest():
            for size, grain in getattr(model, "grains_", {}).items():
                model.window_slicing_pred_prob(_blank(grain.layout.shapes[0]), size, grain.image_shape)
            if model.n_layer:
                _check_vectors(model.cascade_forest(_blank(model.cascade_layout_.shapes[0]))[0], model)
        case MultiGrainedScanner() if model.__sklearn_is_fitted__():
            model.transform(_named(model, _blank(model.sample_shape_)))
        case BaseDeepForest() if model.__sklearn_is_fitted__():
            _pass_input(model)


def _pass_groups(model: Any, layout: InputLayout | None, classifies: bool) -> None:
    if layout is not None:
        groups = [_blank(shape) for shape in layout.shapes]
        if classifies:
            _check_vectors(model.predict_proba(groups), model)
        else:
            model.transform(groups)


def _pass_input(model: Any) -> None:
    sample = _named(model, _blank_input(model))
    if hasattr(model, "predict_proba"):
        _check_vectors(model.predict_proba(sample), model)
    else:
        model.predict(sample)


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
    names = getattr(
        model, "feature_names_in_", getattr(getattr(model, "scanner_", None), "feature_names_in_", None)
    )
    return sample if names is None else pd.DataFrame(sample, columns=names)


def _check_vectors(vectors: np.ndarray, model: Any) -> None:
    if vectors.shape != (1, len(model.classes_)):
        raise ValueError(
            f"it has {len(model.classes_)} classes, but gives vectors of shape {vectors.shape[1:]}"
        )
    if not np.isfinite(vectors).all():
        raise ValueError("it gives probabilities that are not finite")
