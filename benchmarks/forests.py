"""Native forests against scikit-learn's: on tables, on windows, and on two threads."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from measure import Split, cpu_time, load, parser, print_header, print_row

from gcforest import GCForest, load_json
from gcforest.estimators import get_estimator, get_estimator_kfold
from gcforest.estimators.member import Member
from gcforest.estimators.rows import Block, Rows, Table, Windows
from gcforest.estimators.stage import fit_members, predict_vectors
from gcforest.estimators.target import Target
from gcforest.layers import FGGradientLayer, FGWinLayer
from gcforest.utils.window_shape import WindowShape

KINDS = {"random forest": "RandomForestClassifier", "extra trees": "ExtraTreesClassifier"}
SCANNING_IMAGES = 2000
SCANNING_TREES = 3
EXAMPLES = Path(__file__).parents[1] / "examples"


class Race(NamedTuple):
    """Ours, then scikit-learn's."""

    fitting: tuple[float, float]
    predicting: tuple[float, float]
    accuracy: tuple[float, float]

    def cells(self) -> list[str]:
        speedups = [f"{peer / ours:.1f}x ({ours:.2f} s)" for ours, peer in (self.fitting, self.predicting)]
        return [*speedups, *(f"{accuracy:.2%}" for accuracy in self.accuracy)]


def fit_native(kind: str, args: dict, rows: Rows, y: np.ndarray, n_jobs: int = 1) -> Member:
    """One forest on all rows, binning included."""
    member = get_estimator_kfold("forest", 1, kind, args, random_state=0, engine="native")
    fit_members([member], rows, Target.from_labels(y, len(y)), n_jobs)
    return member


def race(kind: str, args: dict, train: Rows, test: Rows, data: Split) -> Race:
    """Time both forests. scikit-learn's copy of the rows is made before its clock starts."""
    x_train, x_test = (rows.matrix(np.arange(rows.n_samples)) for rows in (train, test))
    peer = get_estimator("peer", kind, {**args, "random_state": 0})
    peer_fit, _ = cpu_time(peer.fit, x_train, np.repeat(data.y_train, train.n_positions))
    peer_predict, peer_vectors = cpu_time(peer.predict_proba, x_test)
    our_fit, member = cpu_time(fit_native, kind, args, train, data.y_train)
    our_predict, (our_vectors,) = cpu_time(predict_vectors, [member], test, 1)
    truth = np.repeat(data.y_test, test.n_positions)
    accuracies = [
        np.mean(vectors.argmax(axis=-1).ravel() == truth) for vectors in (our_vectors, peer_vectors)
    ]
    return Race((our_fit, peer_fit), (our_predict, peer_predict), tuple(accuracies))


def tables(folder: Path, names: list[str]) -> None:
    print_header(["100 trees", "fitting", "predicting", "accuracy", "scikit-learn's"])
    for name in names:
        data = load(folder, name).flat()
        for label, kind in KINDS.items():
            train, test = Table([Block(data.x_train)]), Table([Block(data.x_test)])
            print_row([f"{name}, {label}", *race(kind, {"n_estimators": 100}, train, test, data).cells()])


def scanning_races(config: dict, data: Split, **changes: int) -> Iterator[tuple[str, Race]]:
    """A race for each forest of a config's window layers, with a few trees each."""
    arrays = {"X": [data.x_train[:, None], data.x_test[:, None]]}
    for layer in GCForest(config).fg.layers:
        if isinstance(layer, FGGradientLayer):
            arrays[layer.top_names[0]] = layer.forward(arrays[layer.bottom_names[0]])
        elif isinstance(layer, FGWinLayer):
            for top, entry in zip(layer.top_names, layer.settings.estimators, strict=True):
                args = {key: entry[key] for key in entry.keys() - {"type", "n_folds", "max_rows"}}
                train, test = (Windows(x, layer.window_shape) for x in arrays[layer.bottom_names[0]])
                yield (
                    top,
                    race(entry["type"], args | changes | {"n_estimators": SCANNING_TREES}, train, test, data),
                )


def windows(folder: Path) -> None:
    data = Split(*(array[:SCANNING_IMAGES] for array in load(folder, "mnist")))
    best, paper = (load_json(EXAMPLES / name) for name in ("mnist.json", "mnist-paper.json"))
    print_header(["scanning forests", "fitting", "predicting", "accuracy of a window", "scikit-learn's"])
    for name, races in {
        "mnist.json": scanning_races(best, data),
        "mnist-paper.json": scanning_races(paper, data),
        "the same, depth 10, leaves of 10": scanning_races(paper, data, max_depth=10, min_samples_leaf=10),
    }.items():
        results = []
        for top, result in races:
            print_row([top, *result.cells()])
            results.append(result)
        print_row([f"**{name}**, mean of the above", *Race(*np.mean(results, axis=0)).cells()])


def threads(folder: Path) -> None:
    """Wall time, so run it on an idle machine."""
    data = load(folder, "mnist")
    jobs = {
        "mnist, 100 trees": (100, lambda: Table([Block(data.x_train)])),
        "10 x 10 windows of 5,000 images, 16 trees": (
            16,
            lambda: Windows(data.x_train[:5000, None], WindowShape((10, 10))),
        ),
    }
    print_header(["fitting and predicting", "two threads against one", "identical"])
    for name, (n_trees, make_rows) in jobs.items():
        seconds, vectors = {1: [], 2: []}, {}
        for n_jobs in (1, 2) * 3:
            rows, began = make_rows(), time.perf_counter()
            y = data.y_train[: rows.n_samples]
            member = fit_native(KINDS["random forest"], {"n_estimators": n_trees}, rows, y, n_jobs)
            (vectors[n_jobs],) = predict_vectors([member], rows, n_jobs)
            seconds[n_jobs].append(time.perf_counter() - began)
        ratio = np.median(seconds[1]) / np.median(seconds[2])
        print_row([name, f"{ratio:.2f}x", np.array_equal(vectors[1], vectors[2])])


def main() -> None:
    parts = {"tables": lambda folder: tables(folder, options.sets), "windows": windows, "threads": threads}
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    arguments.add_argument("--sets", nargs="+", default=["letter", "adult", "mnist"], help="the tables")
    options = arguments.parse_args()
    for x in (np.eye(4), np.eye(4, dtype=np.float32)):  # loads the kernels
        predict_vectors(
            [fit_native(KINDS["random forest"], {}, Table([Block(x)]), np.arange(4))], Table([Block(x)])
        )
    for name in options.only:
        parts[name](options.data)
        print()


if __name__ == "__main__":
    main()
