"""Plots of a fitted estimator's levels and importances."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted


def plot_history(model: Any, ax: Any = None) -> Any:
    """Draw the held-out score of each level that was grown, kept or dropped. Returns the axes."""
    _check_has(model, "history_")
    scores = np.array([record["score"] for record in model.history_])
    scoring = getattr(model, "scoring", "accuracy")
    if scoring is None:
        scores, name = -scores, "Brier score" if is_classifier(model) else "mean squared error"
        name += " (lower is better)"
    else:
        name = scoring if isinstance(scoring, str) else "score"
    levels, depth, ax = np.arange(1, len(scores) + 1), model.n_layers_, _axes(ax, 3.2)
    ax.plot(levels[:depth], scores[:depth], "o-", color="C0", label="kept", zorder=3)
    if depth < len(levels):
        ax.plot(levels[depth - 1 :], scores[depth - 1 :], "o:", color="grey", mfc="white", label="dropped")
        ax.legend()
    ax.set(xlabel="level", xticks=levels, title=f"Held-out {name}")
    return ax


def plot_importances(model: Any, top: int = 20, ax: Any = None) -> Any:
    """Draw the `top` greatest feature importances as bars, the greatest on top. Returns the axes."""
    _check_has(model, "feature_importances_")
    if top < 1:
        raise ValueError(f"top must be 1 or more; got {top!r}")
    importances = model.feature_importances_
    names = getattr(model, "feature_names_in_", [f"x{i}" for i in range(len(importances))])
    shown = np.argsort(-importances, kind="stable")[:top][::-1]
    ax = _axes(ax, 1.2 + 0.25 * len(shown))
    # A dollar sign in a column's name would start a formula.
    ax.barh(range(len(shown)), importances[shown], tick_label=[names[i].replace("$", r"\$") for i in shown])
    ax.set(xlabel="share of importance", title="Feature importances")
    return ax


def _check_has(model: Any, attribute: str) -> None:
    # A property that cannot answer gives its own reason later.
    if not hasattr(type(model), attribute) and not hasattr(model, attribute):
        raise ValueError(
            f"this plot needs {attribute}, as DeepForestClassifier and DeepForestRegressor have it; "
            f"got a {type(model).__name__}"
        )
    check_is_fitted(model)


def _axes(ax: Any, height: float) -> Any:
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=(5.5, height), layout="constrained")[1] if ax is None else ax
