"""Deep forest: multi-grained scanning feeding a cascade of forests that picks its own depth."""

from importlib import import_module
from typing import Any

from gcforest.version import __version__ as __version__

# Each name's module is imported on first use, so that importing the package costs nothing.
_MODULE_OF = {
    "DeepForestClassifier": "deep_forest",
    "DeepForestRegressor": "deep_forest",
    "GCForest": "gcforest",
    "gcForest": "flat",
    "MultiGrainedScanner": "scanning.scanner",
    "WCDForest": "weighted",
    "WCDForestClassifier": "weighted_classifier",
    "plot_history": "inspection.plots",
    "plot_importances": "inspection.plots",
    "class_evidence": "inspection.evidence",
    "plot_evidence": "inspection.evidence",
    "load": "storage",
    "save": "storage",
    "load_json": "utils.config_utils",
    "register_estimator": "estimators.member_types",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_MODULE_OF])
