"""Writing files so that neither a kill nor another run can leave a wrong one."""

import hashlib
import os
import shutil
import tempfile
import uuid
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

import joblib

from gcforest.version import __version__

T = TypeVar("T")
PathLike = str | os.PathLike[str]


def writable_folder(folder: PathLike, name: str) -> Path:
    """Make the folder that the setting `name` gives; ValueError if no file can be written there."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ValueError(f"{name} {folder} cannot be written to: {error.strerror}") from None
    return Path(folder)


@contextmanager
def write_atomically(path: PathLike) -> Iterator[IO[bytes]]:
    """Yield a binary file that replaces `path` only once it is whole. Links and permissions stay."""
    path = Path(path).resolve()
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is a folder or a device; name a file")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("w+b") as file:
            with suppress(OSError):  # there is no earlier file, or the file system has no permissions
                shutil.copymode(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def fingerprint(*ingredients: Any) -> str:
    """A digest of everything that a result was made from, this version included."""
    return str(joblib.hash((__version__, ingredients), hash_name="sha1", coerce_mmap=True))


def store(path: PathLike, recipe: str, write: Callable[[IO[bytes]], object]) -> None:
    """Write a cache file, and beside it the fingerprint `recipe` of what it was made from."""
    with write_atomically(path) as file:
        write(file)
        stamp = _stamp(recipe, file)
    with write_atomically(f"{path}.fingerprint") as file:
        file.write(stamp)


def fetch(path: PathLike, recipe: str, read: Callable[[IO[bytes]], T]) -> T | None:
    """Read a file that `store` wrote for the same recipe; None if there is no such file."""
    try:
        stamp = Path(f"{path}.fingerprint").read_bytes()
        with open(path, "rb") as file:
            if stamp.startswith(recipe.encode()) and stamp == _stamp(recipe, file):
                return read(file)
    except FileNotFoundError:
        pass
    return None


def _stamp(recipe: str, file: Any) -> bytes:
    # The content is stamped too: a racing run may replace one of the two files and not the other.
    file.seek(0)
    digest = hashlib.file_digest(file, "sha1").hexdigest()
    file.seek(0)
    return f"{recipe} {digest}\n".encode()


class OnDisk(Generic[T]):
    """A value that waits in a private temporary folder. It pickles as the value itself."""

    def __init__(self, value: T, parent: PathLike | None = None) -> None:
        if parent is not None:
            Path(parent).mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=".gcforest-", dir=parent)).resolve()
        weakref.finalize(self, _remove_own_folder, folder, os.getpid())
        self._path = folder / "value.pkl"
        joblib.dump(value, self._path)

    def load(self) -> T:
        return joblib.load(self._path)

    def __reduce__(self) -> tuple[Any, ...]:
        return in_memory, (self.load(),)


def in_memory(value: T | OnDisk[T]) -> T:
    return value.load() if isinstance(value, OnDisk) else value


def _remove_own_folder(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked child must not remove its parent's files
        shutil.rmtree(folder, ignore_errors=True)
