"""Saving and loading a model as one file that holds no code."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from gcforest.records.archive import read_archive, write_archive
from gcforest.records.codec import Reader, write_content
from gcforest.records.member_kinds import BY_TRAINING_ROW
from gcforest.records.trust import Trust
from gcforest.storage.model_kinds import KINDS, MODELS
from gcforest.storage.rehearsal import rehearse
from gcforest.utils.files import PathLike


def save(model: Any, path: PathLike, metadata: Mapping[str, Any] | None = None) -> None:
    """Write `model` to `path`, which is replaced only once the new file is whole.

    `metadata` is a dict that JSON can hold; `read_metadata` returns it.
    """
    if not isinstance(model, MODELS):
        raise ValueError(f"save takes a gcforest model, or a Pipeline, and then a path; got {model!r:.80}")
    try:
        notes = json.dumps(dict(metadata or {}))
    except (TypeError, ValueError) as error:
        raise ValueError(f"metadata must be a dict that JSON can hold: {error}") from None
    with write_archive(path, "model") as archive:
        archive.add_json("metadata.json", json.loads(notes, parse_constant=_refuse_constant))
        write_content(archive, model, KINDS, omit=BY_TRAINING_ROW)


def load(path: PathLike, trusted: Iterable[Any] = ()) -> Any:
    """Read a file that `save` wrote; ValueError if it is damaged, or needs code that is not `trusted`.

    `trusted` lists your own classes and functions, or their full names, that the model may use.
    """
    trust = Trust(trusted)
    with read_archive(path, "model") as archive:
        reader = Reader(archive, KINDS, trust)
        model = reader.content()
        if not isinstance(model, MODELS):
            raise ValueError("it holds no model")
        if not trust.used:  # nothing is known of the input that a user's class takes
            rehearse(model, reader.met_foreign)
        return model


def read_metadata(path: PathLike) -> dict[str, Any]:
    """The `metadata` that the model was saved with, without loading the model."""
    with read_archive(path, "model") as archive:
        return dict(archive.take_json("metadata.json").items())


def _refuse_constant(name: str) -> None:
    raise ValueError(f"metadata must be a dict that JSON can hold, and JSON has no {name}")
