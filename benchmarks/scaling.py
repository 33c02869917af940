"""Ten times the rows: what they cost in time and memory, and what they gain in accuracy.

The table is made: 50 features, two classes of 16 clusters each, and a twentieth of the labels drawn at
random. Each fit has a process of its own and one thread. Memory is read from /proc, so this needs Linux.
"""

import argparse
import logging
import pickle
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import peers
from measure import cpu_time, print_header, print_row

N_TEST = 20_000
MODELS = ("DeepForestClassifier", "GCForest", "scikit-learn")


def make_table(n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.datasets import make_classification

    shape = {"n_informative": 20, "n_redundant": 10, "n_clusters_per_class": 16}
    X, y = make_classification(n_rows, 50, flip_y=0.05, random_state=0, **shape)
    return X.astype(np.float32), y


def forests_config(n_trees: int) -> dict[str, Any]:
    """Two levels, each a random forest and extra trees in three folds, grown to full depth."""
    kinds = ("RandomForestClassifier", "ExtraTreesClassifier")
    members = [{"type": kind, "n_folds": 3, "n_estimators": n_trees, "max_depth": None} for kind in kinds]
    levels = {"max_layers": 2, "early_stopping_rounds": 2}
    return {"cascade": {"n_classes": 2, "random_state": 0, "estimators": members, **levels}}


def make_model(name: str) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    import gcforest

    if name == "GCForest":
        return gcforest.GCForest(forests_config(10))
    if name == "DeepForestClassifier":
        return gcforest.DeepForestClassifier(max_layers=2, random_state=0)
    return RandomForestClassifier(10, random_state=0)


class LevelClock(logging.Handler):
    """Notes the CPU time whenever the cascade reports a level."""

    def __init__(self) -> None:
        super().__init__()
        self.times = [time.process_time()]
        logger = logging.getLogger("gcforest.cascade.loop")
        logger.setLevel(logging.INFO)
        logger.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        if "held-out" in record.getMessage():
            self.times.append(time.process_time())


def resident_bytes(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))


def measure(name: str, folder: str, n_rows: int) -> dict[str, Any]:
    X, y = (np.load(Path(folder, file), mmap_mode="r") for file in ("X.npy", "y.npy"))
    X_test, y_test = np.array(X[-N_TEST:]), np.array(y[-N_TEST:])
    make_model(name).fit(X_test[:2000], y_test[:2000])  # loads the libraries and the kernels
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    idle, clock = resident_bytes("VmRSS"), LevelClock()
    seconds, model = cpu_time(make_model(name).fit, X[:n_rows], y[:n_rows])
    return {
        "peak": resident_bytes("VmHWM") - idle,  # the mapped rows count, since every one is read
        "levels": np.diff(clock.times).tolist() or [seconds],
        "accuracy": float(np.mean(model.predict(X_test) == y_test)),
        "model": len(pickle.dumps(model, protocol=5)),
    }


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--rows", type=int, default=1_000_000, help="the larger of the two sizes")
    arguments.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for file, array in zip(("X", "y"), make_table(options.rows + N_TEST), strict=True):
            np.save(Path(folder, file), array)
        memory = ["model, MB", "peak, MB", "peak less model, against the data"]
        print_header(["model", "rows", "CPU seconds of each level", "against a tenth", "accuracy", *memory])
        for name in options.models:
            before = None
            for n_rows in (options.rows // 10, options.rows):
                result = peers.run(measure, name, folder, n_rows)
                levels, peak, model = result["levels"], result["peak"], result["model"]
                growth = [] if before is None else np.divide(levels, before)
                times = [", ".join(f"{value:.1f}" for value in values) for values in (levels, growth)]
                sizes = [f"{model / 1e6:.0f}", f"{peak / 1e6:.0f}", f"{(peak - model) / (n_rows * 200):.1f}"]
                print_row([name, f"{n_rows:,}", *times, f"{result['accuracy']:.2%}", *sizes])
                before = levels


if __name__ == "__main__":
    main()
