"""Which classes and functions a file may name."""

import pkgutil
import re
from collections.abc import Iterable
from typing import Any

from sklearn.base import BaseEstimator

from gcforest.records.archive import Refusal

_BOOSTERS = re.compile(r"(xgboost\.XGB(RF)?|lightgbm\.LGBM)(Classifier|Regressor)")
_SKLEARN_PACKAGES = """
    calibration compose discriminant_analysis dummy ensemble gaussian_process kernel_ridge linear_model
    cross_decomposition model_selection multiclass multioutput naive_bayes neighbors neural_network pipeline
    semi_supervised svm tree frozen isotonic
"""


def full_name(item: Any) -> str:
    """The name of a class or a function. A library's estimator has its public one, which lasts."""
    name = f"{item.__module__}.{item.__qualname__}"
    public = re.sub(r"^(sklearn\.\w+|xgboost|lightgbm)\.[\w.]+\.(\w+)$", r"\1.\2", name)
    return public if _library_estimator(public) is item else name


def _library_estimator(name: str) -> type | None:
    package, _, last = name.rpartition(".")
    is_sklearn = package in (f"sklearn.{part}" for part in _SKLEARN_PACKAGES.split())
    if not is_sklearn and not _BOOSTERS.fullmatch(name):
        return None
    try:
        found = vars(pkgutil.resolve_name(package)).get(last)
    except ImportError:
        raise Refusal(f"it needs the package {package}, which is not installed") from None
    return found if isinstance(found, type) and issubclass(found, BaseEstimator) else None


class Trust:
    """The libraries' estimators, and the classes and functions, or their names, that the user vouches for."""

    def __init__(self, trusted: Iterable[Any] = ()) -> None:
        if isinstance(trusted, str) or callable(trusted):
            trusted = [trusted]
        items = list(trusted) if isinstance(trusted, Iterable) else [trusted]
        if not all(isinstance(item, str) or hasattr(item, "__qualname__") for item in items):
            raise ValueError(f"trusted must list classes, functions or their full names; got {trusted!r:.80}")
        self._given = {item if isinstance(item, str) else full_name(item): item for item in items}
        self.used = False  # whether the file needed any of them

    def resolve(self, name: str) -> Any:
        if (found := _library_estimator(name)) is not None:
            return found
        self.require([name])
        if not isinstance(self._given[name], str):
            return self._given[name]
        try:
            return pkgutil.resolve_name(name)
        except (ImportError, AttributeError, ValueError) as error:
            raise Refusal(f"it needs {name}, which cannot be imported: {error}") from None

    def require(self, names: Iterable[str]) -> None:
        names = sorted(names)
        if missing := [name for name in names if name not in self._given]:
            raise Refusal(
                f"it needs code that gcforest does not trust by itself; if you do, load it with "
                f"trusted={missing!r:.1000}"
            )
        self.used |= bool(names)
