import subprocess
import sys
import time

import pytest

from gcforest.utils.log_utils import strftime

# Loaded by path, so that each of these processes starts without the scientific libraries.
PRELUDE = """
import logging, runpy, sys
globals().update(runpy.run_path(sys.argv[1]))
library = logging.getLogger("gcforest.cascade")
"""


@pytest.fixture
def run(tmp_path):
    """Logging is global, so each script gets a process of its own."""

    def stderr_of(script):
        command = [sys.executable, "-c", PRELUDE + script, strftime.__code__.co_filename]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr

    return stderr_of


def test_importing_is_silent_and_leaves_the_root_logger_alone(run, tmp_path):
    assert run("library.info('level 0'); assert not logging.getLogger().handlers") == ""
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "setup",
    [
        "log = get_logger()",
        "log = get_logger('mine'); get_logger('mine')",
        "log = get_logger('gcforest.tools.mine')",
        "get_logger('a'); log = get_logger('a.b')",
        "logging.basicConfig(); log = get_logger('mine')",
        "log = get_logger('mine'); logging.basicConfig(level='INFO')",
    ],
)
def test_each_line_shows_once(run, tmp_path, setup):
    shown = run(f"{setup}\nlog.info('from the script'); library.info('level 0'); library.debug('detail')")
    assert [shown.count(text) for text in ("from the script", "level 0", "detail")] == [1, 1, 0]
    assert list(tmp_path.iterdir()) == []


def test_default_level_spares_loggers_with_their_own(run):
    shown = run(
        "own = get_logger('own', logging.DEBUG); update_default_level(logging.WARNING)\n"
        "library.info('level 0'); get_logger('later').info('quiet'); own.debug('detail')"
    )
    assert [text in shown for text in ("level 0", "quiet", "detail")] == [False, False, True]


def test_a_file_is_written_while_a_folder_is_set(run, tmp_path):
    run(
        "log = get_logger('mine'); log.info('before'); update_default_logging_dir('logs/run')\n"
        "log.info('during'); library.info('level 0'); update_default_logging_dir(None); log.info('after')"
    )
    (file,) = (tmp_path / "logs/run").iterdir()
    assert [line.split("] ")[-1] for line in file.read_text().splitlines()] == ["during", "level 0"]


def test_strftime():
    assert strftime(time.mktime((2017, 3, 1, 14, 25, 0, 0, 0, -1))) == "20170301-142500"
