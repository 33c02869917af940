"""Scanning with the defaults: series against MiniRocket, images, and memory and time on large data."""

import tempfile
from pathlib import Path

import numpy as np
import peers
from measure import Split, cpu_time, load, parser, peak_bytes, print_header, print_row

SEEDS = (0, 1, 2)
SERIES = ("gunpoint", "basicmotions", "osuleaf")
# The files that aeon ships. No default was tuned on these.
OTHER_SERIES = (
    "ACSF1",
    "ArrowHead",
    "Covid3Month_disc",
    "ItalyPowerDemand",
    "JapaneseVowels_eq",
    "PickupGestureWiimoteZ_eq",
    "UnitTest",
)
IMAGES = {"olivetti": None, "usps": None, "mnist": 2000}
LARGE = {"series": (5000, 8, 3000), "image": (20000, 3, 32, 32)}


def make_model(name: str, seed: int):
    if name == "minirocket":
        from aeon.classification.convolution_based import MiniRocketClassifier

        return MiniRocketClassifier(random_state=seed)
    from gcforest import DeepForestClassifier

    return DeepForestClassifier(scan=name, n_jobs=1, random_state=seed)


def scores(model_name: str, sets: list[tuple[str, str, int | None]]) -> list[tuple[float, float]]:
    """The mean accuracy and the mean seconds of a fit, for each (folder, name, training samples)."""
    results = []
    for folder, name, limit in sets:
        data, runs = load(Path(folder), name), []
        make_model(model_name, 0).fit(data.x_train[:40], np.arange(len(data.x_train[:40])) % 2)  # compiles
        for seed in SEEDS:
            seconds, model = cpu_time(
                make_model(model_name, seed).fit, data.x_train[:limit], data.y_train[:limit]
            )
            runs.append((100 * model.score(data.x_test, data.y_test), seconds))
        results.append(np.mean(runs, axis=0).tolist())
    return results


def export_other_series(folder: str) -> None:
    from aeon import datasets

    for name in OTHER_SERIES:
        stem = Path(datasets.__file__).parent / "data" / name.removesuffix("_eq") / name
        (x_train, y_train), (x_test, y_test) = (
            datasets.load_from_ts_file(f"{stem}_{part}.ts") for part in ("TRAIN", "TEST")
        )
        split = Split(x_train.astype(np.float32), y_train, x_test.astype(np.float32), y_test)
        np.savez(Path(folder, name), **split._asdict())


def compare_series(folder: Path | str, names: tuple[str, ...], python: Path) -> None:
    sets = [(folder, name, None) for name in names]
    ours, theirs = peers.run(scores, "series", sets), peers.run(scores, "minirocket", sets, python=python)
    rows = np.hstack([ours, theirs])
    print_header(["set", "gcforest, %", "MiniRocket, %", "gcforest, fit s", "MiniRocket, fit s"])
    for name, row in zip([*names, "mean"], [*rows, rows.mean(axis=0)], strict=True):
        print_row([name, f"{row[0]:.2f}", f"{row[2]:.2f}", f"{row[1]:.2f}", f"{row[3]:.2f}"])
    print(f"\nFitting takes {rows[:, 1].sum() / rows[:, 3].sum():.2f} times MiniRocket's time.\n")


def score_images(folder: Path) -> None:
    results = peers.run(scores, "image", [(folder, name, limit) for name, limit in IMAGES.items()])
    print_header(["set", "accuracy, %", "fit, s"])
    for (name, limit), (accuracy, seconds) in zip(IMAGES.items(), results, strict=True):
        print_row([name if limit is None else f"{name}, first {limit}", f"{accuracy:.2f}", f"{seconds:.1f}"])
    print()


def noisy_waves(shape: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Ten classes, each a faint wave of its own frequency in strong noise."""
    generator = np.random.default_rng(0)
    X, y = generator.standard_normal(shape, np.float32), np.arange(shape[0]) % 10
    for sample, label in zip(X, y, strict=True):
        sample[0] += 0.4 * np.sin(np.arange(shape[-1]) * 0.15 * (label + 1) + generator.uniform(0, 7))
    return X, y


def fit_large(kind: str, shape: list[int]) -> tuple[float, float, int]:
    """The seconds of a fit, the peak of the whole process in GB, and the levels grown."""
    X, y = noisy_waves(shape)
    make_model(kind, 0).fit(X[:40], y[:40])
    seconds, model = cpu_time(make_model(kind, 0).fit, X, y)
    peak = peak_bytes()
    return seconds, peak / 1e9, len(model.history_)


def measure_large() -> None:
    print_header(["data", "float32, GB", "peak, GB", "fit, s", "levels", "a tenth, s", "its levels", "ratio"])
    for kind, shape in LARGE.items():
        tenth, _, tenth_levels = peers.run(fit_large, kind, (shape[0] // 10, *shape[1:]))
        seconds, peak, levels = peers.run(fit_large, kind, shape)
        sizes = [f"{4e-9 * np.prod(shape):.2f}", f"{peak:.2f}"]
        times = [f"{seconds:.1f}", levels, f"{tenth:.1f}", tenth_levels, f"{seconds / tenth:.1f}"]
        print_row([f"{kind} {shape}", *sizes, *times])


def main() -> None:
    arguments, parts = parser(__doc__), ["series", "other-series", "images", "large"]
    arguments.add_argument("--only", nargs="+", choices=parts, default=parts)
    peers.add_argument(arguments)
    args = arguments.parse_args()
    if "series" in args.only:
        compare_series(args.data, SERIES, peers.python_of("minirocket", args.peers))
    if "other-series" in args.only:
        python = peers.python_of("minirocket", args.peers)
        with tempfile.TemporaryDirectory() as folder:
            peers.run(export_other_series, folder, python=python)
            compare_series(folder, OTHER_SERIES, python)
    if "images" in args.only:
        score_images(args.data)
    if "large" in args.only:
        measure_large()


if __name__ == "__main__":
    main()
