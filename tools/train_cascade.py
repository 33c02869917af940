"""Fit a config's cascade, log each level's accuracy, and write the best level's input to data_save_dir."""

import experiment

from gcforest.cascade.cascade_classifier import CascadeClassifier
from gcforest.cascade.loop import Grown
from gcforest.utils.log_utils import get_logger


def drop_models(grown: Grown) -> None:
    """Both sets have passed the level, and nothing else will. Its trees can take gigabytes."""
    for member in grown.train.passed[-1].members:
        member.models = []


def main() -> tuple:
    config = experiment.read_config(experiment.parser(__doc__).parse_args(), "cascade")
    classifier = CascadeClassifier(config.cascade, config.engine, config.n_jobs)
    result = classifier.fit_transform(*experiment.load_data(config), on_level=drop_models, level_input=True)
    best = classifier.cascade.history[result[0]]
    metric = config.cascade.get("scoring") or "accuracy"
    shown = f"{best['test_score']:.2%}" if metric == "accuracy" else f"{best['test_score']:.5g}"
    get_logger().info("best level %d: test %s %s", result[0], metric, shown)
    return result


if __name__ == "__main__":
    with experiment.plain_errors():
        best_level, X_train, y_train, X_test, y_test = main()
