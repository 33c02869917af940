"""`gcforest evaluate`."""

import logging
from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import metrics

from gcforest.cli import arrays, tables
from gcforest.cli.cells import respell
from gcforest.cli.form import Labelled
from gcforest.cli.options import CLASSIFICATION
from gcforest.cli.outputs import Plot, print_report
from gcforest.cli.trained import Trained, read_options

logger = logging.getLogger(__name__)

_MOST_CLASSES_WITH_COUNTS = 20
_MOST_CLASSES_DRAWN = 100


def run(arguments: Namespace) -> None:
    plot = arguments.plot and Plot(arguments.plot, arguments.data, arguments.model)
    trained = Trained.load(arguments.model, arguments.trust)
    data = _read(arguments, trained)
    score = _score_classes if data.form.task == CLASSIFICATION else _score_numbers
    report = {"rows": len(data.y), "rows_without_target": data.rows_without_target}
    print_report(report | score(trained, trained.as_input(data.X), data.y, plot), arguments.json)
    if plot:
        plot.save()


def _read(arguments: Namespace, trained: Trained) -> Labelled:
    form = trained.notes.form
    if arrays.is_npz(arguments.data):
        target = arguments.target or (
            None if form.schema or form.target in ("y", "prediction") else form.target
        )
        return arrays.read_labelled(arguments.data, "test", arguments.samples, target, form.task)
    options = read_options(arguments, trained.notes.options)
    form = replace(form, target=arguments.target or form.target)
    return tables.read_for_evaluation(arguments.data, form, options, trained.labels)


def _score_classes(trained: Trained, X: Any, y: np.ndarray, plot: Plot | None) -> dict[str, Any]:
    labels, proba = trained.labels, trained.model.predict_proba(X).astype(np.float64)
    true, predicted = np.array(respell(map(str, y), labels)), np.array(labels)[proba.argmax(axis=1)]
    if not (known := np.isin(true, labels)).all():
        unseen = np.unique(true[~known]).tolist()
        if not known.any():
            raise ValueError(
                f"None of the labels, such as {unseen[:5]}, is among the model's: {labels[:20]}."
            )
        logger.warning("Labels that training never saw count as mistakes: %s.", unseen[:20])
    names = np.union1d(true, predicted)
    precision, recall, f1, rows = metrics.precision_recall_fscore_support(
        true, predicted, labels=names, zero_division=0
    )
    report: dict[str, Any] = {
        "accuracy": metrics.accuracy_score(true, predicted),
        "balanced_accuracy": recall[rows > 0].mean(),
        "f1_macro": f1.mean(),
    }
    if known.all() and len(labels) > 1:
        code_of = {label: code for code, label in enumerate(labels)}
        codes = np.array([code_of[label] for label in true])
        proba /= proba.sum(axis=1, keepdims=True)
        report["log_loss"] = metrics.log_loss(codes, proba, labels=range(len(labels)))
        if len(labels) == 2 and codes.min() < codes.max():
            report["roc_auc"] = metrics.roc_auc_score(codes, proba[:, 1])
    columns = {"label": names, "precision": precision, "recall": recall, "f1": f1, "rows": rows.astype(int)}
    report["classes"] = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if plot:
        _draw_confusion(plot, true, predicted, names)
    return report


def _draw_confusion(plot: Plot, true: np.ndarray, predicted: np.ndarray, names: np.ndarray) -> None:
    if len(names) > _MOST_CLASSES_DRAWN:
        raise ValueError(f"--plot draws at most {_MOST_CLASSES_DRAWN} classes, and there are {len(names)}.")
    side = max(4.5, 2 + 0.2 * len(names))
    metrics.ConfusionMatrixDisplay.from_predictions(
        true,
        predicted,
        labels=names,
        display_labels=[name.replace("$", r"\$") for name in names],  # A dollar sign would start a formula.
        include_values=len(names) <= _MOST_CLASSES_WITH_COUNTS,
        values_format="d",
        xticks_rotation="vertical" if len("".join(names)) > 8 * side else "horizontal",
        cmap="Blues",
        ax=plot.axes(1, side + 1, side)[0],
    )


def _score_numbers(trained: Trained, X: Any, y: np.ndarray, plot: Plot | None) -> dict[str, Any]:
    predicted = trained.model.predict(X)
    report = {
        "r2": metrics.r2_score(y, predicted),
        "root_mean_squared_error": metrics.root_mean_squared_error(y, predicted),
        "mean_absolute_error": metrics.mean_absolute_error(y, predicted),
    }
    if plot:
        metrics.PredictionErrorDisplay.from_predictions(
            y.ravel(), predicted.ravel(), kind="actual_vs_predicted", random_state=0, ax=plot.axes(1, 5, 5)[0]
        )
    return report
