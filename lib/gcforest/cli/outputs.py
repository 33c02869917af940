"""Where results go: checked paths, pictures and printed reports."""

import errno
import json
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gcforest.utils.files import write_atomically

_PICTURE_FORMATS = ("png", "svg", "pdf", "jpg")


def writable(path: str, *inputs: str | None) -> Path:
    """Check, before any work, that a file can be put at `path` and would not replace one of the `inputs`."""
    file = Path(path).resolve()
    if path.endswith(os.sep) or (file.exists() and not file.is_file()):
        raise ValueError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    if any(other and Path(other).resolve() == file for other in inputs):
        raise ValueError(f"Cannot write {path}: it is also an input. Name another file.")
    try:
        if file.exists() and not os.access(file, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        tempfile.TemporaryFile(dir=file.parent).close()
    except OSError as error:
        raise ValueError(f"Cannot write {path}: {error.strerror}.") from None
    return file


class Plot:
    """The picture that `--plot` asks for. Its path and format are checked before any work."""

    def __init__(self, path: str, *inputs: str) -> None:
        from matplotlib.figure import Figure

        self.path, self.figure = writable(path, *inputs), Figure(layout="constrained")
        self.format = Path(path).suffix[1:].lower()
        if self.format not in _PICTURE_FORMATS:
            raise ValueError(f"--plot is {path!r}; use a name that ends in .{', .'.join(_PICTURE_FORMATS)}.")

    def axes(self, count: int, width: float, height: float) -> Any:
        """`count` axes side by side, each of this size in inches."""
        self.figure.set_size_inches(count * width, height)
        return self.figure.subplots(1, count, squeeze=False)[0]

    def save(self) -> None:
        with write_atomically(self.path) as file:
            self.figure.savefig(file, format=self.format, dpi=150)


def print_report(report: dict[str, Any], as_json: bool) -> None:
    """Print a dict of values, lists of names, and tables (lists of dicts)."""
    report = _plain(report)
    if as_json:
        print(json.dumps(report, indent=2, ensure_ascii=False))
        return
    for name, value in report.items():
        title = name.replace("_", " ")
        if isinstance(value, list) and value and isinstance(value[0], dict):
            print(f"\n{title}:\n{pd.DataFrame(value).to_string(index=False, float_format=_short)}")
        elif isinstance(value, list):
            print(f"{title}: {', '.join(map(str, value))}")
        elif value is not None:
            print(f"{title}: {_short(value) if isinstance(value, float) else value}")


def _short(number: float) -> str:
    return f"{number:.4f}" if number == 0 or 1e-3 <= abs(number) < 1e9 else f"{number:.3e}"


def _plain(value: Any) -> Any:
    """Without NumPy's types and NaN, which JSON lacks."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not np.isfinite(value) else value
