"""The estimators' defaults against Deep Forest 21, scikit-learn's forests and XGBoost, on one thread."""

import json
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import peers
from measure import Split, cpu_time, geometric_mean, load, parser, print_header, print_row
from scipy.stats import rankdata
from sklearn import ensemble
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

TABLES = ["letter", "adult", "yeast", "pendigits", "usps", "olivetti", "abalone", "california_housing"]
OURS, UNSCREENED, DEEP_FOREST = "gcforest", "gcforest, no screening", "Deep Forest 21"
RANKED = [OURS, "random forest", "extra trees", "XGBoost"]
_ONE_ROW_CALLS = 20

Results = dict[tuple[str, str], list[dict[str, Any]]]


def read(data: Path, name: str) -> Split:
    if not name.startswith("uci/"):
        return load(data, name).flat()
    with np.load(data / f"{name}.npz") as file:
        x, y = file["x"], file["y"]
    x_train, x_test, y_train, y_test = train_test_split(x, y, test_size=0.3, random_state=0, stratify=y)
    return Split(x_train, y_train, x_test, y_test)


def make(model: str, regression: bool, seed: int) -> Any:
    task = "Regressor" if regression else "Classifier"
    if model == DEEP_FOREST:
        import deepforest

        return getattr(deepforest, f"CascadeForest{task}")(random_state=seed, n_jobs=1, verbose=0)
    import xgboost

    import gcforest

    library, prefix = {
        OURS: (gcforest, "DeepForest"),
        UNSCREENED: (gcforest, "DeepForest"),
        "random forest": (ensemble, "RandomForest"),
        "extra trees": (ensemble, "ExtraTrees"),
        "XGBoost": (xgboost, "XGB"),
    }[model]
    options = {"screening": False} if model == UNSCREENED and not regression else {}
    return getattr(library, prefix + task)(random_state=seed, n_jobs=1, **options)


def measure(data: str, name: str, model: str, seed: int) -> dict[str, Any]:
    x_train, y_train, x_test, y_test = read(Path(data), name)
    if model == DEEP_FOREST:  # it refuses missing values
        x_train, x_test = np.nan_to_num(x_train, nan=-1), np.nan_to_num(x_test, nan=-1)
    regression = y_train.dtype.kind == "f"
    if regression:  # Deep Forest 21 takes whole numbers for classes; a shift changes no error
        y_train, y_test = y_train + 0.5, y_test + 0.5
    # Loading and compiling code is not fitting.
    few = np.random.default_rng(0).random((30, 3)).astype(x_train.dtype)
    rehearsal = make(model, regression, seed)
    rehearsal.fit(few, y_train[:30] if regression else np.arange(30) % 2)
    rehearsal.predict(few)
    estimator = make(model, regression, seed)
    fit, _ = cpu_time(estimator.fit, x_train, y_train)
    batch, predicted = cpu_time(lambda: estimator.predict(x_test).ravel())
    rows, _ = cpu_time(lambda: [estimator.predict(x_test[i : i + 1]) for i in range(_ONE_ROW_CALLS)])
    score = np.mean(np.square(predicted - y_test)) if regression else 100 * np.mean(predicted == y_test)
    return {
        "score": float(score),
        "regression": regression,
        "fit": fit,
        "batch": batch,
        "row": rows / _ONE_ROW_CALLS,
        "size": len(pickle.dumps(estimator)) / 1e6,
    }


def mean(results: Results, name: str, model: str, figure: str) -> float:
    return float(np.mean([run[figure] for run in results[name, model]]))


def print_scores(results: Results, names: list[str], models: list[str]) -> None:
    print_header(["set", *models])
    ranks = []
    for name in names:
        regression = results[name, OURS][0]["regression"]
        scores = {m: mean(results, name, m, "score") for m in models if (name, m) in results}
        shown = "{:.4g}" if regression else "{:.2f}"
        print_row([name, *(shown.format(scores[m]) if m in scores else "" for m in models)])
        ranks.append(
            rankdata([round(scores[m], 9) * (1 if regression else -1) for m in RANKED if m in scores])
        )
    rank_of = dict(zip([m for m in RANKED if m in models], np.mean(ranks, axis=0), strict=True))
    print_row(["mean rank", *(f"{rank_of[m]:.2f}" if m in rank_of else "" for m in models)])


def print_costs(results: Results, names: list[str]) -> None:
    figures = {
        "fit": ("fit, s", 1),
        "batch": ("test set, ms", 1e3),
        "row": ("one row, ms", 1e3),
        "size": ("MB", 1),
    }
    print_header(["set", *(cell for title, _ in figures.values() for cell in (title, "ratio"))])
    ratios: dict[str, list[float]] = {figure: [] for figure in figures}
    for name in names:
        cells = [name]
        for figure, (_, unit) in figures.items():
            ours = mean(results, name, OURS, figure)
            ratios[figure].append(mean(results, name, DEEP_FOREST, figure) / ours)
            cells += [f"{ours * unit:.3g}", f"{ratios[figure][-1]:.1f}x"]
        print_row(cells)
    means = [cell for figure in figures for cell in ("", f"{geometric_mean(ratios[figure]):.1f}x")]
    print_row(["geometric mean", *means])


def draw(results: Results, names: list[str], path: Path) -> None:
    """Each model's fitting time, and its error relative to ours."""
    import matplotlib.pyplot as plt

    def error(name: str, model: str) -> float:
        score = mean(results, name, model, "score")
        return score if results[name, OURS][0]["regression"] else 100 - score

    figure, axes = plt.subplots(figsize=(7, 3.6), layout="constrained")
    for model in (DEEP_FOREST, *RANKED):
        seconds = geometric_mean(mean(results, name, model, "fit") for name in names)
        errors = geometric_mean(error(name, model) / error(name, OURS) for name in names)
        axes.scatter(seconds, errors, 90, "tab:green" if model == OURS else "tab:gray")
        axes.annotate(model, (seconds, errors), xytext=(8, -3), textcoords="offset points")
    axes.set(xscale="log", xlabel="CPU seconds to fit", ylabel="test error, relative to gcforest")
    axes.set_title(
        f"Default settings: geometric means over {len(names)} tables (lower left is better)", size=10
    )
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.25, 0.12)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sets", nargs="+", help="by default the eight tables and those in uci/")
    models = [OURS, UNSCREENED, DEEP_FOREST, *RANKED[1:]]
    arguments.add_argument("--models", nargs="+", choices=models, default=models)
    arguments.add_argument("--seeds", type=int, default=3)
    arguments.add_argument("--log", type=Path, help="append each result to this file; reuse those it holds")
    arguments.add_argument("--figure", type=Path, help="where to draw the chart")
    peers.add_argument(arguments)
    args = arguments.parse_args()
    names = args.sets or TABLES + sorted(f"uci/{path.stem}" for path in (args.data / "uci").glob("*.npz"))
    lines = args.log.read_text().splitlines() if args.log and args.log.exists() else []
    logged = {tuple(key): result for key, result in map(json.loads, lines)}
    results: Results = {}
    for seed in range(args.seeds):
        for name in names:
            for model in args.models:
                if name.startswith("uci/") and model not in RANKED:
                    continue
                if (result := logged.get((name, model, seed))) is None:
                    if model == DEEP_FOREST:
                        python = peers.python_of("deep-forest", args.peers)
                        result = peers.run(measure, args.data, name, model, seed, python=python)
                    else:
                        with threadpool_limits(1):
                            result = measure(args.data, name, model, seed)
                    if args.log:
                        with args.log.open("a") as log:
                            print(json.dumps([[name, model, seed], result]), file=log)
                results.setdefault((name, model), []).append(result)
    if OURS in args.models:
        print_scores(results, names, args.models)
        if compared := [name for name in names if (name, DEEP_FOREST) in results]:
            print("\nThe costs of gcforest, and how many times as much Deep Forest 21 takes:\n")
            print_costs(results, compared)
            if args.figure:
                draw(results, compared, args.figure)


if __name__ == "__main__":
    main()
