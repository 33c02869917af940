import os
import subprocess
import sys

import numpy as np
import pytest


@pytest.fixture(params=["native", "sklearn"])
def engine(request, monkeypatch):
    """Chooses each engine in turn, in the way open to a script that nobody edits."""
    monkeypatch.setenv("GCFOREST_ENGINE", request.param)
    return request.param


@pytest.fixture
def cascade():
    """Builds a small config. Each member is given as its differences from a small random forest."""

    def build(*members, n_classes=2, **keys):
        entries = [
            {"n_folds": 2}
            | ({} if "type" in member else {"type": "RandomForestClassifier", "n_estimators": 5})
            | member
            for member in members or [{}]
        ]
        settings = {"n_classes": n_classes, "random_state": 0, "early_stopping_rounds": 1, "max_layers": 2}
        return {"cascade": settings | {"estimators": entries} | keys}

    return build


@pytest.fixture
def blobs():
    """Builds X (n, *shape) and labels from 0. `gap` is the distance between neighbouring classes."""

    def build(n=60, shape=(6,), n_classes=2, gap=3.0, seed=0):
        y = np.arange(n) % n_classes
        noise = np.random.default_rng(seed).normal(size=(*shape, n))
        return np.moveaxis(noise + gap * (y - y.mean()), -1, 0).copy(), y

    return build


@pytest.fixture
def in_new_process(tmp_path):
    """Runs code in a fresh interpreter, by default in `tmp_path`, and returns what it printed."""

    def run(code, cwd=tmp_path, **environment):
        command = [sys.executable, "-c", code]
        done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
