import io
import sys

import pytest
from sklearn.datasets import load_iris

from gcforest import DeepForestClassifier
from gcforest.estimators.jobs import Job, run_jobs
from gcforest.utils import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "delay", "verbose", "shown"),
    [
        (Terminal, 0, None, True),
        (Terminal, 600, None, False),
        (Terminal, 0, 0, False),
        (io.StringIO, 0, None, False),
    ],
)
def test_a_bar_only_for_a_long_fit_in_a_terminal(monkeypatch, stream, delay, verbose, shown):
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr(progress, "DELAY_SECONDS", delay)
    DeepForestClassifier(n_estimators=5, verbose=verbose).fit(*load_iris(return_X_y=True))
    assert bool(sys.stderr.getvalue()) == shown
    assert progress.current_bar() is None


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_the_bar_counts_jobs(monkeypatch, n_jobs):
    monkeypatch.setattr(sys, "stderr", Terminal())
    with progress.showing_progress(None):
        assert run_jobs([Job(abs, (-i,), 1.0) for i in range(5)], n_jobs) == [0, 1, 2, 3, 4]
        assert progress.current_bar().n == progress.current_bar().total == 5
