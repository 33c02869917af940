"""A model together with what the command must remember to feed it. That is the model file's metadata."""

from argparse import Namespace
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError
from sklearn.pipeline import Pipeline

import gcforest
from gcforest.cli.categories import kind_of
from gcforest.cli.cells import warn_of_spacing_twins
from gcforest.cli.form import Form
from gcforest.cli.options import CLASSIFICATION, MISSING, REGRESSION, ReadOptions
from gcforest.storage import read_metadata
from gcforest.tables.columns import Column
from gcforest.tables.layout import TableLayout
from gcforest.utils.files import PathLike
from gcforest.utils.inputs import InputLayout

_KEY = "command"
_FOUND_UNAIDED = (",", ";", "|", "\t", r"\t", "tab")
_TYPE_OF_KIND = {"category": "text", "ignored": "text", "date": "date"}


@dataclass(frozen=True)
class Notes:
    """`coding` turns a table into numbers, for a model that cannot: the fields of each `tables.Column`."""

    form: Form
    options: ReadOptions = field(default_factory=ReadOptions)
    shape: list[int] | None = None  # of a sample, where the model takes an array
    coding: list[tuple[str, list[str], list[list[float]]]] | None = None
    rows: int | None = None
    interrupted: bool = False


@dataclass(frozen=True)
class Trained:
    model: Any
    notes: Notes

    @classmethod
    def load(cls, path: str, trusted: list[str]) -> "Trained":
        model, metadata = gcforest.load(path, trusted=trusted), read_metadata(path)
        if not isinstance(metadata, dict) or _KEY not in metadata:
            return cls(model, Notes(_form_of(model)))
        try:
            return cls(model, TypeAdapter(Notes).validate_python(metadata[_KEY]))
        except ValidationError:
            raise ValueError(f"{path} describes its data in a way that this version cannot read.") from None

    def save(self, path: PathLike) -> None:
        gcforest.save(self.model, path, metadata={_KEY: asdict(self.notes)})

    @property
    def labels(self) -> list[str]:
        return [str(label) for label in getattr(self.model, "classes_", ())]

    @property
    def layout(self) -> TableLayout | None:
        if self.notes.coding is None:
            return None
        columns = [Column(kind, names, np.array(features)) for kind, names, features in self.notes.coding]
        return TableLayout(len(columns), None, columns)

    def as_input(self, X: Any) -> Any:
        """Samples from any kind of file, in the form that the model was fitted on."""
        schema, layout = self.notes.form.schema, self.layout
        if self.notes.shape is not None:
            return InputLayout([tuple(self.notes.shape)], [None]).conform(np.asarray(X), "The data")[0]
        if schema is not None and not isinstance(X, pd.DataFrame):
            if X.shape[1:] != (len(schema),) or any(entry["type"] in ("text", "date") for entry in schema):
                raise ValueError(
                    f"An array of shape {X.shape} does not fit this model's table. Use a CSV file."
                )
            X = pd.DataFrame(X, columns=[entry["name"] for entry in schema])
        return X if layout is None else layout.encode(X)


def coding_of(layout: TableLayout) -> Any:
    return layout.columns and [
        (each.kind, each.categories, each.features.tolist()) for each in layout.columns
    ]


def read_options(arguments: Namespace, training: ReadOptions | None = None) -> ReadOptions:
    """The reading flags. Those left out are as in `training`, except what each file shows for itself."""
    training = training or ReadOptions()
    if training.header and training.separator in _FOUND_UNAIDED:
        training = replace(training, separator=None)
    return ReadOptions(
        header=training.header if arguments.header is None else arguments.header,
        separator=arguments.separator or training.separator,
        comment=training.comment if arguments.comment is None else arguments.comment,
        encoding=arguments.encoding,
        decimal=arguments.decimal,
        date_order=arguments.date_order,
        missing=tuple(dict.fromkeys([*MISSING, *training.missing, *arguments.missing])),
        text_columns=tuple(getattr(arguments, "text", ())),
    )


def _form_of(model: Any) -> Form:
    """The form of the data of a model that was saved from Python."""
    if not hasattr(model, "predict"):
        raise ValueError(f"The model is a {type(model).__name__}, which cannot predict.")
    task = CLASSIFICATION if hasattr(model, "predict_proba") else REGRESSION
    names = list(getattr(model, "feature_names_in_", ()))
    reader = model[0] if isinstance(model, Pipeline) else model
    columns = getattr(getattr(reader, "layout_", None), "columns", None) or [Column("number")] * len(names)
    schema = [_entry_of(name, column) for name, column in zip(names, columns, strict=False)]
    return Form("prediction", task, schema or None, names, from_python=True)


def _entry_of(name: str, column: Column) -> dict[str, Any]:
    warn_of_spacing_twins(name, column.categories)
    plain = "duration" if column.content.startswith("timedelta") else "number"
    return {
        "name": name,
        "type": _TYPE_OF_KIND.get(column.kind, plain),
        "values": column.categories,
        "stand_for": None if column.content == "string" else kind_of(column.categories),
    }
