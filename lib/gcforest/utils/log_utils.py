"""Logging for scripts. The library itself is silent until `get_logger` is called."""

import logging
import os
import sys
import time
from functools import cache
from pathlib import Path

_LIBRARY = "gcforest"


class _ScriptOutput(logging.Handler):
    """Writes each record once to standard error, and to a log file if there is one."""

    def __init__(self) -> None:
        super().__init__()
        self.setFormatter(logging.Formatter("[ %(asctime)s][%(module)s.%(funcName)s] %(message)s"))
        self.default_level: int | str = logging.INFO
        self.at_default_level: set[logging.Logger] = set()
        self.file: logging.FileHandler | None = None

    def emit(self, record: logging.LogRecord) -> None:
        # A record comes by once for each of its logger's ancestors that has this handler.
        if record.__dict__.get("gcforest_written"):
            return
        record.gcforest_written = True
        if self.file is not None:
            self.file.handle(record)
        if not _root_shows(record):
            try:
                print(self.format(record), file=sys.stderr, flush=True)
            except Exception:  # As in logging's own handlers: a bad log line must not end a run.
                self.handleError(record)


def _root_shows(record: logging.LogRecord) -> bool:
    """Whether the script's own set-up, such as `logging.basicConfig`, prints this record."""
    return any(
        getattr(handler, "stream", None) in (sys.stderr, sys.stdout) and record.levelno >= handler.level
        for handler in logging.getLogger().handlers
    )


@cache
def _output() -> _ScriptOutput:
    return _ScriptOutput()


def get_logger(name: str = _LIBRARY, level: int | str | None = None) -> logging.Logger:
    """Return a logger that shows on standard error, and show the library's progress there too."""
    output = _output()
    logger = logging.getLogger(name)
    for each in (logging.getLogger(_LIBRARY), logger):
        each.addHandler(output)
        if each.level == logging.NOTSET:
            each.setLevel(output.default_level)
            output.at_default_level.add(each)
    if level is not None:
        logger.setLevel(level)
        output.at_default_level.discard(logger)
    return logger


def update_default_level(defalut_level: int | str) -> None:  # Scripts pass this spelling by keyword.
    """Set the level of every logger that `get_logger` gives out without a level of its own."""
    output = _output()
    output.default_level = defalut_level
    for logger in output.at_default_level:
        logger.setLevel(defalut_level)


def update_default_logging_dir(default_logging_dir: str | os.PathLike[str] | None) -> None:
    """Also log to `<default_logging_dir>/<time>.log` from now on. None stops that."""
    output = _output()
    if output.file is not None:
        output.file.close()
        output.file = None
    if default_logging_dir is not None:
        folder = Path(default_logging_dir)
        folder.mkdir(parents=True, exist_ok=True)
        output.file = logging.FileHandler(folder / f"{strftime()}.log", encoding="utf-8")
        output.file.setFormatter(output.formatter)
        get_logger()


def strftime(t: float | None = None) -> str:
    """Format seconds since the epoch (by default, now) as local time, such as `20170301-142500`."""
    return time.strftime("%Y%m%d-%H%M%S", time.localtime(t))
