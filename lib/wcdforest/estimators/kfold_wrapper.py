"""gcforest's KFoldWrapper, with the signature and the result that it has in WCDForest."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gcforest.estimators import get_estimator_class, kfold_wrapper
from gcforest.utils.files import PathLike
from gcforest.utils.metrics import accuracy_pb


class KFoldWrapper(kfold_wrapper.KFoldWrapper):
    def fit_transform(  # type: ignore[override]
        self,
        X: Any,
        y: Any,
        y_stratify: Any = None,
        cache_dir: PathLike | None = None,
        eval_metrics: Sequence[kfold_wrapper.Metric] | None = None,
        keep_model_in_mem: bool = True,
    ) -> tuple[list[np.ndarray], float]:
        """Returns the held-out vectors in a list, and their first metric: by default, their accuracy."""
        results = super().fit_transform(X, y, y_stratify, cache_dir, None, eval_metrics, keep_model_in_mem)
        if eval_metrics:
            return results, eval_metrics[0][1](np.asarray(y), results[0])
        codes = np.unique(np.ravel(y), return_inverse=True)[1]
        return results, accuracy_pb(np.repeat(codes, results[0][..., 0].size // len(codes)), results[0])


def get_estimator_kfold(
    name: str, n_splits: int, est_type: str, est_args: Mapping[str, Any], random_state: int | None = None
) -> KFoldWrapper:
    return KFoldWrapper(name, n_splits, get_estimator_class(est_type), est_args, random_state)
