"""Running pure, seeded jobs under joblib."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Any, NamedTuple

import joblib

from gcforest.estimators.interrupts import StoppableJobs
from gcforest.utils.progress import current_bar

# Starting a pool and polling it takes about this long.
_SECONDS_WORTH_A_POOL = 0.02
# A longer job may keep its thread from hearing Ctrl-C, so it never runs on the caller's.
_SECONDS_UNHEARD = 0.5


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
    return list(job_results(jobs, n_jobs, shared_memory))


def job_results(
    jobs: Sequence[Job], n_jobs: int | None, shared_memory: bool = False
) -> Generator[Any, None, None]:
    """As `run_jobs`, but one at a time, so that large results need not all be held at once."""
    if (bar := current_bar()) is not None:
        bar.total += len(jobs)
    with StoppableJobs() as runner:
        for result in _start(jobs, runner, thread_count(n_jobs), "sharedmem" if shared_memory else None):
            if bar is not None:
                bar.update()
            yield result


def _start(jobs: Sequence[Job], runner: StoppableJobs, threads: int, require: str | None) -> Iterable[Any]:
    backend, _ = joblib.parallel.get_active_backend(prefer="threads", require=require)
    if jobs and hasattr(backend, "client"):  # Dask's, which takes no notice of n_jobs
        from gcforest.estimators.cluster import Shipment, results_from_cluster

        return results_from_cluster(Shipment([(job.function, job.args) for job in jobs]), backend)
    if threads == 1 or len(jobs) < 2 or sum(job.seconds for job in jobs) < _SECONDS_WORTH_A_POOL:
        return (
            runner.run_aside(f, args) if seconds > _SECONDS_UNHEARD else f(*args) for f, args, seconds in jobs
        )
    return_as = "generator" if backend.supports_return_generator else "list"
    parallel = joblib.Parallel(
        threads, return_as=return_as, prefer="threads", require=require, pre_dispatch="all"
    )
    return parallel(joblib.delayed(runner.run)(job.function, job.args) for job in jobs)
