"""Samples and targets from NumPy's npz files."""

import logging
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import prod
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.lib import format as npy
from numpy.lib.npyio import NpzFile

from gcforest.cli.form import Form, Labelled
from gcforest.cli.options import CLASSIFICATION, REGRESSION, ReadOptions
from gcforest.cli.targets import has_target, refuse_non_classes, suggest_task
from gcforest.utils.files import PathLike

logger = logging.getLogger(__name__)

_VALUES_PER_CHUNK = 2_000_000


def is_npz(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".npz"


def read_labelled(
    path: PathLike, part: str, samples: str | None, target: str | None, task: str | None
) -> Labelled:
    """The arrays so named; by default `X` and `y` or, for the `part` "test", `x_test` and `y_test`."""
    with _opened(path) as file:
        target = _choose(file, target, "y", part, "--target")
        if target.lower() in ("y_train", "y_test"):
            part = target.lower().removeprefix("y_")
        samples = _choose(file, samples, "x", part, "--samples")
        X, y = file[samples], file[target]
        if X.ndim < 2 or y.ndim not in (1, 2) or len(X) != len(y) or not y.size:
            raise ValueError(
                f"{samples!r} has shape {X.shape} and {target!r} {y.shape}; each needs a row for each sample."
            )
        logger.info("Reading %r and %r from %s.", samples, target, path)
        y = y.astype(str) if y.dtype.kind == "S" else y
        if y.dtype.kind not in "biuf" and (task == REGRESSION or y.size > len(y)):
            raise ValueError(f"{target!r} holds {y.dtype}, but regression needs numbers.")
        if y.size > len(y):
            if task == CLASSIFICATION:
                raise ValueError(
                    f"{target!r} has shape {y.shape}, but classes need one label for each sample."
                )
            rows, task = ~pd.isna(y).any(axis=1), REGRESSION
        else:
            y = y.ravel()
            cells, options = pd.Series(y.astype(str), name=target), ReadOptions(missing=("nan",))
            rows = has_target(cells, options)
            if task is None and rows.any():
                task = suggest_task(cells[rows], options) if y.dtype.kind in "iuf" else CLASSIFICATION
            if task == CLASSIFICATION and part == "train":
                refuse_non_classes(cells[rows], options)
        if not rows.any():
            raise ValueError(f"no sample has a value in {target!r}.")
    form = Form("y" if target.lower() == f"y_{part}" else target, task or REGRESSION)
    return Labelled(X, y, form, 0) if rows.all() else Labelled(X[rows], y[rows], form, int((~rows).sum()))


def read_for_prediction(
    path: PathLike, samples: str | None, keep: Sequence[str] = (), chunk_rows: int | None = None
) -> Iterator[tuple[np.ndarray, pd.DataFrame]]:
    """Yield `(X, kept)` for each chunk of the array `samples`, by default `X` or `x_test`."""
    with _opened(path) as file:
        samples = _choose(file, samples, "x", "test", "--samples")
        kept = {name: file[_choose(file, name, "", "", "--keep")] for name in keep}
        logger.info("Reading %r from %s.", samples, path)
        with file.zip.open(f"{samples}.npy") as stream:  # type: ignore[union-attr]
            is_first_version = npy.read_magic(stream) == (1, 0)
            read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
            shape, by_column, dtype = read_header(stream)
            if len(shape) < 2 or not prod(shape) or dtype.kind not in "biuf":
                raise ValueError(
                    f"{samples!r} must hold a row of numbers for each sample; got {dtype} {shape}."
                )
            for name, values in kept.items():
                if values.shape != shape[:1]:
                    raise ValueError(f"{name!r} has shape {values.shape}, but there are {shape[0]} samples.")
            row_size = prod(shape[1:])
            size = chunk_rows or max(1, _VALUES_PER_CHUNK // row_size)
            whole = file[samples] if by_column else None
            for start in range(0, shape[0], size):
                rows = slice(start, start + size)
                if whole is None:
                    data = bytearray(stream.read(size * row_size * dtype.itemsize))
                    X = np.frombuffer(data, dtype).reshape(min(size, shape[0] - start), *shape[1:])
                else:
                    X = whole[rows]
                yield X, pd.DataFrame({name: values[rows] for name, values in kept.items()}, range(len(X)))


@contextmanager
def _opened(path: PathLike) -> Iterator[NpzFile]:
    try:
        with open(path, "rb") as raw, NpzFile(raw, allow_pickle=False) as file:
            yield file
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError) as error:
        raise ValueError(f"{path} is not a whole npz file: {error}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _choose(file: NpzFile, given: str | None, letter: str, part: str, flag: str) -> str:
    wanted = [given] if given else [letter, f"{letter}_{part}"]
    by_lower_case = {name.lower(): name for name in file.files}
    for name in wanted:
        if found := name if name in file.files else by_lower_case.get(name.lower()):
            return found
    raise ValueError(
        f"there is no array {' or '.join(map(repr, wanted))} among {file.files[:20]}. Name one with {flag}."
    )
