"""Objects of other libraries and of users, stored by skops, which builds only the types it is allowed."""

import io
import pickle
import pkgutil
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from gcforest.records.archive import checked_zip
from gcforest.records.foreign_checks import check_foreign
from gcforest.records.trust import Trust, full_name

# What skops would not trust by itself. Those that hold indices are looked at in `foreign_checks`.
_KNOWN_PARTS = re.compile(
    r"""numpy\.dtype | builtins\.(dict|object) | functools\.partial | sklearn\.(
        tree\._tree\.Tree
        | ensemble\._hist_gradient_boosting\.predictor\.TreePredictor
        | neighbors\._(kd_tree\.KD|ball_tree\.Ball)Tree(64)?
        | metrics\._dist_metrics\.(Euclidean|Manhattan|Chebyshev|Minkowski)Distance64
        | metrics\._scorer\._(Passthrough)?Scorer
        | metrics\._(classification|ranking|regression)\.[a-z]\w+
        | model_selection\._split\.[A-Z]\w+(Fold|Out|Split) | model_selection\._split\.KFold
        | feature_selection\._univariate_selection\.(f_classif|f_regression|chi2)
        | calibration\._(CalibratedClassifier|SigmoidCalibration|TemperatureScaling)
        | neural_network\._stochastic_optimizers\.(Adam|SGD)Optimizer
        | gaussian_process\.kernels\.[A-Z]\w+
        | gaussian_process\._gpc\._BinaryGaussianProcessClassifierLaplace
        | multiclass\._ConstantPredictor
        | _loss\.loss\.HalfTweedieLoss(Identity)?
        | utils\.(_bunch\.Bunch|validation\.check_array)
    )""",
    re.VERBOSE,
)


class Unsavable(ValueError):
    pass


def visit_parts(value: Any, visit: Callable[[Any], object]) -> None:
    """Call `visit` on `value` and on all that it holds, each before its own parts. Nothing is written."""

    class Visitor(pickle.Pickler):
        def persistent_id(self, part: Any) -> int | None:
            visit(part)
            return 0 if isinstance(part, np.ndarray) and not part.dtype.hasobject else None

    Visitor(io.BytesIO()).dump(value)


def dump(value: Any) -> bytes:
    import skops.io  # slow to import

    try:
        visit_parts(value, id)  # skops would store a lambda or a local class by a name that finds nothing
        return skops.io.dumps(value)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise Unsavable(f"{type(value).__name__} cannot be saved: {error}") from None


def load(data: bytes, trust: Trust) -> Any:
    import skops.io

    checked_zip(io.BytesIO(data)).close()
    names = skops.io.get_untrusted_types(data=data)
    trust.require(name for name in names if not _is_known(name))
    value = skops.io.loads(data, trusted=names)
    check_foreign(value, visit_parts)
    return value


def _is_known(name: str) -> bool:
    """What one of those modules has only imported does not count."""
    return bool(_KNOWN_PARTS.fullmatch(name)) and full_name(pkgutil.resolve_name(name)) == name
