"""How kernels are compiled, cached and announced."""

import functools
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit, types
from numba.core import event

# `_nrt=False` is not public API. It drops reference counting, which costs more than a small node's search.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_njit: Callable[..., Any] = njit

helper = _njit(no_cpython_wrapper=True, **_OPTIONS)
inlined = _njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)


def reads(dtype: Any, ndim: int = 1) -> Any:
    """The type of a contiguous array that a kernel only reads. Writable arrays match it too."""
    return types.Array(dtype, ndim, "C", readonly=True)


def writes(dtype: Any, ndim: int = 1) -> Any:
    return types.Array(dtype, ndim, "C")


@functools.cache
def _announce() -> None:
    print("gcforest: compiling the tree engine, once per installation ...", file=sys.stderr, flush=True)


class _Announcer(event.Listener):
    def on_start(self, _: event.Event) -> None:
        _announce()

    def on_end(self, _: event.Event) -> None:
        pass


@functools.cache
def _source_digest() -> int:
    folder = Path(__file__).parent
    paths = [*sorted(folder.glob("*.py")), folder.parent / "layout.py"]
    return zlib.crc32(b"".join(path.read_bytes() for path in paths))


def kernel(*argument_types: Any) -> Callable[[Any], Any]:
    """Compile a function that Python calls, now and for these types only, to run without the GIL."""

    def compile_kernel(function: Any) -> Any:
        # Numba's cache watches only the function's own file, but names its entries after the function.
        function.__qualname__ = f"{function.__name__}_{_source_digest():08x}"
        try:
            dispatcher = njit(nogil=True, cache=True, **_OPTIONS)(function)
        except RuntimeError:  # no cache folder is writable
            dispatcher = njit(nogil=True, **_OPTIONS)(function)
        with event.install_listener("numba:compile", _Announcer()):
            dispatcher.compile(argument_types)
        dispatcher.disable_compile()
        return dispatcher

    return compile_kernel
