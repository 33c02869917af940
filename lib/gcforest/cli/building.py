"""From the flags of `gcforest train` to an unfitted model."""

from argparse import Namespace
from typing import Any

import gcforest
from gcforest.cli.options import CLASSIFICATION, REGRESSION
from gcforest.utils.schema import ConfigError

_SET_IN_A_CONFIG = ("class_weight", "trees", "scan", "channels")


def estimator(arguments: Namespace, task: str) -> Any:
    """A DeepForestClassifier or DeepForestRegressor."""
    scan = arguments.scan
    if arguments.channels:
        if scan is None:
            raise ValueError("--channels needs --scan series or --scan image.")
        scan = gcforest.MultiGrainedScanner(scan, channels_last=arguments.channels == "last")
    if task == REGRESSION and arguments.class_weight is not None:
        raise ValueError("--class-weight needs classes, but the target holds numbers. See --task.")
    kind = gcforest.DeepForestClassifier if task == CLASSIFICATION else gcforest.DeepForestRegressor
    parameters = _given(
        scan=scan,
        n_estimators=arguments.trees,
        max_layers=arguments.max_layers,
        scoring=arguments.scoring,
        class_weight=arguments.class_weight,
        checkpoint_dir=arguments.checkpoint,
        n_jobs=_n_jobs(arguments),
        verbose=0 if arguments.quiet else None,
    )
    return kind(random_state=arguments.seed or 0, **parameters)


def from_config(arguments: Namespace) -> Any:
    """A GCForest, or a WCDForest if the net is one of its kind. Flags replace the config's keys."""
    for name in _SET_IN_A_CONFIG:
        if getattr(arguments, name):
            raise ValueError(f"--{name.replace('_', '-')} does not go with --config. Say it in the config.")
    if arguments.task == REGRESSION:
        raise ValueError("A config describes a classifier. For regression, leave out --config.")
    config = gcforest.load_json(arguments.config)
    try:
        is_weighted = (
            isinstance(config, dict) and isinstance(net := config.get("net"), dict) and "windows" in net
        )
        kind = gcforest.WCDForest if is_weighted else gcforest.GCForest
        if kind(config).ca is None:
            raise ConfigError("there is no 'cascade' section, so the model could not predict")
        seed = _given(random_state=arguments.seed)
        config |= _given(n_jobs=_n_jobs(arguments))
        config["cascade"] |= _given(scoring=arguments.scoring, max_layers=arguments.max_layers)
        config["train"] = (config.get("train") or {}) | seed | _given(checkpoint_dir=arguments.checkpoint)
        for section in ("cascade", "net") if is_weighted else ("cascade",):
            config[section] |= seed
            if config[section].get("random_state") is None:
                config[section]["random_state"] = 0
        return kind(config)
    except ConfigError as error:
        raise ValueError(f"{arguments.config}: {error}") from None


def _n_jobs(arguments: Namespace) -> int | None:
    # A limit on this machine's threads, such as OMP_NUM_THREADS, says nothing about a cluster.
    return arguments.jobs or (-1 if arguments.scheduler else None)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
