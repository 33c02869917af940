"""Checking the indices and sizes that scikit-learn's compiled code uses unchecked."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.ensemble._gb import BaseGradientBoosting
from sklearn.ensemble._hist_gradient_boosting.gradient_boosting import BaseHistGradientBoosting
from sklearn.neighbors._base import NeighborsBase
from sklearn.svm._base import BaseLibSVM
from sklearn.tree import BaseDecisionTree
from sklearn.tree._tree import Tree


def require(condition: Any, fault: str) -> None:
    if not condition:
        raise ValueError(f"a member is damaged: {fault}")


def check_splits(splits: Any, children: Any, features: Any, n_nodes: int, n_features: int) -> None:
    """The nodes `splits` must lead on to later nodes, so that every walk ends, and read known features."""
    require(n_nodes > 0, "a tree is empty")
    for child in children:
        require(((child[splits] > splits) & (child[splits] < n_nodes)).all(), "a child is out of range")
    require(((features[splits] >= 0) & (features[splits] < n_features)).all(), "a feature is out of range")


def check_foreign(value: Any, visit_parts: Callable[[Any, Callable[[Any], None]], None]) -> None:
    def check(part: Any) -> None:
        if isinstance(part, Tree):  # reading its nodes trusts this count
            require(0 < part.node_count == part.capacity, "a tree miscounts its nodes")
            trees.append(part)
        elif sparse.issparse(part) and hasattr(part, "check_format"):
            part.check_format(full_check=True)
        elif isinstance(part, BaseEstimator):
            # A method hidden by data could skip the estimator's own checks of its input.
            require(
                not any(callable(getattr(type(part), name, None)) for name in vars(part)), "a hidden method"
            )
            estimators[id(part)] = part

    estimators: dict[int, Any] = {}
    trees: list[Tree] = []
    visit_parts(value, check)
    owners = [
        one for one in estimators.values() if isinstance(one, BaseDecisionTree) and hasattr(one, "tree_")
    ]
    require(len(trees) == len(owners), "a tree has no estimator to check its input")
    for estimator in estimators.values():
        for cls, fitted_attribute, check_estimator in _CHECKS:
            if isinstance(estimator, cls) and hasattr(estimator, fitted_attribute):
                check_estimator(estimator)


def _check_tree(model: Any) -> None:
    tree = model.tree_
    require(isinstance(tree, Tree), "a tree is no tree")
    children = tree.children_left, tree.children_right
    n_features = min(model.n_features_in_, tree.n_features)
    check_splits(np.flatnonzero(children[0] != -1), children, tree.feature, tree.node_count, n_features)


def _check_boosting(model: Any) -> None:
    for tree in model.estimators_.ravel():
        require(isinstance(tree, BaseDecisionTree), "a tree is no tree")
        require(tree.n_features_in_ == model.n_features_in_ and tree.tree_.value.size, "a tree does not fit")
    start = model._raw_predict_init(np.zeros((2, model.n_features_in_), np.float32))
    require(start.shape == (2, model.estimators_.shape[1]), "the trees do not match the outputs")


def _check_histogram_boosting(model: Any) -> None:
    n_features = model.n_features_in_
    categorical = model._bin_mapper.is_categorical_
    require(categorical.shape == (n_features,), "the bins do not match the features")
    if model._preprocessor is not None:
        width = model._preprocessor.transform(np.zeros((1, n_features))).shape[1]
        require(width == n_features, "the categories do not match the features")
    for trees in model._predictors:
        for tree in trees:
            nodes, bitsets = tree.nodes, tree.raw_left_cat_bitsets
            splits = np.flatnonzero(nodes["is_leaf"] == 0)
            check_splits(
                splits, (nodes["left"], nodes["right"]), nodes["feature_idx"], len(nodes), n_features
            )
            by_category = nodes[splits][nodes["is_categorical"][splits] != 0]
            known = categorical[by_category["feature_idx"]].all() and bitsets.shape[1:] == (8,)
            require(known and (by_category["bitset_idx"] < len(bitsets)).all(), "a category is out of range")


def _check_svm(model: Any) -> None:
    counts, n_vectors = model._n_support, len(model.support_)
    n_pairs = len(counts) * (len(counts) - 1) // 2
    if callable(model.kernel) or model.kernel == "precomputed":
        fit = ((model.support_ >= 0) & (model.support_ < model.shape_fit_[0])).all()
    else:
        fit = model.support_vectors_.shape == (n_vectors, model.n_features_in_)
    require(fit and len(counts) > 1, "the support vectors do not fit")
    if model._impl in ("c_svc", "nu_svc"):
        require(
            counts.min() >= 0 and counts.sum(dtype=int) == n_vectors, "the support vectors are miscounted"
        )
    shapes = model.support_.shape, model._dual_coef_.shape, model._intercept_.shape
    require(shapes == ((n_vectors,), (len(counts) - 1, n_vectors), (n_pairs,)), "the coefficients do not fit")
    require(
        {model._probA.shape, model._probB.shape} in ({(0,)}, {(n_pairs,)}), "the calibration does not fit"
    )


def _refit_neighbours(model: Any) -> None:
    """Such a model is its rows, so fitting it again gives it a sound search tree and sound codes."""
    if hasattr(model, "classes_"):
        model.fit(model._fit_X, model.classes_[model._y])
    else:
        model.fit(model._fit_X, getattr(model, "_y", None))


_CHECKS: list[tuple[type, str, Callable[[Any], None]]] = [
    (BaseDecisionTree, "tree_", _check_tree),
    (BaseGradientBoosting, "estimators_", _check_boosting),
    (BaseHistGradientBoosting, "_predictors", _check_histogram_boosting),
    (BaseLibSVM, "support_", _check_svm),
    (NeighborsBase, "_fit_method", _refit_neighbours),
]
