"""What members learn: coded labels or numbers, with the samples' weights."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from gcforest.estimators.folds import shuffled_folds, stratified_folds
from gcforest.utils.inputs import unmasked
from gcforest.utils.limits import MAX_CLASSES


@dataclass(frozen=True)
class Target:
    """`values` is (n,) indices into `classes` or, where `classes` is None, (n, outputs) float64.

    `folds`, when given, fixes each sample's fold for every member, as groups of samples require.
    """

    values: np.ndarray
    classes: np.ndarray | None
    weights: np.ndarray | None = None
    folds: np.ndarray | None = None

    @classmethod
    def from_labels(cls, y: Any, n_samples: int, name: str = "y", allow_one_class: bool = False) -> "Target":
        if isinstance(y, Target):  # a front door has read the labels already
            return y
        labels = _as_labels(y, n_samples, name)
        try:
            classes, codes = np.unique(labels, return_inverse=True)
        except TypeError:
            kinds = sorted({type(label).__name__ for label in labels})
            raise ValueError(
                f"{name} mixes labels of types {', '.join(kinds)}, or has missing ones"
            ) from None
        if len(classes) < 2 and not allow_one_class:
            raise ValueError(f"{name} holds only one class, {classes.tolist()[0]!r}; at least two are needed")
        fractional = classes.dtype.kind == "f" and (classes % 1 != 0).any()
        if fractional and len(classes) > min(n_samples / 2, max(20, n_samples // 10)):
            raise ValueError(
                f"{name} is continuous ({len(classes)} distinct values in {n_samples} rows), not classes; "
                "use gcforest.DeepForestRegressor"
            )
        if len(classes) > MAX_CLASSES:
            raise ValueError(
                f"{name} has {len(classes)} distinct values, too many for classes (the limit is "
                f"{MAX_CLASSES}); for a continuous target use gcforest.DeepForestRegressor"
            )
        return cls(codes, classes)

    def for_labels(self, y: Any, n_samples: int, name: str = "y_test") -> "Target":
        """Other samples' labels, coded as these are; one that training never saw gets -1."""
        distinct, codes = np.unique(_as_labels(y, n_samples, name), return_inverse=True)
        known = self._code_of_label()
        recoded = np.array([known.get(label, -1) for label in distinct.tolist()])
        if (recoded < 0).all():
            raise ValueError(f"{name} shares no label with the training labels {list(known)[:10]}")
        return Target(recoded[codes], self.classes)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def n_outputs(self) -> int:
        return self.values.shape[1] if self.classes is None else len(self.classes)

    @property
    def effective_size(self) -> float:
        """How many samples of equal weight would tell as much."""
        return len(self) if self.weights is None else self.weights.sum() ** 2 / np.square(self.weights).sum()

    def take(self, samples: np.ndarray | slice) -> "Target":
        weights, folds = (None if array is None else array[samples] for array in (self.weights, self.folds))
        return replace(self, values=self.values[samples], weights=weights, folds=folds)

    def vectors(self) -> np.ndarray:
        """What a perfect member would give each sample."""
        if self.classes is None:
            return self.values
        return (self.values[:, None] == np.arange(self.n_outputs)).astype(np.float32)

    def prior(self) -> np.ndarray:
        """The vector to give a sample about which nothing is known."""
        if self.classes is None:
            return np.average(self.values, axis=0, weights=self.weights)
        totals = np.bincount(self.values, self.weights, self.n_outputs)
        return totals / totals.sum()

    def split(self, n_folds: int, seed: int) -> np.ndarray:
        """Each sample's fold."""
        if self.folds is not None:
            return self.folds
        if self.classes is None:
            return shuffled_folds(len(self), n_folds, seed)
        return stratified_folds(self.values, n_folds, seed)

    def class_weighted(
        self, class_weight: Any, samples: np.ndarray | slice = slice(None), keep_sum: bool = False
    ) -> np.ndarray:
        """Each sample's weight times its class's, by a dict or "balanced".

        Balanced classes each weigh 1 within `samples` or, with `keep_sum`, an equal part of what all did.
        """
        weights = np.ones(len(self)) if self.weights is None else self.weights
        if class_weight != "balanced":
            return weights * np.array(list(self.class_weight_by_code(class_weight).values()))[self.values]
        totals = np.bincount(self.values[samples], weights[samples], self.n_outputs)
        own = totals[self.values]
        shares = np.divide(weights, own, out=np.zeros(len(self)), where=own > 0)
        return shares * totals.mean() if keep_sum else shares

    def class_weight_by_code(self, class_weight: Mapping[Any, float]) -> dict[int, float]:
        """Re-key a dict from the user's labels, which JSON may have turned into text, to codes."""
        known = self._code_of_label()
        by_code: dict[int, float] = {}
        strangers: list[Any] = []
        for key, weight in class_weight.items():
            spellings = [key, str(key), _as_number(key)]
            code = next((known[label] for label in spellings if label in known), None)
            if not isinstance(weight, Real) or not 0 <= float(weight) < np.inf:
                raise ValueError(f"class_weight of {key!r} must be a number, 0 or more; got {weight!r}")
            if code is None:
                strangers.append(key)
            else:
                by_code[code] = float(weight)
        # A split may lack a rare class. As in scikit-learn, that passes if every other class is named.
        if strangers and len(by_code) < len(known):
            raise ValueError(
                f"class_weight names {strangers[0]!r}, which is not among the labels {list(known)[:20]}"
            )
        return {code: by_code.get(code, 1.0) for code in known.values()}

    def _code_of_label(self) -> dict[Any, int]:
        labels = [] if self.classes is None else self.classes.tolist()
        return {label: code for code, label in enumerate(labels)}


def label_array(y: Any) -> np.ndarray:
    """`np.asarray`, which alone would turn a NaN or a number in a list of texts into text."""
    labels = np.asarray(unmasked(y))
    if isinstance(y, list | tuple) and labels.dtype.kind == "U":
        cells = np.array(y, object)
        return labels if all(isinstance(cell, str) for cell in cells.flat) else cells
    return labels


def share_right(predicted: np.ndarray, y: Any, sample_weight: Any = None) -> float:
    """Accuracy for any labels that can be fitted. scikit-learn's refuses fractions and objects."""
    labels = _as_labels(y, len(predicted), "y")
    if isinstance(labels[0], str) != isinstance(predicted[0], str):
        given, known = labels[:1].tolist()[0], predicted[:1].tolist()[0]
        raise ValueError(
            f"y holds labels such as {given!r}, but the model was trained on ones such as {known!r}"
        )
    return float(np.average(predicted == labels, weights=sample_weight))


def _as_number(value: Any) -> Any:
    try:
        return float({"true": 1, "false": 0}.get(str(value).lower(), value))
    except (TypeError, ValueError):
        return None


def _as_labels(y: Any, n_samples: int, name: str) -> np.ndarray:
    labels = label_array(y)
    if labels.ndim == 0 or labels.size != len(labels):
        raise ValueError(f"{name} must hold one label for each sample; got shape {labels.shape}")
    if len(labels) != n_samples:
        raise ValueError(f"{name} has {len(labels)} labels, but there are {n_samples} samples")
    labels = labels.ravel()
    if labels.dtype.kind in "fO":
        missing = pd.isna(labels) if labels.dtype.kind == "O" else ~np.isfinite(labels)
        if missing.any():
            raise ValueError(f"{name} has a missing or infinite label in row {missing.argmax()}")
    return labels
