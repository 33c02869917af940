"""Members by the name in a config's `type`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.utils import all_estimators

from gcforest.estimators import sklearn_estimators as wrappers
from gcforest.estimators.base_estimator import BaseClassifierWrapper
from gcforest.utils.schema import suggestion

MemberType = Callable[[str, Mapping[str, Any]], Any]

BUILT_IN: dict[str, MemberType] = {
    "RandomForestClassifier": wrappers.GCRandomForestClassifier,
    "ExtraTreesClassifier": wrappers.GCExtraTreesClassifier,
    "CompletelyRandomForestClassifier": wrappers.GCCompletelyRandomForestClassifier,
    "LogisticRegression": wrappers.GCLR,
    "SGDClassifier": wrappers.GCSGDClassifier,
    "XGBClassifier": wrappers.GCXGBClassifier,
    "SVC": wrappers.GCSVC,
    "WideRidgeClassifier": wrappers.GCWideRidge,
}
_NEEDING_A_PACKAGE: dict[str, MemberType] = {"LGBMClassifier": wrappers.GCLGBMClassifier}
_registered: dict[str, MemberType] = {}


@dataclass(frozen=True)
class Wrapping:
    """The member type of any class with scikit-learn's interface."""

    est_class: Any

    def __call__(self, name: str, args: Mapping[str, Any]) -> BaseClassifierWrapper:
        return wrappers.SKlearnBaseClassifier(name, self.est_class, args)


# The forests of a window layer whose targets are numbers.
FOR_NUMBERS: dict[str, MemberType] = {
    "RandomForestClassifier": Wrapping(RandomForestRegressor),
    "ExtraTreesClassifier": Wrapping(ExtraTreesRegressor),
}


def register_estimator(est_type: str, est_class: type) -> None:
    """Let configs name `est_class`: a classifier, or a subclass of `SKlearnBaseClassifier`."""
    if not isinstance(est_class, type) or not hasattr(est_class, "fit"):
        raise ValueError(f"register_estimator needs a class with a fit method; got {est_class!r}")
    _registered[est_type] = est_class if issubclass(est_class, BaseClassifierWrapper) else Wrapping(est_class)  # type: ignore[assignment]


@cache
def _sklearn_classifiers() -> dict[str, type]:
    return dict(all_estimators("classifier"))


def get_estimator_class(est_type: str) -> MemberType:
    """What to call, with a name and a dict of arguments, to make a member of this type."""
    known = BUILT_IN | _NEEDING_A_PACKAGE | _registered
    if est_type in known:
        return known[est_type]
    if est_type in _sklearn_classifiers():
        return Wrapping(_sklearn_classifiers()[est_type])
    raise ValueError(
        f"unknown estimator type {est_type!r} (gcforest.register_estimator adds your own)"
        + suggestion(est_type, [*known, *_sklearn_classifiers()])
    )


def get_estimator(name: str, est_type: str, est_args: Mapping[str, Any]) -> Any:
    return get_estimator_class(est_type)(name, est_args)
