"""XGBoost and LightGBM models in their libraries' own formats, which they promise to keep reading.

Neither library checks the indices in such a model, so that is done here before it sees one.
"""

import json
import re
from typing import Any

import numpy as np

from gcforest.records.foreign_checks import check_splits, require
from gcforest.utils.limits import MAX_CLASSES, MAX_SAMPLE_VALUES

_LIBRARIES = ("xgboost.sklearn", "lightgbm.sklearn")


def is_booster(value: Any) -> bool:
    return type(value).__module__ in _LIBRARIES


def split(model: Any) -> tuple[dict[str, Any], bytes | None]:
    """The wrapper's state, and the booster as text; None if there is none yet."""
    booster = getattr(model, "_Booster", None)
    if type(model).__module__.startswith("xgboost"):
        parameters = {key: value for key, value in model.get_params().items() if value is not None}
        return parameters, None if booster is None else bytes(booster.save_raw("json"))
    return vars(model) | {"_Booster": None}, None if booster is None else booster.model_to_string().encode()


def join(cls: Any, shell: dict[str, Any], text: bytes | None) -> Any:
    require(cls.__module__ in _LIBRARIES, "a booster is no booster")
    if cls.__module__.startswith("xgboost"):
        model = cls(**shell)
        if text is not None:
            _check_xgboost(json.loads(text)["learner"])
            model.load_model(bytearray(text))
        return model
    import lightgbm

    require(not any(callable(getattr(cls, name, None)) for name in shell), "a hidden method")
    model = cls()
    vars(model).update(shell)
    if text is not None:
        model._Booster = lightgbm.Booster(model_str=_checked_lightgbm(text.decode()))
    return model


def _check_xgboost(learner: dict[str, Any]) -> None:
    sizes = learner["learner_model_param"]
    n_features, n_outputs = int(sizes["num_feature"]), max(int(sizes["num_class"]), int(sizes["num_target"]))
    _check_sizes(n_features, n_outputs)
    require(min(int(sizes["num_class"]), int(sizes["num_target"]) - 1) == 0, "the outputs are miscounted")
    booster = learner["gradient_booster"]
    model = booster.get("gbtree", booster)["model"]
    if booster["name"] == "gblinear":
        require(len(model["weights"]) == (n_features + 1) * n_outputs, "the weights do not fit")
        return
    trees, rounds = model["trees"], model["iteration_indptr"]
    require([tree["id"] for tree in trees] == list(range(len(trees))), "the trees are misnumbered")
    counts = {len(model["tree_info"]), int(model["gbtree_model_param"]["num_trees"]), rounds[-1]}
    require(counts == {len(trees)} == {len(booster.get("weight_drop", trees))}, "the trees are miscounted")
    require(rounds[0] == 0 and rounds == sorted(rounds), "the rounds are out of order")
    require(all(0 <= output < n_outputs for output in model["tree_info"]), "an output is out of range")
    for tree in trees:
        _check_xgboost_tree(tree, n_features, n_outputs)


def _check_xgboost_tree(tree: dict[str, Any], n_features: int, n_outputs: int) -> None:
    sizes = tree["tree_param"]
    n_nodes, leaf_size = int(sizes["num_nodes"]), int(sizes["size_leaf_vector"])
    columns = [tree[key] for key in ("left_children", "right_children", "split_indices", "parents")]
    left, right, features, parents = np.array(columns, np.int64)
    require(len(left) == n_nodes and leaf_size in (1, n_outputs), "a tree miscounts its nodes")
    _check_xgboost_categories(tree)
    require(((parents[1:] >= 0) & (parents[1:] < n_nodes)).all(), "a parent is out of range")
    splits = np.flatnonzero(left != -1)
    check_splits(splits, (left, right), features, n_nodes, n_features)
    # XGBoost finds the right child next to the left one, and a node's depth through its parents.
    is_paired = (right[splits] == left[splits] + 1) & (parents[left[splits]] == splits)
    require((is_paired & (parents[right[splits]] == splits)).all(), "a child is out of place")
    require((parents[1:] < np.arange(1, n_nodes)).all(), "a parent is out of place")
    if leaf_size > 1:
        leaves = right[left == -1]
        values = tree["leaf_weights"] if "leaf_weights" in tree else tree["base_weights"]
        n_rows = leaves.max() + 1 if "leaf_weights" in tree else n_nodes
        require(leaves.min() >= -("leaf_weights" not in tree), "a leaf is out of range")
        require(n_rows * leaf_size <= len(values), "a leaf is out of range")


def _check_xgboost_categories(tree: dict[str, Any]) -> None:
    nodes, starts, sizes = np.array(
        [tree[f"categories_{key}"] for key in ("nodes", "segments", "sizes")], int
    )
    categories = np.array(tree["categories"], int)
    require(
        np.array_equal(nodes, np.flatnonzero(tree["split_type"])), "the categories do not match the splits"
    )
    inside = ((starts >= 0) & (sizes > 0) & (sizes <= len(categories) - starts)).all()
    require(inside and ((categories >= 0) & (categories < 1 << 24)).all(), "a category is out of range")


def _checked_lightgbm(text: str) -> str:
    """The model, without the trees' offsets: with them LightGBM parses in threads, where an error aborts."""
    text = re.sub(r"(?m)^tree_sizes=.*\n", "", text)
    require(not re.search(r"tree_sizes|[\r\0]", text), "a line is out of place")
    parts = re.split(r"(?m)^Tree=.*$", text.partition("\nend of trees")[0])
    head, *trees = (_lines_by_key(part) for part in parts)
    n_features, n_outputs = int(head["max_feature_idx"]) + 1, int(head["num_class"])
    _check_sizes(n_features, n_outputs)
    named = set(map(int, re.findall(r"num_class:(\S*)", head.get("objective", ""))))
    require(named | {int(head["num_tree_per_iteration"])} == {n_outputs}, "the outputs are miscounted")
    for tree in trees:
        n_leaves = int(tree["num_leaves"])
        require(len(tree["leaf_value"].split()) == n_leaves > 0, "a tree miscounts its leaves")
        keys = ("left_child", "right_child", "split_feature", "decision_type")
        left, right, features, types = np.array([tree[key].split() for key in keys], np.int64)
        require(len(left) == n_leaves - 1, "a tree miscounts its nodes")
        # Leaves are numbered -1, -2, ...; here they follow the splits.
        children = [np.where(child < 0, len(left) + ~child, child) for child in (left, right)]
        require(max(left.max(initial=-1), right.max(initial=-1)) < len(left), "a child is out of range")
        check_splits(np.arange(len(left)), children, features, len(left) + n_leaves, n_features)
        bounds = np.array(tree.get("cat_boundaries", "0").split(), np.int64)
        sets = np.array(tree["threshold"].split(), float)[types & 1 == 1]
        inside = len(bounds) == int(tree["num_cat"]) + 1 and np.isin(sets, np.arange(len(bounds) - 1)).all()
        in_order = (np.diff(bounds, prepend=0, append=len(tree.get("cat_threshold", "").split())) >= 0).all()
        require(inside and in_order, "a category is out of range")
        read = np.array(tree.get("leaf_features", "").split(), np.int64)
        require(((read >= 0) & (read < n_features)).all(), "a feature is out of range")
    return text


def _lines_by_key(text: str) -> dict[str, str]:
    lines = re.findall(r"(?m)^(\w+)=(.*)$", text)
    require(len(lines) == len(dict(lines)), "a line is repeated")
    return dict(lines)


def _check_sizes(n_features: int, n_outputs: int) -> None:
    require(0 < n_features <= MAX_SAMPLE_VALUES and 0 < n_outputs <= MAX_CLASSES, "a size is out of range")
