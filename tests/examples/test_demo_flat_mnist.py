import runpy
import sys
from pathlib import Path

import numpy as np

from gcforest.datasets import find_mnist

SCRIPT = Path(__file__).parents[2] / "examples" / "demo_flat_mnist.py"


def test_it_learns_from_a_few_images(tmp_path, monkeypatch, capsys):
    data = find_mnist()
    keys = ("x_train", "y_train", "x_test", "y_test")
    np.savez(tmp_path / "few.npz", **{key: getattr(data, key)[:60] for key in keys})
    monkeypatch.setattr(sys, "argv", [SCRIPT.name, "--data", str(tmp_path / "few.npz")])
    runpy.run_path(str(SCRIPT), run_name="__main__")
    label, percent = capsys.readouterr().out.splitlines()[-1].rstrip("%").split(": ")
    assert label == "test accuracy"
    assert float(percent) > 45
