"""A progress bar for long fits. Whatever runs inside `showing_progress` reports to it."""

import multiprocessing
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tqdm import tqdm

DELAY_SECONDS = 3.0
_FORMAT = "{desc} |{bar:20}| {n_fmt}/{total_fmt} jobs [{elapsed}]"

_bar: ContextVar[tqdm | None] = ContextVar("bar", default=None)


@contextmanager
def showing_progress(verbose: int | None) -> Iterator[None]:
    """Show a bar once the block has run for a few seconds, if someone is watching and `verbose` is not 0."""
    if verbose == 0 or not _is_watched():
        yield
        return
    with tqdm(
        desc="fitting", total=0, delay=DELAY_SECONDS, leave=False, miniters=0, bar_format=_FORMAT
    ) as bar:
        token = _bar.set(bar)
        try:
            yield
        finally:
            _bar.reset(token)


def _is_watched() -> bool:
    """In a terminal or a notebook, and not as one of a parallel search's many fits."""
    is_main = threading.current_thread() is threading.main_thread() and not multiprocessing.parent_process()
    return is_main and sys.stderr is not None and ("ipykernel" in sys.modules or sys.stderr.isatty())


def current_bar() -> tqdm | None:
    return _bar.get()


def start_step(description: str) -> None:
    """Empty the bar and name what comes next."""
    if (bar := current_bar()) is not None:
        bar.desc, bar.n, bar.last_print_n, bar.total = description, 0, 0, 0


def write_line(text: str) -> None:
    """Print to standard error, above the bar."""
    tqdm.write(text, file=sys.stderr)
