"""Checkpoints: a file for each fitted stage, named by a fingerprint of its data and its members' settings.

A resumed run goes through the same steps as the first, and finds its stages fitted. Whatever differs
upstream changes a stage's rows, and so its name.
"""

import logging
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from types import FunctionType
from typing import Any

from gcforest.estimators.member import Member
from gcforest.estimators.resuming import CHECKPOINTS
from gcforest.estimators.rows import Rows, Windows
from gcforest.estimators.seeds import draw_seed
from gcforest.estimators.target import Target
from gcforest.records.archive import read_archive, write_archive
from gcforest.records.codec import Reader, write_content
from gcforest.records.foreign import visit_parts
from gcforest.records.member_kinds import MEMBER_KINDS
from gcforest.records.trust import Trust
from gcforest.utils.files import PathLike, fingerprint, writable_folder

LOGGER = logging.getLogger(__name__)


@contextmanager
def checkpoints_in(folder: PathLike | None) -> Iterator[None]:
    """Within the block, this thread's stages are kept in `folder`, and taken from it."""
    token = CHECKPOINTS.set(None if folder is None else Checkpoints(folder))
    try:
        yield
    finally:
        CHECKPOINTS.reset(token)


class Checkpoints:
    """A checkpoint that cannot be read or written costs a warning, never the run."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = writable_folder(folder, "checkpoint_dir")
        self._libraries = [version(name) for name in ("numpy", "scikit-learn")]

    def seed(self, purpose: str, drawn: int) -> int:
        """The seed that the folder's first unseeded run drew, so that later ones can resume it."""
        stored = self._read(f"seed-{purpose}", Trust())
        if isinstance(stored, int):
            return stored
        self._write(f"seed-{purpose}", drawn)
        return drawn

    def fit(self, members: Sequence[Member], rows: Rows, target: Target, fit: Callable[[], None]) -> None:
        recipes = [(member.name, member.recipe()) for member in members]
        try:
            trust = Trust(_code_in(recipes))
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            LOGGER.warning("%s has no checkpoint, since a member cannot be saved: %s", members[0].name, error)
            return fit()
        data = (rows.images, rows.shape) if isinstance(rows, Windows) else [b.values for b in rows.blocks]  # type: ignore[attr-defined]
        name = f"stage-{fingerprint(self._libraries, recipes, data, target)}"
        if (stored := self._read(name, trust)) is None:
            with checkpoints_in(None):  # a member may be a deep forest itself
                fit()
            return self._write(name, [[member.seed, member.models] for member in members])
        for member, (seed, models) in zip(members, stored, strict=True):
            if member.random_state is None:
                draw_seed()  # as fitting would, so that later stages get the same seeds
            member.seed, member.models = seed, models
        LOGGER.info("%s: resumed from a checkpoint", ", ".join(member.name for member in members))

    def _read(self, name: str, trust: Trust) -> Any:
        try:
            with read_archive(self.folder / f"{name}.checkpoint", "checkpoint") as archive:
                if archive.header["name"] != name:
                    raise ValueError("it was made for other data or settings")
                return Reader(archive, MEMBER_KINDS, trust).content()
        except FileNotFoundError:
            return None
        except (OSError, ValueError) as error:
            LOGGER.warning("a checkpoint is not used: %s", error)
            return None

    def _write(self, name: str, value: Any) -> None:
        try:
            with write_archive(self.folder / f"{name}.checkpoint", "checkpoint", name=name) as archive:
                write_content(archive, value, MEMBER_KINDS)
        except (OSError, ValueError) as error:
            LOGGER.warning("a checkpoint could not be written to %s: %s", self.folder, error)


def _code_in(recipes: Any) -> list[Any]:
    """The classes and functions that the run's own settings name, which it therefore trusts."""
    found: list[Any] = []
    visit_parts(recipes, lambda part: found.append(part) if isinstance(part, type | FunctionType) else None)
    return found
