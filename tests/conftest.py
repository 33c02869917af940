import signal
from functools import partial

import pytest
from hypothesis import HealthCheck, settings

# The same few examples on every run, and no time limits, since the first call of a kernel compiles it.
settings.register_profile(
    "quick", max_examples=25, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")

# A shell's background jobs ignore Ctrl-C, and the tests that send one would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def small_cluster():
    """Starts a Dask cluster of one worker, in this process and on loopback."""
    from distributed import LocalCluster

    return partial(
        LocalCluster,
        n_workers=1,
        threads_per_worker=2,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        # Even without a dashboard, the scheduler would serve its status on port 8787.
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
