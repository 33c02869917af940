"""The container: an uncompressed zip file, whose every entry has a checksum."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from gcforest.utils.files import PathLike, write_atomically
from gcforest.version import __version__

FORMAT_VERSION = 1
MAX_JSON_BYTES = 1 << 28
_HEADER = "header.json"


class Refusal(ValueError):
    """A file that may be sound, but cannot be opened here."""


class Archive:
    """Entries of JSON, and numbered entries of bytes. Each is read at most once."""

    def __init__(self, entries: zipfile.ZipFile) -> None:
        self._entries = entries
        self._taken: set[str] = set()
        self.header: dict[str, Any] = {}

    def add(self, data: Any) -> int:
        number = len(self._entries.filelist)
        self._write(f"data/{number}", data)
        return number

    def take(self, number: int) -> bytes:
        return self._read(f"data/{number}")

    def add_json(self, name: str, value: Any) -> None:
        text = json.dumps(value, allow_nan=False, separators=(",", ":"))
        _check_json_size(name, len(text))
        self._write(name, text)

    def take_json(self, name: str) -> Any:
        _check_json_size(name, self._entries.getinfo(name).file_size)
        return json.loads(self._read(name))

    def _write(self, name: str, data: Any) -> None:
        self._entries.writestr(zipfile.ZipInfo(name), data)  # uncompressed, and with no date

    def _read(self, name: str) -> bytes:
        if name in self._taken:
            raise ValueError(f"{name} is used twice")
        self._taken.add(name)
        return self._entries.read(name)


def _check_json_size(name: str, size: int) -> None:
    if size > MAX_JSON_BYTES:
        raise Refusal(f"{name} has {size} bytes; the limit is {MAX_JSON_BYTES}")


@contextmanager
def write_archive(path: PathLike, content: str, **header: Any) -> Iterator[Archive]:
    """An archive that replaces `path` once it is whole. `content` is "model" or "checkpoint"."""
    with write_atomically(path) as file, zipfile.ZipFile(file, "w") as entries:
        archive = Archive(entries)
        known = {"format": f"gcforest {content}", "version": FORMAT_VERSION, "written_by": __version__}
        archive.add_json(_HEADER, known | header)
        yield archive


@contextmanager
def read_archive(path: PathLike, content: str) -> Iterator[Archive]:
    """Whatever goes wrong inside the block is the file's fault, and is raised as ValueError."""
    with open(path, "rb") as file:
        try:
            with checked_zip(file) as entries:
                archive = Archive(entries)
                archive.header = archive.take_json(_HEADER)
                _check_header(archive.header, content)
                yield archive
        except Refusal as error:
            raise ValueError(f"{path}: {error}") from None
        except Exception as error:
            reason = str(error).strip().partition("\n")[0][:300]
            if not isinstance(error, ValueError | zipfile.BadZipFile):
                reason = f"{type(error).__name__}: {reason}"
            raise ValueError(f"{path} is damaged, or is not a gcforest {content} file: {reason}") from error


def checked_zip(file: IO[bytes]) -> zipfile.ZipFile:
    """Open a zip file that cannot yield more bytes than it holds."""
    size, entries = file.seek(0, 2), zipfile.ZipFile(file)
    if any(entry.compress_type != zipfile.ZIP_STORED for entry in entries.filelist):
        raise ValueError("it has a compressed entry")
    declared = sum(max(entry.file_size, entry.compress_size) for entry in entries.filelist)
    if declared > size:
        raise ValueError(f"it declares {declared} bytes, but has {size}")
    return entries


def _check_header(header: dict[str, Any], content: str) -> None:
    if header["format"] != f"gcforest {content}":
        raise ValueError(f"its format is {header['format']!r:.80}")
    if header["version"] != FORMAT_VERSION:
        raise Refusal(
            f"it has format version {header['version']!r:.20}, but gcforest {__version__} reads version "
            f"{FORMAT_VERSION}; it was written by gcforest {header['written_by']!s:.20}"
        )
