"""The original's member types, with the defaults and argument names of the libraries it ran on."""

import warnings
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.svm import SVC

from gcforest.estimators.base_estimator import BaseClassifierWrapper
from gcforest.estimators.logistic import OneVsRestLogistic
from gcforest.estimators.wide_ridge import WideRidgeClassifier
from gcforest.utils.files import PathLike

_BOOLEANS = {"True": True, "true": True, "False": False, "false": False}
_RENAMED_VALUES = {
    ("max_features", "auto"): "sqrt",
    ("loss", "log"): "log_loss",
    ("loss", "deviance"): "log_loss",
    ("loss", "squared_loss"): "squared_error",
    ("penalty", "none"): None,
    ("gamma", "auto_deprecated"): "auto",
    ("objective", "reg:linear"): "reg:squarederror",
}
_COUNTS = {"max_depth", "max_iter", "n_estimators", "n_iter"}


def modern_args(est_class: Any, kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments for scikit-learn 0.20, as today's stricter scikit-learn spells them."""
    args, constraints = {}, getattr(est_class, "_parameter_constraints", {})
    for key, value in kwargs.items():
        if isinstance(value, str):
            if value == "warn":  # what get_params gave for a default that was about to change
                continue
            value = _RENAMED_VALUES.get((key, value), _BOOLEANS.get(value, value))
        elif isinstance(value, int) and value in (0, 1) and "boolean" in constraints.get(key, ()):
            value = bool(value)
        elif isinstance(value, float | bool) and value % 1 == 0 and key in _COUNTS:
            value = int(value)
        args[key] = value
    if args.get("min_impurity_split") in (None, 1e-7):  # the old defaults: stop only at pure nodes
        args.pop("min_impurity_split", None)
    args.pop("presort", None)  # it only ever affected speed
    return args


def _hide_logistic_deprecations() -> None:
    """Old configs depend on what is deprecated, so their users cannot act on it.

    Warning filters know no threads. This one is set once, when a config is checked, and stays in place.
    """
    message = "(The solver 'liblinear'|'C') was deprecated"
    if not any(getattr(pattern, "pattern", None) == message for _, pattern, *_ in warnings.filters):
        warnings.filterwarnings("ignore", message, FutureWarning)


class SKlearnBaseClassifier(BaseClassifierWrapper):
    """Subclass this to wrap a scikit-learn classifier: `super().__init__(name, TheClass, kwargs)`."""

    _defaults: ClassVar[dict[str, Any]] = {}

    def __init__(self, name: str, est_class: Any, est_args: Mapping[str, Any]) -> None:
        super().__init__(name, est_class, self._defaults | modern_args(est_class, est_args))
        if est_class is LogisticRegression:
            _hide_logistic_deprecations()


class GCRandomForestClassifier(SKlearnBaseClassifier):
    _defaults = {"n_estimators": 10}

    def __init__(self, name: str, kwargs: Mapping[str, Any]) -> None:
        super().__init__(name, RandomForestClassifier, kwargs)


class GCExtraTreesClassifier(SKlearnBaseClassifier):
    _defaults = {"n_estimators": 10}

    def __init__(self, name: str, kwargs: Mapping[str, Any]) -> None:
        super().__init__(name, ExtraTreesClassifier, kwargs)


class GCCompletelyRandomForestClassifier(GCExtraTreesClassifier):
    """One random feature and one random cut at each node."""

    def __init__(self, name: str, kwargs: Mapping[str, Any]) -> None:
        if kwargs.get("max_features", 1) != 1:
            raise ValueError("completely random trees have max_features 1; use ExtraTreesClassifier for more")
        super().__init__(name, {**kwargs, "max_features": 1})


class GCLR(SKlearnBaseClassifier):
    _defaults = {"solver": "liblinear"}

    def __init__(self, name: str, kwargs: Mapping[str, Any]) -> None:
        super().__init__(name, LogisticRegression, kwargs)
        args = self.est_args
        args.pop("n_jobs", None)
        multi_class, penalty = args.pop("multi_class", "ovr"), args.pop("penalty", "elasticnet")
        if multi_class not in ("ovr", "multinomial", "auto"):
            raise ValueError(f"multi_class must be 'ovr', 'multinomial' or 'auto'; got {multi_class!r}")
        if multi_class == "multinomial" and args["solver"] == "liblinear":
            raise ValueError(
                "multi_class 'multinomial' needs another solver than 'liblinear', such as 'lbfgs'"
            )
        if (
            args["solver"] == "liblinear"
            and isinstance(C := args.get("C"), float | int)
            and not 1e-30 <= C <= 1e30
        ):
            raise ValueError(f"C must lie between 1e-30 and 1e30, or liblinear may never end; got {C!r}")
        self.one_vs_rest = multi_class == "ovr" or args["solver"] == "liblinear"
        if penalty in ("l1", "l2"):
            args["l1_ratio"] = float(penalty == "l1")
        elif penalty is None:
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


class GCSVC(SKlearnBaseClassifier):
    """scikit-learn is dropping SVC's `probability`, in favour of calibrating the margins."""

    _calibration_folds = 0

    def __init__(self, name: str, kwargs: Mapping[str, Any]) -> None:
        super().__init__(name, SVC, kwargs)
        self.calibrated = bool(self.est_args.pop("probability", False))

    def fit(self, X: Any, y: Any, cache_dir: PathLike | None = None, **fit_args: Any) -> None:
        if self.calibrated:  # every fold needs a sample of each class
            self._calibration_folds = min(5, np.unique(y, return_counts=True)[1].min())
        super().fit(X, y, cache_dir, **fit_args)

    def _init_estimator(self) -> Any:
        est, folds = super()._init_estimator(), int(self._calibration_folds)
        return CalibratedClassifierCV(est, cv=folds, ensemble=False) if folds > 1 else est


class GCWideRidge(SKlearnBaseClassifier):
    def __init__(self, name: str, kwargs: Mapping[str, Any]) -> None:
        super().__init__(name, WideRidgeClassifier, kwargs)


class GCXGBClassifier(SKlearnBaseClassifier):
    _defaults = {"n_estimators": 100, "learning_rate": 0.1, "base_score": 0.5}

    def __init__(self, name: str, kwargs: Mapping[str, Any]) -> None:
        from xgboost import XGBClassifier  # slow to import

        super().__init__(name, XGBClassifier, kwargs)
        args = self.est_args
        _modernise_booster(args, ("multi:softprob", "multi:softmax"))
        args.pop("use_label_encoder", None)
        if args.get("missing") is None:
            args["missing"] = np.nan
        if args.get("scale_pos_weight") == 1:  # XGBoost warns about it with three classes or more
            del args["scale_pos_weight"]
        if args.get("booster") != "gblinear":
            depth = args.setdefault("max_depth", 3)
            exact_can = depth != 0 and args.get("colsample_bynode") in (None, 1)
            args.setdefault("tree_method", "exact" if exact_can else "hist")


class GCLGBMClassifier(SKlearnBaseClassifier):
    _defaults = {"verbose": -1}  # or it prints some lines for every tree

    def __init__(self, name: str, kwargs: Mapping[str, Any]) -> None:
        try:
            from lightgbm import LGBMClassifier
        except ImportError:
            raise ValueError("the type 'LGBMClassifier' needs LightGBM: pip install lightgbm") from None
        super().__init__(name, LGBMClassifier, kwargs)
        _modernise_booster(self.est_args, ("multiclass", "softmax"))


def _modernise_booster(args: dict[str, Any], softmax_objectives: tuple[str, ...]) -> None:
    args.pop("silent", None)
    for old, new in (("nthread", "n_jobs"), ("seed", "random_state")):
        if (value := args.pop(old, None)) is not None:
            args[new] = value
    # The library picks both from the labels, and misreads two classes if it is told to expect many.
    args.pop("num_class", None)
    if args.get("objective") in softmax_objectives:
        del args["objective"]
