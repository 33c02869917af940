import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gcforest import GCForest, load_json
from gcforest.datasets import find_mnist

EXAMPLES = Path(__file__).parents[2] / "examples"


def demo(*arguments, cwd):
    command = [sys.executable, EXAMPLES / "demo_mnist.py", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_the_main_job_on_a_few_images(tmp_path):
    data = find_mnist()
    parts = {key: getattr(data, key)[:500] for key in ("x_train", "y_train", "x_test", "y_test")}
    np.savez(tmp_path / "few.npz", **parts)
    result = demo("--model", "mnist.json", "--data", "few.npz", "--predictions", "out.txt", cwd=tmp_path)
    accuracy = np.mean(np.loadtxt(tmp_path / "out.txt") == parts["y_test"])
    assert accuracy > 0.9
    assert result.stdout.splitlines()[-1] == f"test accuracy: {accuracy:.2%}"
    assert re.search("few.npz.*level 0: .*held-out accuracy.*stacked.*peak memory", result.stdout, re.DOTALL)


def test_a_mistake_is_one_line(tmp_path):
    result = demo("--model", "nothing.json", cwd=tmp_path)
    assert result.returncode == 1
    assert re.fullmatch("error: .*nothing.json.*mnist-paper.json.*\n", result.stderr)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("mnist*.json")), ids=lambda path: path.name)
def test_the_configs_fit_mnist(path):
    model = GCForest(load_json(path))
    assert model.ca.n_classes == 10
    assert model.fg is None or model.fg.output_shapes((1, 28, 28))
