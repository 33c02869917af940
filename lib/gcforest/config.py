"""Every config key, validated before any work."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from gcforest.data_cache import DataCache
from gcforest.estimators.folds import check_fold_count
from gcforest.estimators.member_checks import check_member
from gcforest.estimators.target import Target
from gcforest.utils.limits import MAX_CLASSES, MAX_THREADS, MAX_TREES
from gcforest.utils.schema import ConfigError, Section, parse


def _not_zero(n_jobs: int) -> int:
    if n_jobs == 0:
        raise ValueError("must be a number of threads, or -1 for all cores")
    return n_jobs


def _folder_or_none(value: Any) -> Any:
    return (
        str(value)
        if isinstance(value, Path)
        else None
        if isinstance(value, str) and not value.strip()
        else value
    )


Count = Annotated[int, Field(ge=0, lt=2**31)]
Positive = Annotated[int, Field(ge=1, lt=2**31)]
ClassCount = Annotated[int, Field(ge=2, le=MAX_CLASSES)]
Name = Annotated[str, Field(min_length=1)]
Names = Annotated[list[Name], Field(min_length=1)]
Entries = Annotated[list[dict[str, Any]], Field(min_length=1)]
Folder = Annotated[str | None, BeforeValidator(_folder_or_none)]
Threads = Annotated[int, Field(ge=-MAX_THREADS, le=MAX_THREADS), AfterValidator(_not_zero)]


class ModelSettings(Section):
    net: dict[str, Any] | None = None
    cascade: dict[str, Any] | None = None
    train: dict[str, Any] | None = None
    dataset: Any = None  # only the tools read it
    engine: Literal["native", "sklearn"] | None = None
    n_jobs: Threads | None = None


class MemberSettings(Section):
    """An entry of `estimators`. Its other keys go to the model."""

    model_config = ConfigDict(extra="allow")
    type: str
    n_folds: Annotated[int, Field(ge=1, le=1000)]
    n_jobs: Threads | None = None
    max_rows: Positive | None = None


class CascadeSettings(Section):
    estimators: Entries
    n_classes: ClassCount
    early_stopping_rounds: Count
    max_layers: Count = 0
    look_indexs_cycle: (
        Annotated[list[Annotated[list[Count], Field(min_length=1)]], Field(min_length=1)] | None
    ) = None
    random_state: int | None = None
    scoring: Any = None
    weighting: bool = False
    enhancement: bool = False
    data_save_dir: Folder = None
    data_save_rounds: Count = 0


class NetSettings(Section):
    layers: list[dict[str, Any]]
    outputs: list[Name] = []
    inputs: list[Name] = []
    model_cache: Any = None


class TableNetSettings(Section):
    """WCDForest's `net`."""

    windows: Annotated[list[Positive], Field(min_length=1)]
    estimators: Entries
    n_classes: ClassCount | None = None
    random_state: int | None = None
    circular: bool = True
    weighting: bool = True


class LayerSettings(Section):
    type: str
    name: Name
    bottoms: Names
    tops: Names


class WindowLayerSettings(LayerSettings):
    estimators: Entries
    n_classes: Positive  # or, for a scanner in regression, the number of targets
    win_x: Positive
    win_y: Positive
    stride_x: Positive = 1
    stride_y: Positive = 1
    pad_x: Count = 0
    pad_y: Count = 0
    dilation_x: Positive = 1
    dilation_y: Positive = 1
    circular: bool = False


class PoolLayerSettings(LayerSettings):
    win_x: Positive
    win_y: Positive
    pool_method: Literal["avg", "max"] = "avg"


class GradientLayerSettings(LayerSettings):
    directions: Annotated[int, Field(ge=2, le=64)] = 8
    blur: Annotated[float, Field(ge=0.25, le=1000)] = 1.2
    stride: Positive = 2
    deskew: bool = False


class WeightLayerSettings(LayerSettings):
    forests_per_window: Positive = 2


class SlopeLayerSettings(LayerSettings):
    scale: Positive = 1
    stride: Positive = 1


class FernLayerSettings(LayerSettings):
    scales: Annotated[list[Positive], Field(min_length=1)]
    n_ferns: Positive = 32


class ConcatLayerSettings(LayerSettings):
    axis: int = -1


class DataCacheSettings(Section):
    cache_dir: Folder = None
    keep_in_mem: dict[str, bool] = {}
    cache_in_disk: dict[str, bool] = {}


class TrainSettings(Section):
    random_state: int | None = 0
    keep_model_in_mem: bool = True
    model_cache_dir: Folder = None
    checkpoint_dir: Folder = None
    phases: list[Literal["train", "test"]] = ["train", "test"]
    data_cache: dict[str, Any] = {}


class GCTrainConfig:
    """A config's `train` section: its keys as attributes, `data_cache` being a DataCache."""

    def __init__(self, train_config: Mapping[str, Any]) -> None:
        settings = parse(TrainSettings, train_config, "train")
        self.random_state = settings.random_state
        self.keep_model_in_mem = settings.keep_model_in_mem
        self.model_cache_dir = settings.model_cache_dir
        self.checkpoint_dir = settings.checkpoint_dir
        self.phases = settings.phases
        self.data_cache = DataCache(
            parse(DataCacheSettings, settings.data_cache, "train.data_cache").model_dump()
        )


def check_entries(entries: list[dict[str, Any]], path: str) -> None:
    for i, entry in enumerate(entries):
        if entry not in entries[:i]:
            settings = parse(MemberSettings, entry, f"{path}.estimators[{i}]")
            if isinstance(trees := entry.get("n_estimators"), int | float) and trees > MAX_TREES:
                raise ConfigError(f"{path}.estimators[{i}].n_estimators = {trees}: the limit is {MAX_TREES}")
            check_member(settings.type, settings.model_extra or {}, f"{path}.estimators[{i}]")


def check_against_labels(entries: list[dict[str, Any]], n_classes: int, target: Target, path: str) -> None:
    """Check the keys whose validity depends on the training labels."""
    if n_classes != target.n_outputs:
        raise ConfigError(
            f"{path}.n_classes = {n_classes}, but the training labels hold {target.n_outputs} classes"
        )
    for i, entry in enumerate(entries):
        try:
            if target.classes is not None and target.folds is None:
                check_fold_count(np.bincount(target.values), int(entry["n_folds"]))
            if isinstance(entry.get("class_weight"), Mapping):
                target.class_weight_by_code(entry["class_weight"])
        except ValueError as error:
            raise ConfigError(f"{path}.estimators[{i}]: {error}") from None
