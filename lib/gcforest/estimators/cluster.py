"""Jobs under joblib's Dask backend: their data travels once, and they outlive a worker.

Left alone, that backend sends data in the background and waits for ever if the sending fails.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

import joblib
from distributed.protocol import register_generic
from joblib._dask import DaskDistributedBackend

from gcforest.trees.model import Trees

LOGGER = logging.getLogger(__name__)
_ATTEMPTS = 4

# Dask then sends their arrays as they are. Its scheduler's pickle protocol would copy them three times.
register_generic(Trees)


@dataclass(frozen=True)
class Shipment:
    """All jobs of a stage. Pickled as one object, it holds what they share only once."""

    calls: Sequence[tuple[Callable[..., Any], tuple[Any, ...]]]


def run_shipped_job(shipment: Shipment, index: int) -> Any:
    function, args = shipment.calls[index]
    return function(*args)


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        """At least 2: with one thread left in the cluster, joblib would run jobs here, without their data."""
        return max(2, super().effective_n_jobs(n_jobs))

    def submit(self, func: Any, callback: Any = None) -> Future[Any]:
        """Also tells joblib of a job that Dask gave up on, such as one that exhausts each worker's memory."""
        future = super().submit(func, callback)
        future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
        return future


def results_from_cluster(shipment: Shipment, backend: DaskDistributedBackend) -> Iterator[Any]:
    """The jobs' results, in order. If the data dies with its workers, the jobs that are left start again."""
    n_done = 0
    for attempt in count(1):
        backend.effective_n_jobs(-1)  # waits for a worker, or says that there is none
        try:
            for result in _attempt(Shipment(shipment.calls[n_done:]), backend):
                n_done += 1
                yield result
            return
        except (CancelledError, OSError) as error:
            if attempt == _ATTEMPTS:
                raise
            LOGGER.warning("sending %d jobs to the cluster again: %s", len(shipment.calls) - n_done, error)


def _attempt(shipment: Shipment, backend: DaskDistributedBackend) -> Iterator[Any]:
    client = backend.client
    with ExitStack() as stack:
        shipped = client.scatter(shipment, hash=False)
        stack.callback(client.cancel, shipped)  # frees the workers at once, also after Ctrl-C
        # If a worker dies meanwhile, `broadcast=True` may never end, and `replicate` fails in many ways.
        # Then the jobs fetch the data themselves, or are cancelled if it is lost.
        with suppress(Exception):
            client.replicate(shipped)
        fresh = _Backend(client=client, **backend.submit_kwargs)
        parallel = joblib.Parallel(-1, fresh, "generator", batch_size=1, pre_dispatch="3 * n_jobs")
        yield from parallel(joblib.delayed(run_shipped_job)(shipped, i) for i in range(len(shipment.calls)))
