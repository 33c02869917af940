"""Running pure, seeded jobs under joblib."""

import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import joblib

from gcforest.utils.progress import current_bar

# Starting a pool and polling it takes about this long.
_SECONDS_WORTH_A_POOL = 0.02


class Job(NamedTuple):
    function: Callable[..., Any]
    args: tuple[Any, ...]
    seconds: float  # a rough guess


class _CountingParallel(joblib.Parallel):
    """Moves a progress bar. joblib calls `print_progress` as jobs end, under any backend."""

    bar: Any = None
    _n_counted = 0

    def print_progress(self) -> None:
        super().print_progress()
        if self.bar is not None:
            newly_done, self._n_counted = self.n_completed_tasks - self._n_counted, self.n_completed_tasks
            self.bar.update(newly_done)


def _counted(result: Any, bar: Any) -> Any:
    if bar is not None:
        bar.update()
    return result


def thread_count(n_jobs: int | None) -> int:
    if n_jobs is not None:
        return n_jobs
    # joblib's worker processes are told their share of the cores through this variable.
    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if share.isdigit() and int(share) > 0 else -1


def run_jobs(jobs: Sequence[Job], n_jobs: int | None, shared_memory: bool = False) -> list[Any]:
    """The jobs' results, in order. Jobs that write into `shared_memory` never leave this process."""
    threads = thread_count(n_jobs)
    if (bar := current_bar()) is not None:
        bar.total += len(jobs)
    if threads == 1 or len(jobs) < 2 or sum(job.seconds for job in jobs) < _SECONDS_WORTH_A_POOL:
        return [_counted(job.function(*job.args), bar) for job in jobs]
    parallel = _CountingParallel(
        threads, prefer="threads", require="sharedmem" if shared_memory else None, pre_dispatch="all"
    )
    parallel.bar = bar
    return parallel(joblib.delayed(job.function)(*job.args) for job in jobs)
