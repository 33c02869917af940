"""Train a deep forest on MNIST and score it on the test images."""

import argparse
import logging
import pickle
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from gcforest import GCForest, load_json
from gcforest.datasets import find_mnist

HERE = Path(__file__).resolve().parent


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--model",
        default=HERE / "mnist-small.json",
        help="a JSON config: a path, or the name of one beside this script (default: a small cascade)",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--data", metavar="FILE", help="an npz file with x_train, y_train, x_test and y_test")
    source.add_argument("--download", action="store_true", help="fetch MNIST (11 MB) once, into your cache")
    parser.add_argument("--seed", type=int, help="use this seed in place of the config's")
    parser.add_argument(
        "--predictions", metavar="FILE", type=Path, help="write the test predictions, one a line"
    )
    return parser.parse_args()


def read_config(name: str | Path, seed: int | None) -> dict:
    path = next((path for path in (Path(name), HERE / name, HERE / f"{name}.json") if path.is_file()), None)
    if path is None:
        beside = ", ".join(sorted(path.name for path in HERE.glob("mnist*.json")))
        raise ValueError(f"there is no config {name}; those beside this script are {beside}")
    config = load_json(path)
    if not isinstance(config, dict) or not config.get("cascade"):
        raise ValueError(f"{path} has no cascade section, so it cannot predict")
    if seed is not None:
        config |= {key: {**config.get(key, {}), "random_state": seed} for key in ("train", "cascade")}
    print(f"model: {path}")
    return config


def peak_memory() -> str:
    if sys.platform == "win32":
        return "not measured on Windows"
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9:.2f} GB"


def run(arguments: argparse.Namespace) -> None:
    began = time.perf_counter()
    model = GCForest(read_config(arguments.model, arguments.seed))
    data = find_mnist(arguments.data, arguments.download)
    print(f"data: {data.source}")
    if arguments.predictions:
        arguments.predictions.open("a").close()  # a path that cannot be written should fail before training
    x_train, x_test = data.x_train[:, None], data.x_test[:, None]  # (n, channels, height, width)

    print(f"training on {len(x_train):,} images")
    train_encoding = model.fit_transform(x_train, data.y_train)
    print(f"trained in {time.perf_counter() - began:.1f} s; encoding {len(x_test):,} test images")

    stacked = RandomForestClassifier(100, random_state=0, n_jobs=-1).fit(train_encoding, data.y_train)
    print(
        f"random forest stacked on the encodings: {stacked.score(model.transform(x_test), data.y_test):.2%}"
    )

    with tempfile.TemporaryFile() as file:
        pickle.dump(model, file, protocol=5)  # earlier protocols copy every array first
        print(f"pickled the model ({file.tell() / 1e6:.0f} MB); reloading it to predict")
        del model
        file.seek(0)
        predictions = pickle.load(file).predict(x_test)
    if arguments.predictions:
        np.savetxt(arguments.predictions, predictions, fmt="%d")

    seconds = time.perf_counter() - began
    print(f"time: {seconds:.1f} s ({time.process_time():.1f} s of CPU); peak memory: {peak_memory()}")
    print(f"test accuracy: {np.mean(predictions == data.y_test):.2%}")


def main() -> None:
    arguments = parse_arguments()
    sys.stdout.reconfigure(line_buffering=True)
    logger = logging.getLogger("gcforest")
    logger.addHandler(logging.StreamHandler(sys.stdout))
    logger.setLevel(logging.INFO)
    try:
        run(arguments)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
