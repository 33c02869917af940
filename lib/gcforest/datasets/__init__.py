"""Loaders for the `dataset` section of a config. They read local files and download nothing."""

import inspect
from collections.abc import Mapping
from typing import Any

from gcforest.datasets.cifar10 import CIFAR10
from gcforest.datasets.ds_pickle import DSPickle
from gcforest.datasets.ds_pickle2 import DSPickle2
from gcforest.datasets.gtzan import GTZAN
from gcforest.datasets.imdb import IMDB
from gcforest.datasets.mnist import MNIST, MnistData, find_mnist
from gcforest.datasets.olivetti_face import OlivettiFace
from gcforest.datasets.uci_adult import UCIAdult
from gcforest.datasets.uci_letter import UCILetter
from gcforest.datasets.uci_semg import UCISEMG
from gcforest.datasets.uci_yeast import UCIYeast

__all__ = [
    "CIFAR10",
    "GTZAN",
    "IMDB",
    "MNIST",
    "UCISEMG",
    "DSPickle",
    "DSPickle2",
    "MnistData",
    "OlivettiFace",
    "UCIAdult",
    "UCILetter",
    "UCIYeast",
    "find_mnist",
    "get_dataset",
    "get_ds_class",
]

_TYPES: dict[str, type] = {
    "cifar10": CIFAR10,
    "ds_pickle": DSPickle,
    "ds_pickle2": DSPickle2,
    "gtzan": GTZAN,
    "imdb": IMDB,
    "mnist": MNIST,
    "olivetti_face": OlivettiFace,
    "uci_adult": UCIAdult,
    "uci_letter": UCILetter,
    "uci_semg": UCISEMG,
    "uci_yeast": UCIYeast,
}


def get_ds_class(type_name: str) -> type | None:
    """The loader for a dataset entry's `type`, or None if there is none."""
    return _TYPES.get(type_name)


def get_dataset(ds_config: Mapping[str, Any]) -> Any:
    """Load an entry such as `{"type": "uci_letter", "data_set": "test"}`, giving `X`, `y` and `n_classes`."""
    options = dict(ds_config)
    type_name = options.pop("type", None)
    loader = get_ds_class(str(type_name))
    if loader is None:
        raise ValueError(f"Unknown dataset type {type_name!r}; use one of {', '.join(_TYPES)}.")
    keys = {
        key.name: key.default is key.empty
        for cls in loader.__mro__[:-1]
        for key in inspect.signature(cls).parameters.values()
        if key.kind is not key.VAR_KEYWORD
    }
    if unknown := [key for key in options if key not in keys]:
        raise ValueError(f"Dataset {type_name!r} has no key {unknown[0]!r}; its keys are {', '.join(keys)}.")
    if missing := [key for key, required in keys.items() if required and key not in options]:
        raise ValueError(f"Dataset {type_name!r} needs the key {missing[0]!r}.")
    return loader(**options)
