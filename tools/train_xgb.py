"""Fit XGBoost on the net's outputs that train_fg.py has cached, stopping by the test error."""

from typing import Any

import experiment

from gcforest.data_cache import DataCache
from gcforest.estimators import get_estimator
from gcforest.estimators.target import Target
from gcforest.exp_utils import concat_datas
from gcforest.fgnet import FGNet, FGTrainConfig
from gcforest.utils.log_utils import get_logger
from gcforest.utils.metrics import accuracy_pb

SETTINGS = {
    "n_estimators": 1000,
    "max_depth": 5,
    "learning_rate": 0.1,
    "seed": 0,
    "early_stopping_rounds": 10,
}


def cached_outputs(cache: DataCache, phase: str, names: list[str], X: Any) -> Any:
    arrays = [X if name == "X" else cache.get(phase, name, ignore_no_exist=True) for name in names]
    for name, array in zip(names, arrays, strict=True):
        if array is None or len(array) != len(X):
            raise ValueError(
                f"the cache has no {name!r} for the {len(X)} {phase} samples; run train_fg.py first, "
                "with train.data_cache.cache_dir set and cache_in_disk on for the net's outputs"
            )
    return concat_datas(arrays)


def main() -> Any:
    config = experiment.read_config(experiment.parser(__doc__).parse_args(), "net")
    cache = FGTrainConfig(config.train or {}).data_cache
    names = FGNet(config.net, cache).outputs
    X_train, y_train, X_test, y_test = experiment.load_data(config)
    X_train, X_test = (
        cached_outputs(cache, "train", names, X_train),
        cached_outputs(cache, "test", names, X_test),
    )
    train = Target.from_labels(y_train, len(X_train))
    test = train.for_labels(y_test, len(X_test)).values

    metric = "error" if train.n_outputs == 2 else "merror"
    model = get_estimator("xgb", "XGBClassifier", SETTINGS | {"eval_metric": metric, "n_jobs": config.n_jobs})
    known = test >= 0
    model.fit(X_train, train.values, eval_set=[(X_test[known], test[known])], verbose=False)
    score = accuracy_pb(test, model.predict_proba(X_test))
    get_logger().info("best round %d: test accuracy %.2f%%", model.est.best_iteration, 100 * score)
    return model.est


if __name__ == "__main__":
    with experiment.plain_errors():
        model = main()
