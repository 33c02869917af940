"""The experiment of the WCDForest paper: baselines and an ablation, over repeated stratified 70/30 splits.

Each fit is appended to the results file, and a rerun fits only what that file lacks.
"""

import json
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import Split, cpu_time, geometric_mean, load, parser, print_header, print_row
from scipy import stats
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from gcforest import DeepForestClassifier, WCDForestClassifier
from gcforest.utils.win_utils import win_avg

SMALL_SETS = "wine sonar seeds glass ecoli ionosphere dermatology wdbc vehicle segment".split()  # noqa: SIM905
SETS = [*SMALL_SETS, "yeast", "pendigits", "letter"]
MOST_REPEATS = {"segment": 3, "pendigits": 1, "letter": 1}
METRICS = ["accuracy", "precision", "recall", "F1"]


def wcd(seed: int, **switches: Any) -> WCDForestClassifier:
    return WCDForestClassifier(n_jobs=1, random_state=seed, **{"engine": "native", **switches})


BASELINES: dict[str, Callable[[int], Any]] = {
    "decision tree": lambda seed: DecisionTreeClassifier(random_state=seed),
    "SVM": lambda seed: make_pipeline(StandardScaler(), SVC()),
    "k-NN": lambda seed: make_pipeline(StandardScaler(), KNeighborsClassifier()),
    "MLP": lambda seed: make_pipeline(StandardScaler(), MLPClassifier(max_iter=500, random_state=seed)),
    "gcForest": partial(wcd, circular=False, weighting=False, enhancement=False),
}
ABLATIONS: dict[str, Callable[[int], Any]] = {
    "not circular": partial(wcd, circular=False),
    "no weighting": partial(wcd, weighting=False),
    "no enhancement": partial(wcd, enhancement=False),
    "no scanning": partial(wcd, windows=()),
    "plain cascade": partial(wcd, windows=(), weighting=False, enhancement=False),
}
MODELS: dict[str, Callable[[int], Any]] = {
    "WCDForest": wcd,
    **BASELINES,
    "DeepForestClassifier": lambda seed: DeepForestClassifier(engine="native", n_jobs=1, random_state=seed),
    **ABLATIONS,
}


def split_of(folder: Path, name: str, seed: int) -> Split:
    if name in SMALL_SETS:
        with np.load(folder / "uci" / f"{name}.npz") as file:
            x, y = file["x"], file["y"]
    else:
        given = load(folder, name)
        x, y = np.vstack([given.x_train, given.x_test]), np.hstack([given.y_train, given.y_test])
    x_train, x_test, y_train, y_test = train_test_split(x, y, test_size=0.3, stratify=y, random_state=seed)
    return Split(x_train, y_train, x_test, y_test)


def measure(model: Any, split: Split) -> dict[str, float]:
    """The test scores in percent, and the CPU seconds of fitting."""
    seconds, _ = cpu_time(model.fit, split.x_train, split.y_train)
    predicted = model.predict(split.x_test)
    macro = precision_recall_fscore_support(split.y_test, predicted, average="macro", zero_division=0)[:3]
    scores = [accuracy_score(split.y_test, predicted), *macro]
    return {metric: 100 * score for metric, score in zip(METRICS, scores, strict=True)} | {"seconds": seconds}


def run(folder: Path, path: Path, sets: Sequence[str], models: Sequence[str], repeats: int) -> pd.DataFrame:
    path.touch()
    records = [json.loads(line) for line in path.read_text().splitlines()]
    known = {(record["set"], record["seed"], record["model"]): record for record in records}
    wanted = [
        (name, seed, model)
        for seed in range(repeats)
        for name in sets
        for model in models
        if seed < MOST_REPEATS.get(name, repeats)
    ]
    for name, seed, model in [key for key in wanted if key not in known]:
        scores = measure(MODELS[model](seed), split_of(folder, name, seed))
        known[name, seed, model] = {"set": name, "seed": seed, "model": model, **scores}
        with path.open("a") as file:
            print(json.dumps(known[name, seed, model]), file=file)
    return pd.DataFrame([known[key] for key in wanted])


def by_set(results: pd.DataFrame, column: str, statistic: str = "mean") -> pd.DataFrame:
    return results.groupby(["set", "model"], sort=False)[column].agg(statistic).unstack(sort=False)


def interval(differences: Any) -> tuple[float, float]:
    """The mean over the sets, and half the width of its 95% confidence interval."""
    return np.mean(differences), stats.sem(differences) * stats.t.ppf(0.975, len(differences) - 1)


def shown(differences: Any) -> str:
    return "{:+.2f} ± {:.2f}".format(*interval(differences))


def print_tables(results: pd.DataFrame) -> None:
    accuracy, deviation = by_set(results, "accuracy"), by_set(results, "accuracy", "std")
    compared = [model for model in accuracy if model not in ABLATIONS]
    print_header(["set", "splits", *compared])
    for name, splits in by_set(results, "seed", "count")["WCDForest"].items():
        means, deviations = accuracy.loc[name, compared], deviation.loc[name, compared]
        cells = [
            f"{m:.1f} ± {d:.1f}" if splits > 1 else f"{m:.1f}" for m, d in zip(means, deviations, strict=True)
        ]
        print_row([name, splits, *cells])

    print()
    print_header(["model", *METRICS, "WCDForest's lead in accuracy", "fit, s"])
    for model in accuracy:
        means = [f"{by_set(results, metric)[model].mean():.2f}" for metric in METRICS]
        lead = "" if model == "WCDForest" else shown(accuracy["WCDForest"] - accuracy[model])
        print_row([model, *means, lead, f"{geometric_mean(by_set(results, 'seconds')[model]):.3f}"])

    print()
    if baselines := [model for model in accuracy if model in BASELINES]:
        print(
            f"Lead over the mean of {baselines}:",
            shown(accuracy["WCDForest"] - accuracy[baselines].mean(axis=1)),
        )
    if {"no scanning", "plain cascade"} <= set(accuracy):
        gain = accuracy["no scanning"] - accuracy["plain cascade"]
        print("Weighting and enhancement, added to the plain cascade:", shown(gain))


def plot(results: pd.DataFrame, path: Path) -> None:
    from matplotlib.figure import Figure

    accuracy = by_set(results, "accuracy")
    gains = accuracy.drop(columns="WCDForest").sub(accuracy["WCDForest"], axis=0)
    figure = Figure(figsize=(7.5, 4.6), layout="constrained")
    axes = figure.subplots()
    for row, model in enumerate(gains):
        color, (mean, margin) = "C1" if model in ABLATIONS else "C0", interval(gains[model])
        axes.plot(gains[model], np.full(len(gains), row), "o", color=color, alpha=0.35, markersize=5)
        axes.errorbar(mean, row, xerr=margin, fmt="D", color="black", markersize=4, capsize=3)
    axes.axvline(0, color="grey", linewidth=0.8, zorder=0)
    axes.set_yticks(range(gains.shape[1]), gains.columns)
    axes.invert_yaxis()
    axes.set_xlabel("accuracy minus WCDForest's, in points (right of the line is better than WCDForest)")
    axes.set_title(
        "Other models (blue) and ablations (orange)\na dot for each set; mean and 95% interval in black",
        size=10,
    )
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def compare_engines(folder: Path, sets: Sequence[str]) -> None:
    print_header(["set", "native, s", "sklearn, s", "ratio", "native accuracy", "sklearn accuracy"])
    ratios, gains = [], []
    for name in sets:
        split = split_of(folder, name, 0)
        native, peer = (measure(wcd(0, engine=engine), split) for engine in ("native", "sklearn"))
        ratios.append(peer["seconds"] / native["seconds"])
        gains.append(native["accuracy"] - peer["accuracy"])
        cells = [native["seconds"], peer["seconds"], ratios[-1], native["accuracy"], peer["accuracy"]]
        print_row([name, *(f"{cell:.2f}" for cell in cells)])
    print(f"\nRatio, geometric mean: {geometric_mean(ratios):.1f}. Native's lead in accuracy: {shown(gains)}")


def score_random_labels(folder: Path, sets: Sequence[str]) -> None:
    """Held-out accuracy on two equal classes dealt at random, where anything but 50% is a leak or luck."""
    accuracies = []
    print_header(["set", "rows", "fit_transform", "the best level's own vectors"])
    for seed, name in enumerate(sets):
        x, model = split_of(folder, name, 0).x_train, wcd(0)
        y = np.random.default_rng(seed).permutation(len(x)) % 2
        returned = np.mean(win_avg(model.fit_transform(x, y).reshape(len(x), -1, 2)) == y)
        accuracies.append([100 * returned, 100 * model.history_[model.n_layers_ - 1]["accuracy"]])
        print_row([name, len(x), *np.round(accuracies[-1], 1)])
    print_row(["mean", "", *np.mean(accuracies, axis=0).round(1)])


CHECKS = {"engines": compare_engines, "random-labels": score_random_labels}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--results", type=Path, default=Path("wcdforest_results.jsonl"))
    arguments.add_argument("--repeats", type=int, default=5, help=f"splits of a set; at most {MOST_REPEATS}")
    arguments.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    arguments.add_argument(
        "--skip", nargs="+", choices=list(MODELS)[1:], default=[], help="models to leave out"
    )
    arguments.add_argument("--figure", type=Path, help="where to write the plot")
    arguments.add_argument("--check", choices=CHECKS, help="run this check on the small sets instead")
    args = arguments.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    threadpool_limits(1)
    measure(wcd(0, n_estimators=2), split_of(args.data, "wine", 0))  # loads the kernels
    if args.check is not None:
        return CHECKS[args.check](args.data, [name for name in args.sets if name in SMALL_SETS])
    models = [model for model in MODELS if model not in args.skip]
    results = run(args.data, args.results, args.sets, models, args.repeats)
    print_tables(results)
    if args.figure is not None:
        plot(results, args.figure)


if __name__ == "__main__":
    main()
