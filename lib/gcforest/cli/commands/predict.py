"""`gcforest predict`."""

import io
import logging
import sys
from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd

from gcforest.cli import arrays, tables
from gcforest.cli.options import CLASSIFICATION
from gcforest.cli.outputs import writable
from gcforest.cli.trained import Trained, read_options
from gcforest.cli.writing import write_csv
from gcforest.utils.files import write_atomically

logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> None:
    output = arguments.output and writable(arguments.output, arguments.data, arguments.model)
    trained = Trained.load(arguments.model, arguments.trust)
    if arguments.proba and trained.notes.form.task != CLASSIFICATION:
        raise ValueError("--proba needs a classifier, but this model predicts numbers.")
    if arrays.is_npz(arguments.data):
        chunks = arrays.read_for_prediction(arguments.data, arguments.samples, arguments.keep)
    else:
        options = read_options(arguments, trained.notes.options)
        chunks = tables.read_for_prediction(arguments.data, trained.notes.form, options, arguments.keep)
    results = (_results(trained, X, kept, arguments.proba) for X, kept in chunks)
    if not output:
        write_csv(results, sys.stdout)
        return
    with write_atomically(output) as file:
        text = io.TextIOWrapper(file, encoding="utf-8", newline="")  # type: ignore[type-var]
        n_rows = write_csv(results, text)
        text.detach()
    logger.info("Wrote %s predictions to %s.", f"{n_rows:,}", arguments.output)


def _results(trained: Trained, X: Any, kept: pd.DataFrame, with_proba: bool) -> pd.DataFrame:
    X, name = trained.as_input(X), trained.notes.form.target
    if name in kept.columns:
        name = f"predicted_{name}"
    if with_proba:
        proba = trained.model.predict_proba(X)
        columns = {name: trained.model.classes_[proba.argmax(axis=1)]}
        names = (f"probability_{label}" for label in trained.labels)
        columns.update(zip(names, proba.astype(np.float32).T, strict=True))
    elif (values := trained.model.predict(X)).ndim == 1:
        columns = {name: values}
    else:
        columns = {f"{name}_{number}": column for number, column in enumerate(values.T, start=1)}
    return pd.concat([pd.DataFrame(columns, kept.index), kept], axis=1)
