"""What the deep forest's parameter `scan` means."""

from typing import Any

import numpy as np
from sklearn.base import clone

from gcforest.scanning.layout import choices
from gcforest.scanning.scanner import MultiGrainedScanner


def make_scanner(scan: str | MultiGrainedScanner, **inherited: Any) -> MultiGrainedScanner:
    """An unfitted scanner. It takes those of the forest's `inherited` parameters that it leaves at None."""
    scanner = MultiGrainedScanner(scan) if isinstance(scan, str) else clone(scan)
    return scanner.set_params(
        **{key: value for key, value in inherited.items() if getattr(scanner, key) is None}
    )


def refuse_unscanned(X: Any) -> None:
    """Raise ValueError if X has too many axes for a table."""
    is_list = isinstance(X, list | tuple) and len(X) > 0
    shape = (len(X), *np.shape(X[0])) if is_list else getattr(X, "shape", ())
    if len(shape) > 2:
        raise ValueError(f"X has shape {tuple(shape)}, but a table has two axes: {choices('scan')}")
