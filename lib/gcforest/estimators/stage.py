"""A stage: members fitted on the same rows. A grain of the scanner and a level of the cascade are stages."""

import copy
import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from gcforest.estimators.jobs import Job, job_results, run_jobs
from gcforest.estimators.member import FoldModel, Member
from gcforest.estimators.resuming import CHECKPOINTS
from gcforest.estimators.rows import Rows, chunks
from gcforest.estimators.target import Target

LOGGER = logging.getLogger(__name__)
INNER_FOLDS = 3

Predictor = Callable[[np.ndarray], np.ndarray]
# Turns a chunk's vectors (samples, windows, outputs) into what is kept of them, a row for each sample.
Reducer = Callable[[np.ndarray], np.ndarray]


def fit_members(members: Sequence[Member], rows: Rows, target: Target, n_jobs: int | None = None) -> None:
    if (checkpoints := CHECKPOINTS.get()) is None:
        _fit_members(members, rows, target, n_jobs)
    else:
        checkpoints.fit(members, rows, target, partial(_fit_members, members, rows, target, n_jobs))


def _fit_members(members: Sequence[Member], rows: Rows, target: Target, n_jobs: int | None) -> None:
    plans = [member.plan_fit(rows, target) for member in members]
    jobs = [job for folds in plans for fold_jobs, _ in folds for job in fold_jobs]
    only_forests = all(member.forest_options() for member in members)
    # Sums in BLAS depend on its number of threads, and the jobs already fill the cores.
    with (
        nullcontext() if only_forests else _thread_pools().limit(limits=1, user_api="blas"),
        closing(job_results(jobs, _threads(members, n_jobs))) as results,
    ):
        for member, folds in zip(members, plans, strict=True):
            member.models = [join(islice(results, len(fold_jobs))) for fold_jobs, join in folds]
        next(results, None)  # joblib warns unless it is read to its end


def held_out_vectors(
    members: Sequence[Member],
    rows: Rows,
    target: Target,
    n_jobs: int | None = None,
    reduce: Reducer | None = None,
) -> list[np.ndarray]:
    """Each member's vectors (samples, windows, outputs) for its training samples, by models blind to them."""
    dtype = np.float64 if target.classes is None else np.float32
    outputs, jobs = [_Output(rows.n_samples, reduce, dtype) for _ in members], []
    for member, output in zip(members, outputs, strict=True):
        for model, predict, samples in _held_out_predictors(member, rows, target, n_jobs):
            jobs += _prediction_jobs([model], predict, rows, samples, output)
    run_jobs(jobs, _threads(members, n_jobs), shared_memory=True)
    return [output.values for output in outputs]


def predict_vectors(
    members: Sequence[Member], rows: Rows, n_jobs: int | None = None, reduce: Reducer | None = None
) -> list[np.ndarray]:
    """Each member's vectors (samples, windows, outputs) for new samples: the mean over its folds."""
    outputs, jobs = [_Output(rows.n_samples, reduce, None) for _ in members], []
    for member, output in zip(members, outputs, strict=True):
        models = member.models
        predict = partial(_mean, [model.predictor(rows) for model in models])
        jobs += _prediction_jobs(models, predict, rows, np.arange(rows.n_samples), output)
    run_jobs(jobs, _threads(members, n_jobs), shared_memory=True)
    return [output.values for output in outputs]


def _held_out_predictors(
    member: Member, rows: Rows, target: Target, n_jobs: int | None
) -> list[tuple[FoldModel, Predictor, np.ndarray]]:
    if member.n_folds == 1:
        if member.legacy_leak and member.engine == "sklearn":
            LOGGER.warning(
                "%s scores its own training rows, as in the original; that leaks labels", member.name
            )
        elif member.has_out_of_bag(rows, target):
            (model,) = member.models
            return [(model, model.out_of_bag_predictor(rows, target), np.arange(rows.n_samples))]
        else:
            member = copy.copy(member)
            member.n_folds, member.random_state = INNER_FOLDS, member.seed
            fit_members([member], rows, target, n_jobs)
    splits = zip(member.models, member.splits(target), strict=True)
    return [(model, model.predictor(rows), held_out) for model, (_, held_out) in splits]


def _mean(predictors: list[Predictor], samples: np.ndarray) -> np.ndarray:
    total = predictors[0](samples)
    for predict in predictors[1:]:
        total += predict(samples)
    total /= len(predictors)
    return total


class _Output:
    """The array that jobs fill, a chunk of samples each. The first chunk decides its shape."""

    values: np.ndarray

    def __init__(self, n_samples: int, reduce: Reducer | None, dtype: Any) -> None:
        self._n_samples, self._reduce, self._dtype, self._lock = n_samples, reduce, dtype, threading.Lock()

    def fill(self, predict: Predictor, samples: np.ndarray) -> None:
        vectors = np.asarray(predict(samples), self._dtype)
        kept = vectors if self._reduce is None else self._reduce(vectors)
        with self._lock:
            if not hasattr(self, "values"):
                self.values = np.empty((self._n_samples, *kept.shape[1:]), kept.dtype)
        self.values[samples] = kept


def _prediction_jobs(
    models: list[FoldModel], predict: Predictor, rows: Rows, samples: np.ndarray, output: _Output
) -> list[Job]:
    seconds = sum(model.seconds_a_row for model in models) * rows.n_positions
    batches = [
        samples[chunk] for chunk in chunks(len(samples), models[0].rows_a_job(rows) // rows.n_positions)
    ]
    return [Job(output.fill, (predict, batch), seconds * len(batch)) for batch in batches]


def _threads(members: Sequence[Member], n_jobs: int | None) -> int | None:
    """`n_jobs` or, where every member's entry limits its own threads, the most that any allows."""
    limits = [member.est_args.get("n_jobs") or member.est_args.get("nthread") or -1 for member in members]
    return max(limits) if n_jobs is None and min(limits) > 0 else n_jobs


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
