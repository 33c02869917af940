"""Learn digits from 1,000 MNIST images: in one line, and from a JSON config."""

import argparse
from pathlib import Path

import numpy as np

from gcforest import DeepForestClassifier, GCForest, load_json, plot_evidence
from gcforest.datasets import find_mnist


def save_plot(model: DeepForestClassifier, image: np.ndarray, path: str) -> None:
    """The evidence for the two most probable digits."""
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
    ranking = model.predict_proba(image[None])[0].argsort()[::-1]
    for ax, digit in zip(axes, model.classes_[ranking[:2]], strict=True):
        plot_evidence(model, image, digit, ax)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", metavar="FILE", help="save a plot of the evidence (needs matplotlib)")
    arguments, data = parser.parse_args(), find_mnist()
    X_train, y_train = data.x_train[:1000], data.y_train[:1000]
    X_test, y_test = data.x_test[:1000], data.y_test[:1000]

    model = DeepForestClassifier(scan="image", random_state=0).fit(X_train, y_train)
    print(f"in one line: {model.score(X_test, y_test):.2%}")

    # A config needs the axis of channels: (n, channels, height, width).
    configured = GCForest(load_json(Path(__file__).with_name("images.json"))).fit(X_train[:, None], y_train)
    print(f"from images.json: {np.mean(configured.predict(X_test[:, None]) == y_test):.2%}")

    if arguments.plot:
        save_plot(model, X_test[y_test == 9][0], arguments.plot)


if __name__ == "__main__":
    main()
