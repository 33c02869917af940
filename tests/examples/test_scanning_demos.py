import re
import runpy
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest

from gcforest import MultiGrainedScanner, load_json

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("name", ["signals", "images"])
def test_the_demo_learns_both_ways_and_plots(name, tmp_path, monkeypatch, capsys):
    matplotlib.use("Agg")
    monkeypatch.setattr(sys, "argv", ["demo", "--plot", str(tmp_path / "evidence.png")])
    runpy.run_path(str(EXAMPLES / f"demo_{name}.py"), run_name="__main__")
    accuracies = [float(number) for number in re.findall(r"([\d.]+)%", capsys.readouterr().out)]
    assert len(accuracies) == 2 and min(accuracies) > 95
    assert (tmp_path / "evidence.png").stat().st_size > 5000


@pytest.mark.parametrize(
    ("name", "kind", "shape", "n_classes"),
    [("signals", "series", (150, 3, 400), 3), ("images", "image", (1000, 28, 28), 10)],
)
def test_the_config_is_the_net_that_the_scanner_chooses(name, kind, shape, n_classes):
    scanner = MultiGrainedScanner(kind).fit(np.zeros(shape, np.uint8), np.arange(shape[0]) % n_classes)
    assert load_json(EXAMPLES / f"{name}.json")["net"] == scanner.config_["net"]
