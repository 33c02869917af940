"""The original's member types, with the defaults and argument names of the libraries it ran on."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier

from gcforest.estimators.base_estimator import BaseClassifierWrapper
from gcforest.estimators.logistic import OneVsRestLogistic


def modern_args(kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments for scikit-learn 0.20, as today's scikit-learn spells them."""
    booleans = {"True": True, "true": True, "False": False, "false": False}
    args = {
        key: booleans.get(value, value) if isinstance(value, str) else value for key, value in kwargs.items()
    }
    if args.get("max_features") == "auto":
        args["max_features"] = "sqrt"
    if args.get("loss") in ("log", "deviance"):
        args["loss"] = "log_loss"
    if args.get("min_impurity_split") is None:
        args.pop("min_impurity_split", None)
    args.pop("presort", None)  # it only ever affected speed
    return args


class SKlearnBaseClassifier(BaseClassifierWrapper):
    """Subclass this to wrap a scikit-learn classifier: `super().__init__(name, TheClass, kwargs)`."""

    def __init__(self, name: str, est_class: Any, est_args: Mapping[str, Any]) -> None:
        super().__init__(name, est_class, modern_args(est_args))


class GCRandomForestClassifier(SKlearnBaseClassifier):
    def __init__(self, name: str, kwargs: Mapping[str, Any]) -> None:
        super().__init__(name, RandomForestClassifier, {"n_estimators": 10, **kwargs})


class GCExtraTreesClassifier(SKlearnBaseClassifier):
    def __init__(self, name: str, kwargs: Mapping[str, Any]) -> None:
        super().__init__(name, ExtraTreesClassifier, {"n_estimators": 10, **kwargs})


class GCCompletelyRandomForestClassifier(GCExtraTreesClassifier):
    """One random feature and one random cut at each node."""

    def __init__(self, name: str, kwargs: Mapping[str, Any]) -> None:
        if kwargs.get("max_features", 1) != 1:
            raise ValueError("completely random trees have max_features 1; use ExtraTreesClassifier for more")
        super().__init__(name, {**kwargs, "max_features": 1})


class GCLR(SKlearnBaseClassifier):
    def __init__(self, name: str, kwargs: Mapping[str, Any]) -> None:
        super().__init__(name, LogisticRegression, {"solver": "liblinear", **kwargs})
        args = self.est_args
        args.pop("n_jobs", None)
        multi_class, penalty = args.pop("multi_class", "ovr"), args.pop("penalty", "elasticnet")
        if multi_class not in ("ovr", "multinomial", "auto"):
            raise ValueError(f"multi_class must be 'ovr', 'multinomial' or 'auto'; got {multi_class!r}")
        if multi_class == "multinomial" and args["solver"] == "liblinear":
            raise ValueError(
                "multi_class 'multinomial' needs another solver than 'liblinear', such as 'lbfgs'"
            )
        self.one_vs_rest = multi_class == "ovr" or args["solver"] == "liblinear"
        if penalty in ("l1", "l2"):
            args["l1_ratio"] = float(penalty == "l1")
        elif penalty in (None, "none"):
            args["C"] = np.inf
        elif penalty != "elasticnet":
            raise ValueError(f"penalty must be 'l1', 'l2', 'elasticnet' or 'none'; got {penalty!r}")

    def _init_estimator(self) -> Any:
        est = super()._init_estimator()
        return OneVsRestLogistic(est) if self.one_vs_rest else est


class GCSGDClassifier(SKlearnBaseClassifier):
    def __init__(self, name: str, kwargs: Mapping[str, Any]) -> None:
        args = dict(kwargs)
        epochs = args.pop("n_iter", None) or args.get("max_iter") or (5 if args.get("tol") is None else 1000)
        super().__init__(name, SGDClassifier, {"tol": None, **args, "max_iter": epochs})


class GCXGBClassifier(SKlearnBaseClassifier):
    def __init__(self, name: str, kwargs: Mapping[str, Any]) -> None:
        from xgboost import XGBClassifier  # slow to import

        defaults = {"n_estimators": 100, "max_depth": 3, "learning_rate": 0.1, "base_score": 0.5}
        super().__init__(name, XGBClassifier, {**defaults, "tree_method": "exact", **kwargs})
        args = self.est_args
        args.pop("silent", None)
        for old, new in (("nthread", "n_jobs"), ("seed", "random_state")):
            if (value := args.pop(old, None)) is not None:
                args[new] = value
        if args.get("missing") is None:
            args["missing"] = np.nan
        # XGBoost picks both from the labels, and misreads two classes if it is told "multi".
        args.pop("num_class", None)
        if args.get("objective") in ("multi:softprob", "multi:softmax"):
            del args["objective"]
