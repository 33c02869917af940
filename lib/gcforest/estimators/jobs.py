"""Running pure, seeded jobs under joblib."""

import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import joblib

# Starting a pool and polling it takes about this long.
_SECONDS_WORTH_A_POOL = 0.02


class Job(NamedTuple):
    function: Callable[..., Any]
    args: tuple[Any, ...]
    seconds: float  # a rough guess


def thread_count(n_jobs: int | None) -> int:
    if n_jobs is not None:
        return n_jobs
    # joblib's worker processes are told their share of the cores through this variable.
    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if share.isdigit() and int(share) > 0 else -1


def run_jobs(jobs: Sequence[Job], n_jobs: int | None, shared_memory: bool = False) -> list[Any]:
    """The jobs' results, in order. Jobs that write into `shared_memory` never leave this process."""
    threads = thread_count(n_jobs)
    if threads == 1 or len(jobs) < 2 or sum(job.seconds for job in jobs) < _SECONDS_WORTH_A_POOL:
        return [job.function(*job.args) for job in jobs]
    parallel = joblib.Parallel(
        threads, prefer="threads", require="sharedmem" if shared_memory else None, pre_dispatch="all"
    )
    return parallel(joblib.delayed(job.function)(*job.args) for job in jobs)
