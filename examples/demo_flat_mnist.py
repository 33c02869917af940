"""A script for the flat class: train on the first 2,000 MNIST images, and score on all test images.

Set GCFOREST_ENGINE=sklearn to run it on scikit-learn's forests, as the original did.
"""

import argparse
import time

import numpy as np

from GCForest import gcForest
from gcforest.datasets import find_mnist


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--data", metavar="FILE", help="an npz file with x_train, y_train, x_test and y_test")
    source.add_argument("--download", action="store_true", help="fetch MNIST (11 MB) once, into your cache")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    try:
        data = find_mnist(arguments.data, arguments.download)
    except (OSError, ValueError) as error:
        parser.exit(1, f"error: {error}\n")
    print(f"data: {data.source}", flush=True)
    X_train, y_train = data.x_train[:2000].reshape(-1, 784), data.y_train[:2000]
    X_test = data.x_test.reshape(-1, 784)

    np.random.seed(arguments.seed)
    model = gcForest(
        shape_1X=[28, 28], window=[7, 10, 14], tolerance=0.0, min_samples_mgs=10, min_samples_cascade=7
    )
    began = time.process_time()
    model.fit(X_train, y_train)
    fitted = time.process_time()
    print(
        f"fitted {model.n_layer} levels on {len(X_train):,} images in {fitted - began:.1f} s of CPU",
        flush=True,
    )
    predictions = model.predict(X_test)
    print(f"predicted {len(X_test):,} images in {time.process_time() - fitted:.1f} s of CPU")
    print(f"test accuracy: {np.mean(predictions == data.y_test):.2%}")


if __name__ == "__main__":
    main()
