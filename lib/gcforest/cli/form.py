"""What training learned about the user's data. The model file keeps it, to read later files alike."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gcforest.cli.column_types import Schema


@dataclass(frozen=True)
class Form:
    """Without a `schema`, as after training on an array, columns are numbers and count by position."""

    target: str
    task: str
    schema: Schema | None = None
    columns: list[str] = field(default_factory=list)  # all of the training file's, in order
    from_python: bool = False


@dataclass(frozen=True)
class Labelled:
    """Samples (a DataFrame or an array) and their targets."""

    X: Any
    y: np.ndarray
    form: Form
    rows_without_target: int
