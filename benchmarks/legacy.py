"""Legacy scripts and configs under both engines, on one thread. Times are CPU seconds."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from measure import Split, cpu_time, load, parser, peak_bytes, print_header, print_row

from gcforest import GCForest, gcForest

ENGINES = ("native", "sklearn")


def load_kernels() -> None:
    X, y = np.random.default_rng(0).random((20, 4)), np.arange(20) % 2
    gcForest(4, window=2, engine="native").fit(X, y).predict(X)


def run_flat(folder: Path, engine: str) -> tuple[float, float, float, int, float]:
    data = load(folder, "mnist").flat()
    load_kernels()
    model = gcForest(
        shape_1X=[28, 28], window=[7, 10, 14], tolerance=0.0, min_samples_mgs=10, min_samples_cascade=7
    ).set_params(engine=engine, random_state=0)
    fit, _ = cpu_time(model.fit, data.x_train[:2000], data.y_train[:2000])
    predict, accuracy = cpu_time(model.score, data.x_test, data.y_test)
    peak = peak_bytes()
    return fit, predict, peak / 1e9, model.n_layer, accuracy


def flat(folder: Path) -> None:
    """The flat class's MNIST example. Each engine gets a new process, for its own peak memory."""
    print_header(["engine", "accuracy", "levels", "fit, s", "predict, s", "peak memory, GB"])
    times = []
    for engine in ENGINES:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            fit, predict, peak, levels, accuracy = pool.submit(run_flat, folder, engine).result()
        print_row([engine, f"{accuracy:.2%}", levels, f"{fit:.1f}", f"{predict:.1f}", f"{peak:.2f}"])
        times.append((fit, predict))
    print_row(["ratio", "", "", *(f"{ratio:.1f}x" for ratio in np.divide(times[1], times[0])), ""])


def forests(**settings: int) -> list[dict]:
    kinds = ("ExtraTreesClassifier", "RandomForestClassifier")
    return [{"type": kind, "n_folds": 3, "n_jobs": -1, **settings} for kind in kinds]


def cascade_config(n_classes: int) -> dict:
    cascade = {"n_classes": n_classes, "max_layers": 100, "early_stopping_rounds": 3}
    return {"cascade": cascade | {"estimators": forests(n_estimators=50)}}


def scanning_config() -> dict:
    """The net of the original's MNIST demo."""
    layers = [
        {
            **{"type": "FGWinLayer", "name": f"win{size}", "n_classes": 10},
            **{"bottoms": ["X", "y"], "tops": [f"win{size}/ets", f"win{size}/rf"]},
            **{"win_x": size, "win_y": size, "stride_x": 2, "stride_y": 2},
            "estimators": forests(n_estimators=20, max_depth=10, min_samples_leaf=10),
        }
        for size in (7, 10, 13)
    ]
    maps = [top for layer in layers for top in layer["tops"]]
    pooled = [f"pool/{name}" for name in maps]
    pool = {"type": "FGPoolLayer", "name": "pool", "bottoms": maps, "tops": pooled, "win_x": 2, "win_y": 2}
    cascade = cascade_config(10)["cascade"] | {"look_indexs_cycle": [[0, 1], [2, 3], [4, 5]]}
    return {"net": {"layers": [*layers, pool], "outputs": pooled}, "cascade": cascade}


def run_config(config: dict, data: Split, engine: str, seed: int) -> tuple[float, int, float]:
    seeded = {key: config.get(key, {}) | {"random_state": seed} for key in ("train", "cascade")}
    model = GCForest(config | seeded | {"n_jobs": 1}, engine)
    seconds, _ = cpu_time(model.fit_transform, data.x_train, data.y_train)
    return seconds, len(model.ca.cascade.history), 100 * np.mean(model.predict(data.x_test) == data.y_test)


def configs(folder: Path) -> None:
    """Means over five seeds, with the standard error of the accuracy."""
    letter, mnist = load(folder, "letter"), load(folder, "mnist")
    few_letters = letter._replace(x_train=letter.x_train[:3000], y_train=letter.y_train[:3000])
    few_digits = Split(
        mnist.x_train[:300, None], mnist.y_train[:300], mnist.x_test[:1000, None], mnist.y_test[:1000]
    )
    load_kernels()
    print_header(["config", "engine", "accuracy, %", "levels grown", "fit, s", "ratio"])
    for name, config, data in (
        ("cascade", cascade_config(26), few_letters),
        ("scanning", scanning_config(), few_digits),
    ):
        runs = np.array([[run_config(config, data, engine, seed) for engine in ENGINES] for seed in range(5)])
        means, errors = runs.mean(axis=0), runs[:, :, 2].std(axis=0, ddof=1) / np.sqrt(len(runs))
        for engine, (seconds, levels, accuracy), error in zip(ENGINES, means, errors, strict=True):
            cells = [f"{accuracy:.2f} ± {error:.2f}", f"{levels:.1f}", f"{seconds:.2f}"]
            print_row([name, engine, *cells, f"{means[1, 0] / seconds:.1f}x"])


if __name__ == "__main__":
    checks = {"flat": flat, "configs": configs}
    arguments = parser(__doc__)
    arguments.add_argument("check", choices=checks)
    chosen = arguments.parse_args()
    checks[chosen.check](chosen.data)
