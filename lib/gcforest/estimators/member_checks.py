"""Finding the mistakes in a member's arguments before anything is trained."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils._param_validation import validate_parameter_constraints

from gcforest.estimators.base_estimator import BaseClassifierWrapper, parameter_names
from gcforest.estimators.member_types import get_estimator_class
from gcforest.estimators.sklearn_estimators import GCLR, GCXGBClassifier
from gcforest.utils.schema import ConfigError, nearest, suggestion


def check_member(est_type: str, est_args: Mapping[str, Any], path: str) -> None:
    """Raise ConfigError unless a member can be built from the entry at `path`."""
    try:
        member_type = get_estimator_class(est_type)
    except ValueError as error:
        raise ConfigError(f"{path}.type: {error}") from None
    try:
        wrapper = member_type("check", {**est_args, "random_state": 0})
        if isinstance(wrapper, BaseClassifierWrapper):
            _check_arguments(wrapper, path)
            _rehearse(wrapper)
    except ConfigError:
        raise
    except (TypeError, ValueError) as error:
        raise ConfigError(f"{path}: {str(error).splitlines()[0]}") from None


def _check_arguments(wrapper: BaseClassifierWrapper, path: str) -> None:
    est_class = wrapper.est_class
    known = parameter_names(est_class)
    takes_any = "**" in known
    if takes_any and hasattr(est_class, "get_params"):
        known |= set(est_class().get_params())
    constraints = getattr(est_class, "_parameter_constraints", {})
    for key, value in wrapper.est_args.items():
        where = f"{path}.{key} = {value!r:.80}"
        if key not in known and key != "random_state" and (not takes_any or nearest(key, known, cutoff=0.88)):
            raise ConfigError(f"{where}: not a parameter of {est_class.__name__}{suggestion(key, known)}")
        try:
            validate_parameter_constraints(constraints, {key: value}, est_class.__name__)
        except ValueError as error:
            raise ConfigError(f"{where}: {error}") from None
    args = wrapper.est_args
    if "bootstrap" in known and (args.get("oob_score") or args.get("max_samples")):
        forest = wrapper._init_estimator()
        if hasattr(forest, "criterion") and not forest.bootstrap:
            raise ConfigError(f"{path}: oob_score and max_samples need bootstrap to be true")


def _rehearse(wrapper: BaseClassifierWrapper) -> None:
    """Fit a few rows, for the members that look at their arguments only then."""
    if isinstance(wrapper, GCXGBClassifier):
        rounds = wrapper.est_args["n_estimators"]
        if not isinstance(rounds, int | np.integer) or rounds < 1:
            raise ValueError(f"n_estimators must be a whole number, 1 or more; got {rounds!r}")
        wrapper.est_args.update(
            n_estimators=1, n_jobs=1, monotone_constraints=None, interaction_constraints=None
        )
    elif isinstance(wrapper, GCLR):
        wrapper.est_args["class_weight"] = None
    else:
        return
    with warnings.catch_warnings(action="ignore"):
        wrapper.fit(np.eye(4), np.arange(4) % 2)
