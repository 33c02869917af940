"""`gcforest train`."""

import logging
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from math import prod
from typing import Any

import joblib
import numpy as np
import pandas as pd

from gcforest.cli import arrays, building, tables
from gcforest.cli.form import Labelled
from gcforest.cli.levels import held_out_summary, reporting_levels
from gcforest.cli.options import CLASSIFICATION, REGRESSION
from gcforest.cli.outputs import writable
from gcforest.cli.trained import Notes, Trained, coding_of, read_options
from gcforest.estimators.target import Target
from gcforest.fgnet import FGNet
from gcforest.scanning.layout import as_net_input
from gcforest.tables.layout import TableLayout
from gcforest.utils.inputs import InputLayout, as_array
from gcforest.utils.progress import showing_progress

logger = logging.getLogger(__name__)

_SECONDS_TO_FIND_A_CLUSTER = 20


def run(arguments: Namespace) -> None:
    output = writable(arguments.output, arguments.data, arguments.config)
    model = building.from_config(arguments) if arguments.config else None
    data = _read(arguments)
    if model is None:
        model = building.estimator(arguments, data.form.task)
    X, notes = _as_input(data, model, arguments)
    _announce(data, arguments)
    trained = Trained(model, notes)
    cluster = _on_cluster(arguments.scheduler) if arguments.scheduler else nullcontext()
    # The estimators show a bar of their own.
    bar = showing_progress(None if arguments.config and not arguments.quiet else 0)
    try:
        with cluster, bar, reporting_levels(trained):
            model.fit(X, data.y)
    except KeyboardInterrupt:
        if model.__sklearn_is_fitted__():
            Trained(model, replace(notes, interrupted=True)).save(output)
            logger.warning(
                "Saved the best finished level to %s. %s", arguments.output, held_out_summary(trained)
            )
        else:
            logger.warning("No level was finished, so nothing was saved to %s.", arguments.output)
        raise
    trained.save(output)
    logger.info("%s Saved to %s.", held_out_summary(trained), arguments.output)


def _read(arguments: Namespace) -> Labelled:
    task = CLASSIFICATION if arguments.config else arguments.task
    if arrays.is_npz(arguments.data):
        if arguments.ignore or arguments.text:
            raise ValueError("--ignore and --text name a table's columns, and an npz file has none.")
        return arrays.read_labelled(arguments.data, "train", arguments.samples, arguments.target, task)
    if arguments.target is None:
        raise ValueError("Name the column to predict with --target.")
    options = read_options(arguments)
    return tables.read_for_training(arguments.data, arguments.target, options, task, arguments.ignore)


def _as_input(data: Labelled, model: Any, arguments: Namespace) -> tuple[Any, Notes]:
    """What to fit the model on, and how to make the same of later files."""
    notes = Notes(data.form, read_options(arguments), rows=len(data.y))
    has_net = isinstance(getattr(model, "fg", None), FGNet)
    if isinstance(data.X, pd.DataFrame) and not (has_net or arguments.scan or arguments.shape):
        if not arguments.config:
            return data.X, notes
        layout, X = TableLayout.fit(data.X, Target.from_labels(data.y, len(data.y)), arguments.seed or 0)
        return X, replace(notes, coding=coding_of(layout))
    X = _in_shape(data, arguments.shape)
    if has_net and X.ndim < 4:
        X = as_net_input(X, "series" if X.ndim == 2 else "image", channels_last=False)
    if arguments.scan and not arguments.channels:
        try:
            as_net_input(X, arguments.scan, channels_last=None)
        except ValueError:
            raise ValueError(f"Each sample has shape {X.shape[1:]}. Say --channels first or last.") from None
    if X.ndim > 2 and not (arguments.scan or arguments.config):
        raise ValueError(
            f"Each sample has shape {X.shape[1:]}. Use --scan series or --scan image, or take it as a "
            f"table with --shape {prod(X.shape[1:])}."
        )
    return X, replace(notes, shape=list(X.shape[1:]))


def _in_shape(data: Labelled, shape: list[int] | None) -> np.ndarray:
    for entry in data.form.schema or ():
        if entry["type"] in ("text", "date"):
            raise ValueError(f"Scanning needs numbers. Leave out the column with --ignore {entry['name']!r}.")
    X = as_array(data.X)
    if shape is None:
        return X
    try:
        return InputLayout([tuple(shape)], [None]).conform(X)[0]
    except ValueError:
        raise ValueError(f"--shape is {tuple(shape)}, but each sample has shape {X.shape[1:]}.") from None


def _announce(data: Labelled, arguments: Namespace) -> None:
    form = data.form
    if data.rows_without_target:
        logger.warning("Rows left out for want of a target: %s.", f"{data.rows_without_target:,}")
    what, other = "Regression", CLASSIFICATION
    if form.task == CLASSIFICATION:
        what, other = f"Classification ({len(pd.unique(data.y))} classes)", REGRESSION
    is_number = pd.to_numeric(pd.Series(data.y.ravel()[:100]), errors="coerce").notna()
    could_be_other = is_number.all() and data.y.ndim == 1 and not (arguments.task or arguments.config)
    logger.info(
        "%s of %r, from %s rows of %s values.%s",
        *(what, form.target, f"{len(data.y):,}", " x ".join(map(str, data.X.shape[1:]))),
        f" If that is wrong, use --task {other}." if could_be_other else "",
    )
    for kind in ("text", "date"):
        if names := [entry["name"] for entry in form.schema or () if entry["type"] == kind]:
            logger.info("Read as %s: %s%s.", kind, ", ".join(names[:20]), ", ..." if len(names) > 20 else "")


@contextmanager
def _on_cluster(address: str) -> Iterator[None]:
    from dask.distributed import Client

    with Client(address, timeout=_SECONDS_TO_FIND_A_CLUSTER) as client:
        client.wait_for_workers(1, timeout=_SECONDS_TO_FIND_A_CLUSTER)
        with joblib.parallel_config(backend="dask"):
            yield
