"""`gcforest inspect`."""

from argparse import Namespace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from gcforest.cascade.importance import feature_importances
from gcforest.cli.levels import cascade_of, held_out_scores, scoring_of
from gcforest.cli.outputs import Plot, print_report
from gcforest.cli.trained import Trained
from gcforest.gcforest import GCForest
from gcforest.inspection.plots import plot_history, plot_importances


class _Findings(BaseEstimator):
    """Whatever the model, its findings under the names that the plots read from a fitted estimator."""

    def fit(self, trained: Trained) -> Self:
        cascade, schema = cascade_of(trained), trained.notes.form.schema
        self.history_, self.n_layers_, self.scoring = (
            cascade.history,
            len(cascade.levels),
            scoring_of(trained),
        )
        shares = _importances(trained)
        self.feature_importances_ = np.empty(0) if shares is None else shares
        names = [entry["name"] for entry in schema or ()]
        self.feature_names_in_ = names or [f"x{i}" for i in range(len(self.feature_importances_))]
        return self


def run(arguments: Namespace) -> None:
    plot = arguments.plot and Plot(arguments.plot, arguments.model)
    trained = Trained.load(arguments.model, arguments.trust)
    found = _Findings().fit(trained)
    print_report(_report(trained, found), arguments.json)
    if plot:
        axes = plot.axes(2 if found.feature_importances_.size else 1, 5.5, 4.5)
        plot_history(trained.model if found.scoring is None else found, ax=axes[0])
        if len(axes) > 1:
            plot_importances(found, ax=axes[1])
        plot.save()


def _report(trained: Trained, found: _Findings) -> dict[str, Any]:
    notes, shares = trained.notes, found.feature_importances_
    report: dict[str, Any] = {
        "model": type(trained.model).__name__,
        "task": notes.form.task,
        "target": None if notes.rows is None else notes.form.target,
        "classes": trained.labels or None,
        "training_rows": notes.rows,
        "sample_shape": notes.shape,
        "interrupted": notes.interrupted,
        "levels": [
            {"level": number, **scores, "kept": number <= found.n_layers_}
            for number, scores in enumerate(held_out_scores(trained), start=1)
        ],
    }
    types = {entry["name"]: entry["type"] for entry in notes.form.schema or ()}
    report["importances"] = [
        {
            "column": (name := found.feature_names_in_[i]),
            "type": types.get(name, "number"),
            "importance": shares[i],
        }
        for i in np.argsort(-shares, kind="stable")
    ] or None
    return report


def _importances(trained: Trained) -> np.ndarray | None:
    """A share for each column; None for a model that scans, or whose members report none."""
    model = trained.model
    if not isinstance(model, GCForest):
        return getattr(model, "feature_importances_", None)
    cascade, shapes = cascade_of(trained), model.ca.layout.shapes  # type: ignore[union-attr]
    reads_table_once = len(shapes) == 1 and all(len(look) == 1 for look in cascade.wiring.look_cycle or ())
    if (
        type(model) is not GCForest
        or model.fg is not None
        or cascade.wiring.enhancement
        or not reads_table_once
    ):
        return None
    shares = feature_importances(cascade.levels, int(np.prod(shapes[0])), len(trained.labels))
    if shares is None or (layout := trained.layout) is None:
        return shares
    return np.bincount(layout.sources, shares[: len(layout.sources)], layout.n_columns)
