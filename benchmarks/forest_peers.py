"""One random forest against those of scikit-learn, oneDAL and YDF, on one thread, and the machine's limit."""

from pathlib import Path
from typing import Any

import numpy as np
import peers
from measure import cpu_time, load, parser, print_header, print_row

TREES = {"letter": 100, "adult": 100, "mnist": 20}
LIBRARIES = ["gcforest", "scikit-learn", "onedal", "ydf"]


def fit_forest(library: str, n_trees: int, x: np.ndarray, y: np.ndarray) -> Any:
    """Fully grown trees that try the root of the columns at each node. Returns a function to labels."""
    if library == "gcforest":
        from forests import fit_native

        from gcforest.estimators.rows import Block, Table

        member = fit_native("RandomForestClassifier", {"n_estimators": n_trees}, Table([Block(x)]), y)
        return lambda x: member.predict_proba(x).argmax(axis=1)
    if library == "ydf":
        import ydf

        ydf.verbose(0)
        limits = {"max_depth": -1, "min_examples": 1, "compute_oob_performances": False, "num_threads": 1}
        model = ydf.RandomForestLearner("y", num_trees=n_trees, **limits).train({"x": x, "y": y.astype(int)})
        return lambda x: model.predict_class({"x": x}).astype(int)
    if library == "onedal":
        from sklearnex.ensemble import RandomForestClassifier
    else:
        from sklearn.ensemble import RandomForestClassifier
    return RandomForestClassifier(n_trees, random_state=0, n_jobs=1).fit(x, y).predict


def measure(folder: str, name: str, library: str) -> tuple[float, float]:
    data = load(Path(folder), name).flat()
    # With missing values, oneDAL would hand the work to scikit-learn.
    x_train, x_test = (np.nan_to_num(x.astype(np.float32), nan=-1) for x in (data.x_train, data.x_test))
    fit_forest(library, 1, x_train[:500], data.y_train[:500])  # loads code
    seconds, predict = cpu_time(fit_forest, library, TREES[name], x_train, data.y_train)
    return seconds, float(np.mean(predict(x_test) == data.y_test))


def read_rate(n_bytes: int) -> float:
    """Values a second that plain compiled code reads from random places of an array of this size."""
    from numba import njit

    @njit
    def read(data: np.ndarray, places: np.ndarray) -> int:
        total = 0
        for place in places:
            total += data[place]
        return total

    data = np.ones(n_bytes, np.uint8)
    places = np.random.default_rng(0).integers(n_bytes, size=1 << 22, dtype=np.uint32)
    return len(places) / min(cpu_time(read, data, places)[0] for _ in range(5))


def limit(folder: str, name: str) -> tuple[float, float]:
    """Values that growing must read a second, and that the machine could.

    An exhaustive search reads, for each row of a bag and each node above its leaf, the candidate features
    and then the winner. scikit-learn's trees tell the number of such visits.
    """
    from sklearn.ensemble import RandomForestClassifier

    data = load(Path(folder), name).flat()
    forest = RandomForestClassifier(2, random_state=0).fit(data.x_train, data.y_train)
    visits = np.mean([t.tree_.n_node_samples[t.tree_.children_left >= 0].sum() for t in forest.estimators_])
    values = visits * (forest.estimators_[0].max_features_ + 1) * TREES[name]
    return values / measure(folder, name, "gcforest")[0], read_rate(data.x_train.size)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--libraries", nargs="+", choices=LIBRARIES[1:], default=LIBRARIES[1:])
    peers.add_argument(arguments)
    options = arguments.parse_args()
    print_header(["set, trees", "gcforest", *options.libraries])
    for name, n_trees in TREES.items():
        ours, accuracy = peers.run(measure, options.data, name, "gcforest")
        cells = [f"{name}, {n_trees}", f"{ours:.2f} s, {accuracy:.2%}"]
        for library in options.libraries:
            python = (
                {"python": peers.python_of(library, options.peers)} if library in peers.REQUIREMENTS else {}
            )
            seconds, accuracy = peers.run(measure, options.data, name, library, **python)
            cells.append(f"{seconds / ours:.1f}x, {accuracy:.2%}")
        print_row(cells)
    print()
    print_header(["set", "values visited, billions a second", "bare random reads", "share"])
    for name in TREES:
        ours, most = peers.run(limit, options.data, name)
        print_row([name, f"{ours / 1e9:.2f}", f"{most / 1e9:.2f}", f"{ours / most:.0%}"])


if __name__ == "__main__":
    main()
