"""What the engine needs from Numba and LLVM."""

import subprocess
import sys

import numpy as np
import pytest
from numba import njit
from numba.core import caching
from numba.core.errors import NumbaError

from gcforest.trees.kernels import compiling, lanes
from gcforest.trees.kernels.score import x_log2_x


def run_python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True)


def test_importing_the_engine_does_not_import_numba():
    code = "import sys, gcforest.trees.forest, gcforest.trees.binning; print('numba' in sys.modules)"
    assert run_python("-c", code).stdout.strip() == "False"


def test_cached_kernels_load_in_silence():
    assert run_python("-c", "import gcforest.trees.kernels").stderr == ""


def test_compiling_is_announced_once_and_needs_no_cache_folder(monkeypatch, capsys):
    def no_folder(*_):
        raise RuntimeError("no locator available")

    monkeypatch.setattr(caching.FunctionCache, "__init__", no_folder)
    compiling._announce.cache_clear()
    assert compiling.kernel()(lambda: 1)() + compiling.kernel()(lambda: 2)() == 3
    assert capsys.readouterr().err.count("compiling") == 1


def test_the_private_flag_still_turns_reference_counting_off():
    allocate = compiling.helper(lambda: np.empty(3)[0])
    with pytest.raises((NumbaError, RuntimeError), match="NRT|Only accept returning of array"):
        allocate.compile(())


def test_lanes_agree_with_numpy():
    @njit
    def compute(x, out):
        long, short = lanes.load(lanes.address(x), 1, 64), lanes.load(lanes.address(x), 0, 4)
        lanes.store(lanes.address(out), 0, lanes.where(long <= short, 2 * long - short, lanes.ramp(64, 4)))
        lanes.store(lanes.address(out), 64, x_log2_x(long))
        return lanes.greatest(long), lanes.lowest_bit(lanes.bits(long < 1e-3))

    x, out = 10 ** np.random.default_rng(0).uniform(-6, 6, 65).astype(np.float32), np.empty(128, np.float32)
    long, short = x[1:], np.tile(x[:4], 16)
    assert compute(x, out) == (long.max(), np.argmax(long < 1e-3))
    np.testing.assert_array_equal(out[:64], np.where(long <= short, 2 * long - short, np.arange(64) // 4))
    np.testing.assert_allclose(out[64:], long * np.log2(long), rtol=1e-6)
