"""Small models of every front door, with data for them. The robustness checks and the tests share them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import gcforest


class Case(NamedTuple):
    model: Any
    X: Any
    y: Any

    def fitted(self) -> Any:
        return self.model.fit(self.X, self.y)


def outputs(model: Any, X: Any) -> np.ndarray:
    """Probabilities, or else numbers or features."""
    return next(
        getattr(model, name) for name in ("predict_proba", "predict", "transform") if hasattr(model, name)
    )(X)


def samples(*shape: int) -> tuple[np.ndarray, np.ndarray]:
    """Noise, shifted by each sample's label. The draws are the same in every version of NumPy."""
    y = np.arange(shape[0]) % 3
    return (np.random.RandomState(0).normal(size=shape).T + y * 0.8).T, y


def table(n: int) -> tuple[pd.DataFrame, np.ndarray]:
    X, y = samples(n, 3)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    frame.loc[::7, "b"] = np.nan
    frame["town"] = pd.Categorical([f"town {i % 11}" for i in range(n)])
    frame["day"] = pd.date_range("2020-01-01", periods=n)
    return frame, y


def entry(kind: str = "RandomForestClassifier", **arguments: Any) -> dict[str, Any]:
    trees = {"n_estimators": 2} if "Forest" in kind or "Trees" in kind else {}
    return {"type": kind, "n_folds": 2} | trees | arguments


def cascade(*entries: dict[str, Any], **settings: Any) -> dict[str, Any]:
    usual = {"n_classes": 3, "max_layers": 2, "early_stopping_rounds": 0, "random_state": 0}
    return usual | {"estimators": list(entries or (entry(), entry("ExtraTreesClassifier")))} | settings


def net() -> dict[str, Any]:
    def layer(kind: str, name: str, bottoms: list[str], tops: list[str], **settings: Any) -> dict[str, Any]:
        return {"type": f"FG{kind}Layer", "name": name, "bottoms": bottoms, "tops": tops} | settings

    scan = {"win_x": 3, "win_y": 3, "pad_x": 1, "n_classes": 3, "estimators": [entry(), entry()]}
    layers = [
        layer("Win", "scan", ["X", "y"], ["a", "b"], **scan),
        layer("Weight", "weigh", ["a", "b", "y"], ["c", "d"]),
        layer("Pool", "pool", ["c", "d"], ["e", "f"], win_x=2, win_y=2),
        layer("Concat", "join", ["e", "f"], ["g"]),
    ]
    return {"outputs": ["g", "X"], "layers": layers}


def weighted() -> dict[str, Any]:
    return {"net": {"windows": [2], "estimators": [entry()] * 2, "random_state": 0}, "cascade": cascade()}


def _deep(engine: str, kind: str = "Classifier", **settings: Any) -> Any:
    return getattr(gcforest, f"DeepForest{kind}")(n_estimators=3, random_state=0, engine=engine, **settings)


def _named(data: tuple[Any, np.ndarray]) -> tuple[Any, np.ndarray]:
    return data[0], np.array(["low", "middle", "high"])[data[1]]


_FLAT = {"n_mgsRFtree": 3, "n_cascadeRF": 1, "n_cascadeRFtree": 4, "random_state": 0}
_WCD = {"windows": [2], "n_estimators": 2, "n_forests": 2, "n_folds": 2, "max_layers": 2, "random_state": 0}

# By name, a function of the engine and the number of samples.
CASES: dict[str, Callable[[str, int], Case]] = {
    "config": lambda engine, n: Case(
        gcforest.GCForest({"net": net(), "cascade": cascade(look_indexs_cycle=[[0, 1], [0]])}, engine),
        *_named(samples(n, 1, 5, 4)),
    ),
    "flat": lambda engine, n: Case(
        gcforest.gcForest([3, 3], window=2, engine=engine, **_FLAT), *samples(n, 9)
    ),
    "weighted config": lambda engine, n: Case(gcforest.WCDForest(weighted(), engine), *samples(n, 4)),
    "weighted": lambda engine, n: Case(gcforest.WCDForestClassifier(engine=engine, **_WCD), *samples(n, 4)),
    "classifier": lambda engine, n: Case(_deep(engine), *_named(table(n))),
    "regressor": lambda engine, n: Case(
        _deep(engine, "Regressor"), table(n)[0], samples(n, 3)[0].sum(axis=1)
    ),
    "images": lambda engine, n: Case(_deep(engine, scan="image"), *samples(n, 6, 6)),
    "scanner": lambda engine, n: Case(
        gcforest.MultiGrainedScanner("series", n_estimators=2, random_state=0, engine=engine),
        *samples(n, 2, 20),
    ),
}
