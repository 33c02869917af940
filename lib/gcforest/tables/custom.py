"""Members that the user gives as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any

from sklearn.base import clone, is_classifier, is_regressor
from sklearn.utils.validation import has_fit_parameter

from gcforest.estimators.target import Target
from gcforest.tables.recipe import Kinds


def custom_kinds(members: Sequence[Any], target: Target, seed: int) -> Kinds:
    """Each entry is an estimator, or a pair of a name and an estimator."""
    if not members:
        raise ValueError("members is empty; give at least one estimator, or None for the defaults")
    kinds: Kinds = {}
    for i, entry in enumerate(members):
        named = isinstance(entry, tuple | list) and len(entry) == 2 and isinstance(entry[0], str)
        name, given = entry if named else (f"{type(entry).__name__.lower()}{i}", entry)
        _check(given, f"members[{i}]", target)
        if name in kinds:
            raise ValueError(f"members[{i}] repeats the name {name!r}; each member needs its own")
        # Each level seeds its members, but does not reach into a pipeline.
        estimator = clone(given)
        nested = [key for key, value in estimator.get_params().items() if value is None and "__" in key]
        estimator.set_params(**{key: seed for key in nested if key.endswith("__random_state")})
        kinds[name] = type(estimator), estimator.get_params(deep=False)
    return kinds


def _check(estimator: Any, where: str, target: Target) -> None:
    role, fits_role = ("regressor", is_regressor) if target.classes is None else ("classifier", is_classifier)
    if isinstance(estimator, type) or not hasattr(estimator, "__sklearn_tags__") or not fits_role(estimator):
        raise ValueError(f"{where} must be an instance of a scikit-learn {role}; got {estimator!r:.80}")
    if role == "classifier" and not any(
        hasattr(estimator, m) for m in ("predict_proba", "decision_function")
    ):
        raise ValueError(f"{where} = {estimator!r:.80} has neither predict_proba nor decision_function")
    if target.weights is not None and not has_fit_parameter(estimator, "sample_weight"):
        raise ValueError(
            f"{where} = {estimator!r:.80} takes no sample_weight; drop it, or fit without weights"
        )
