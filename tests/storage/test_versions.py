"""Files that released versions wrote. Each holds a few samples, and its outputs for them, as metadata."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sample_models import outputs

import gcforest
from gcforest.storage import read_metadata

NAMES = ["config", "layers", "flat", "weighted_config", "weighted", "classifier", "regressor", "scanning"]


@pytest.mark.parametrize("name", NAMES)
def test_a_file_of_version_1_predicts_as_it_did(name):
    path = Path(__file__).parent / "version_1" / f"{name}.gcforest"
    recorded = read_metadata(path)
    X = (pd.DataFrame if isinstance(recorded["X"], dict) else np.array)(recorded["X"])
    assert_allclose(outputs(gcforest.load(path), X), recorded["outputs"], rtol=1e-4, atol=1e-5)
