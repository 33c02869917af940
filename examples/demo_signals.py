"""Tell three states of a machine from its vibration sensors: in one line, and from a JSON config."""

import argparse
from pathlib import Path

import numpy as np

from gcforest import DeepForestClassifier, GCForest, load_json, plot_evidence

STATES = np.array(["healthy", "knock", "rattle"])


def make_recordings(n: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Made data (n, 3 sensors, 400 steps). A fault rings briefly, at any time, on the last sensor."""
    generator, steps = np.random.default_rng(seed), np.arange(400)
    states = np.arange(n) % len(STATES)
    hum = np.sin(0.05 * steps + generator.uniform(0, 2 * np.pi, (n, 3, 1)))
    X = hum + generator.normal(0, 0.4, hum.shape)
    since = steps - generator.integers(30, 370, (n, 1))
    X[:, 2] += 1.6 * np.exp(-np.square(since / 20)) * np.sin(since * 0.4 * states[:, None])
    return X, STATES[states]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", metavar="FILE", help="save a plot of the evidence (needs matplotlib)")
    arguments = parser.parse_args()
    (X_train, y_train), (X_test, y_test) = make_recordings(150, seed=0), make_recordings(300, seed=1)

    model = DeepForestClassifier(scan="series", random_state=0).fit(X_train, y_train)
    print(f"in one line: {model.score(X_test, y_test):.2%}")

    # A config reads series as images of width 1: (n, channels, length, 1).
    configured = GCForest(load_json(Path(__file__).with_name("signals.json"))).fit(
        X_train[..., None], y_train
    )
    print(f"from signals.json: {np.mean(configured.predict(X_test[..., None]) == y_test):.2%}")

    if arguments.plot:
        figure = plot_evidence(model, X_test[1]).figure
        figure.set_size_inches(8, 3)
        figure.savefig(arguments.plot)


if __name__ == "__main__":
    main()
