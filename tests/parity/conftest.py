import json
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def sklearn_engine(monkeypatch):
    monkeypatch.setenv("GCFOREST_ENGINE", "sklearn")


@pytest.fixture
def recording():
    """Loads a recording as a dict of arrays, with its `config` parsed."""

    def load(name):
        with np.load(Path(__file__).parent / "recordings" / f"{name}.npz") as file:
            arrays = dict(file)
        return arrays | {"config": json.loads(str(arrays.get("config", "{}")))}

    return load
