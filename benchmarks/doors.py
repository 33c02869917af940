"""Every front door on made inputs of many shapes: the CPU time of each call on one thread, and memory."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import peers
from measure import cpu_time, peak_bytes, print_header, print_row
from scipy import sparse
from sklearn.datasets import load_iris, make_classification

import gcforest
from gcforest.cli.main import main as command

Data = tuple[Any, np.ndarray]


def table(n: int, width: int, n_classes: int = 2) -> Data:
    informative = min(width, 20)
    shape = {"n_informative": informative, "n_redundant": 0, "n_clusters_per_class": 1}
    return make_classification(n, width, n_classes=n_classes, random_state=0, **shape)


def frame(n: int) -> Data:
    X, y = table(n, 12)
    data = pd.DataFrame(X).add_prefix("x").mask(np.random.default_rng(0).random(X.shape) < 0.05)
    return data.assign(x0=[f"town {x:.1f}" for x in X[:, 0]], x1=X[:, 1] > 0), y


def words(n: int) -> Data:
    """About 50 of 5,000 words in each row, some of them typical of its class."""
    random, y = np.random.default_rng(0), np.arange(n) % 4
    columns = (5000 * random.random((n, 50)) ** 3).astype(np.int32)
    columns[:, :4] = 500 + 50 * y[:, None] + random.integers(150, size=(n, 4))
    rows = np.repeat(np.arange(n, dtype=np.int32), 50)
    return sparse.csr_array((random.random(columns.size) / 4, (rows, columns.ravel())), (n, 5000)), y


def waves(n: int, *shape: int) -> Data:
    """Noisy waves along the last axis, with a frequency for each of three classes."""
    random, y = np.random.default_rng(0), np.arange(n) % 3
    phases = np.outer(0.5 + 0.1 * y, np.arange(shape[-1])) + random.uniform(0, 7, (n, 1))
    return (np.sin(phases)[:, None] + 2 * random.normal(size=(n, *shape))).astype(np.float32), y


# By name, a function of the share of the rows to make. Half of the rows train.
INPUTS: dict[str, Callable[[float], Data]] = {
    "tiny: 150 x 4": lambda _: table(300, 4, 3),
    "tall: 100,000 x 20": lambda share: table(int(200_000 * share), 20),
    "wide: 1,000 x 5,000": lambda share: table(int(2000 * share), 5000),
    "200 classes: 10,000 x 30": lambda share: table(max(4000, int(20_000 * share)), 30, 200),
    "middling: 2,000 x 32": lambda share: table(int(4000 * share), 32, 4),
    "sparse: 20,000 x 5,000": lambda share: words(int(40_000 * share)),
    "DataFrame: 20,000 x 12": lambda share: frame(int(40_000 * share)),
    "series: 1,000 x 3 x 300": lambda share: waves(int(2000 * share), 3, 300),
    "images: 2,000 x 24 x 24": lambda share: waves(int(4000 * share), 24, 24),
}


def forests(n_trees: int, n_folds: int) -> list[dict[str, Any]]:
    kinds = "RandomForestClassifier", "ExtraTreesClassifier"
    return [{"type": kind, "n_folds": n_folds, "n_estimators": n_trees} for kind in kinds]


def cascade(y: np.ndarray) -> dict[str, Any]:
    levels = {"max_layers": 2, "early_stopping_rounds": 0, "random_state": 0}
    return {"cascade": levels | {"n_classes": len(set(y)), "estimators": forests(50, 3)}}


def scanning(X: Any) -> str | None:
    return None if X.ndim == 2 else "series" if X.shape[1] < X.shape[2] else "image"


def wcd_config(X: Any, y: np.ndarray) -> dict[str, Any]:
    return cascade(y) | {"net": {"windows": [max(2, X.shape[1] // 4)], "estimators": forests(30, 3)}}


DOORS: dict[str, Callable[[Any, np.ndarray], Any]] = {
    "GCForest": lambda X, y: gcforest.GCForest(cascade(y)),
    "gcForest": lambda X, y: gcforest.gcForest(X.shape[1], window=X.shape[1] // 2, random_state=0),
    "WCDForest": lambda X, y: gcforest.WCDForest(wcd_config(X, y)),
    "WCDForestClassifier": lambda X, y: gcforest.WCDForestClassifier(random_state=0),
    "DeepForestClassifier": lambda X, y: gcforest.DeepForestClassifier(scan=scanning(X), random_state=0),
    "DeepForestRegressor": lambda X, y: gcforest.DeepForestRegressor(scan=scanning(X), random_state=0),
    "MultiGrainedScanner": lambda X, y: gcforest.MultiGrainedScanner(scanning(X) or "series", random_state=0),
}
TAKES = {
    "GCForest": ("tiny", "tall", "wide", "200"),
    "gcForest": ("tiny", "middling"),
    "WCDForest": ("tiny", "middling"),
    "WCDForestClassifier": ("tiny", "middling"),
    "DeepForestClassifier": ("tiny", "tall", "wide", "200", "sparse", "DataFrame", "series", "images"),
    "DeepForestRegressor": ("tiny", "tall", "wide"),
    "MultiGrainedScanner": ("series", "images"),
    "the command": ("tiny", "DataFrame"),
}
CALLS = ["fit", "predict", "one row", "transform", "save", "load"]


def time_model(door: str, X: Any, y: np.ndarray, folder: Path) -> dict[str, float]:
    half, model, path = len(y) // 2, DOORS[door](X, y), folder / "model.gcf"
    figures = {"fit": cpu_time(model.fit, X[:half], y[:half])[0]}
    if hasattr(model, "predict"):
        figures["predict"], predicted = cpu_time(model.predict, X[half:])
        figures["accuracy"] = np.mean(np.round(predicted) == y[half:])
    if hasattr(model, "transform"):
        figures["transform"], _ = cpu_time(model.transform, X[half:])
    answer = getattr(model, "predict", None) or model.transform
    figures["one row"] = np.median([cpu_time(answer, X[i : i + 1])[0] for i in range(9)])
    figures["save"], _ = cpu_time(gcforest.save, model, path)
    figures["load"], _ = cpu_time(gcforest.load, path)
    return figures


def time_command(X: Any, y: np.ndarray, folder: Path) -> dict[str, float]:
    """Without the start of Python, which command.py measures. Fitting saves, and predicting loads."""
    data, half, model = pd.DataFrame(X).assign(y=y), len(y) // 2, str(folder / "model.gcf")
    figures = {}
    for call, rows in (("fit", data[:half]), ("predict", data[half:]), ("one row", data[:1])):
        rows.rename(columns="c{}".format).to_csv(path := str(folder / "data.csv"), index=False)
        train = ["train", path, "--target", "cy", "--output", model, "--quiet"]
        predict = ["predict", model, path, "--output", str(folder / "out.csv"), "--quiet"]
        figures[call], status = cpu_time(command, train if call == "fit" else predict)
        if status:
            sys.exit(status)
    return figures


def measure(door: str, name: str, share: float) -> dict[str, float]:
    X, y = INPUTS[name](share)
    with tempfile.TemporaryDirectory() as folder:
        for rows in (slice(60), slice(None)):  # the first pass loads code
            part = X[rows], (y if rows.stop is None else np.arange(60) % 2)
            figures = (
                time_command(*part, Path(folder))
                if door not in DOORS
                else time_model(door, *part, Path(folder))
            )
        figures["size"] = Path(folder, "model.gcf").stat().st_size / 1e6
    return figures | {"memory": peak_bytes() / 1e6}


def shapes(share: float, doors: list[str]) -> None:
    print_header(["door", "input", *(f"{call}, ms" for call in CALLS), "file, MB", "peak, MB", "accuracy"])
    for door in doors:
        for name in (name for name in INPUTS if name.startswith(TAKES[door])):
            figures = peers.run(measure, door, name, share)
            times = [
                f"{round(1e3 * figures[c], 1 if figures[c] < 0.01 else None):,}" if c in figures else ""
                for c in CALLS
            ]
            accuracy = f"{figures['accuracy']:.1%}" if "accuracy" in figures else ""
            print_row([door, name, *times, f"{figures['size']:.1f}", f"{figures['memory']:,.0f}", accuracy])


def fit_iris(door: str, engine: str) -> float:
    X, y = load_iris(return_X_y=True)
    model = DOORS[door](X, y)
    model.engine = engine
    if door == "MultiGrainedScanner":
        model.windows = [2]  # its default features come mostly from ferns, which no engine grows
    return min(cpu_time(model.fit, X, y)[0] for _ in range(5 if engine == "native" else 2))


def engines(doors: list[str]) -> None:
    print_header(["150 rows of iris", "fit, ms", 'with engine="sklearn"', "ratio"])
    for door in (door for door in doors if door in DOORS):
        ours, theirs = (peers.run(fit_iris, door, engine) for engine in ("native", "sklearn"))
        print_row([door, f"{1e3 * ours:.1f}", f"{1e3 * theirs:,.0f}", f"{theirs / ours:.0f}x"])


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--quick", action="store_true", help="a tenth of the rows")
    arguments.add_argument("--doors", nargs="+", choices=TAKES, default=list(TAKES))
    arguments.add_argument("--only", nargs="+", choices=["shapes", "engines"], default=["shapes", "engines"])
    options = arguments.parse_args()
    if "shapes" in options.only:
        shapes(0.1 if options.quick else 1, options.doors)
        print()
    if "engines" in options.only:
        engines(options.doors)


if __name__ == "__main__":
    main()
