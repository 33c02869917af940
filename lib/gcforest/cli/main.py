"""Runs a subcommand, and turns whatever stops it into one line and an exit status."""

import gc
import logging
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from gcforest.cli.arguments import build_parser

logger = logging.getLogger(__name__)

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_EXTRAS = {"matplotlib": "plot", "dask": "dask", "distributed": "dask"}


class _AboveTheBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from gcforest.utils.progress import write_line

        write_line(record.getMessage())


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command with these arguments, and return its exit status."""
    arguments = build_parser().parse_args(argv)
    try:
        with _messages_on_stderr(arguments.quiet):
            import_module(f"gcforest.cli.commands.{arguments.command}").run(arguments)
            sys.stdout.flush()
    except KeyboardInterrupt:
        print("gcforest: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ImportError, MemoryError, OSError, ValueError) as error:
        print("gcforest: error:", *_explain(error).split(), file=sys.stderr)
        return 1
    return 0


def run_as_program() -> int:
    # A job scheduler's stop is treated as Ctrl-C: finished levels are saved and temporary files removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(encoding="utf-8", write_through=False)  # type: ignore[union-attr]
    # Searching the libraries' objects for garbage, while importing and at exit, is a third of a short run.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = main()
    gc.freeze()
    return status


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, ImportError) and (extra := _EXTRAS.get((error.name or "").split(".")[0])):
        return f"{error}. Install gcforest with its extra [{extra}]."
    return str(error) or type(error).__name__


@contextmanager
def _messages_on_stderr(quiet: bool) -> Iterator[None]:
    library, handler = logging.getLogger("gcforest"), _AboveTheBar()
    level = library.level
    library.addHandler(handler)
    library.setLevel(logging.WARNING if quiet else logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            yield
    finally:
        library.removeHandler(handler)
        library.setLevel(level)


def _show_warning(message: Any, *where: Any, **more: Any) -> None:
    logger.warning("Warning: %s", " ".join(str(message).split()))
