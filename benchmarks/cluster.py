"""One fit on local threads and on as many Dask workers, and what that implies for larger clusters.

Wall time is compared, so run it on an idle machine. The workers are processes on loopback. The default
size takes about a minute each way on two cores, and 5 GB of memory.
"""

import argparse
import math
import time
from collections.abc import Callable
from typing import Any
from unittest import mock

import joblib
import numpy as np
from distributed import Client, LocalCluster
from measure import cpu_time, print_header, print_row
from scaling import forests_config, make_table

from gcforest import GCForest
from gcforest.cascade import loop

N_WORKERS = 2
N_STAGES = 2
ON_LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None}
# What the estimates assume of each machine and of the network.
CORES_A_MACHINE = 16
BYTES_A_SECOND = 10e9 / 8


def count_traffic(dask_worker: Any) -> None:
    """Make a worker count the bytes that pass through its sockets."""
    from tornado.iostream import IOStream

    dask_worker.traffic = {"read_from_fd": 0, "write_to_fd": 0}

    def counting(method: Callable[..., Any]) -> Callable[..., Any]:
        def counted(stream: Any, buffer: Any) -> Any:
            size = method(stream, buffer)
            dask_worker.traffic[method.__name__] += size or 0
            return size

        return counted

    for name in dask_worker.traffic:
        setattr(IOStream, name, counting(getattr(IOStream, name)))


def load_kernels() -> None:
    import gcforest.trees.kernels  # noqa: F401


def usage(client: Client) -> np.ndarray:
    """For each worker, so far: CPU seconds, bytes received, bytes sent, and jobs."""

    def read(dask_worker: Any) -> list[float]:
        return [time.process_time(), *dask_worker.traffic.values(), dask_worker.state.executed_count]

    return np.array([figures for _, figures in sorted(client.run(read).items())])


def fit(X: np.ndarray, y: np.ndarray, n_trees: int) -> tuple[float, float, float, np.ndarray]:
    """Wall seconds; this process's CPU seconds in held-out prediction and in the rest; some probabilities."""
    predicting, held_out_vectors = [], loop.held_out_vectors

    def timed(*args: Any) -> Any:
        seconds, vectors = cpu_time(held_out_vectors, *args)
        predicting.append(seconds)
        return vectors

    began = time.perf_counter()
    with mock.patch.object(loop, "held_out_vectors", timed):
        seconds, model = cpu_time(GCForest(forests_config(n_trees) | {"n_jobs": N_WORKERS}).fit, X, y)
    wall = time.perf_counter() - began
    return wall, sum(predicting), seconds - sum(predicting), model.predict_proba(X[:2000])


def print_estimates(used: np.ndarray, predicting: float, rest: float, local_seconds: float) -> None:
    growing, _, _, n_jobs = used.sum(axis=0)
    received = used[:, 1].mean()
    returned = used[:, 2].sum() - (N_WORKERS - 1) * received  # workers also pass the data on
    print(f"\nWorkers: {growing:.1f} CPU s in {n_jobs:.0f} jobs.", end=" ")
    print(f"Each received {received / 1e6:.0f} MB; together they returned {returned / 1e6:.0f} MB.")
    print(f"Caller and scheduler: {predicting:.1f} CPU s of held-out prediction, {rest:.1f} of the rest.\n")
    print_header(["machines", "sending, s", "growing, s", "collecting, s", "predicting, s", "total, s"])
    print_row(["the caller alone", "", "", "", "", f"{local_seconds / CORES_A_MACHINE:.1f}"])
    for machines in (10, 100):
        sending = received * (1 + math.log2(machines)) / BYTES_A_SECOND  # holders pass it on
        grown = N_STAGES * math.ceil(n_jobs / N_STAGES / (machines * CORES_A_MACHINE)) * growing / n_jobs
        parts = [sending, grown, max(rest, returned / BYTES_A_SECOND), predicting / CORES_A_MACHINE]
        print_row([machines, *(f"{seconds:.1f}" for seconds in (*parts, sum(parts)))])


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--rows", type=int, default=200_000)
    arguments.add_argument("--trees", type=int, default=700, help="in each fold of each forest")
    options = arguments.parse_args()
    X, y = make_table(options.rows)
    warm_up = X[:500], y[:500], 2  # loads the libraries and the kernels
    fit(*warm_up)
    local_wall, *local_seconds, expected = fit(X, y, options.trees)
    with (
        LocalCluster(n_workers=N_WORKERS, threads_per_worker=1, **ON_LOOPBACK) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        client.run(load_kernels)  # a fit so small may pass a worker by
        fit(*warm_up)
        client.run(count_traffic)
        before = usage(client)
        wall, predicting, rest, proba = fit(X, y, options.trees)
        used = usage(client) - before
    print_header(["fitted on", "wall, s", "CPU, s", "wall against threads", "identical probabilities"])
    print_row([f"{N_WORKERS} threads", f"{local_wall:.1f}", f"{sum(local_seconds):.1f}", "", ""])
    times = [f"{wall:.1f}", f"{used[:, 0].sum() + predicting + rest:.1f}", f"{wall / local_wall - 1:+.0%}"]
    print_row([f"{N_WORKERS} workers", *times, np.array_equal(proba, expected)])
    print_estimates(used, predicting, rest, sum(local_seconds))


if __name__ == "__main__":
    main()
