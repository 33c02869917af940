"""Where in a series or an image the evidence for a class lies."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from gcforest.cascade.flow import block_mean
from gcforest.fgnet import FGNet
from gcforest.layers import FGPoolLayer, FGWinLayer
from gcforest.layers.class_maps import reduce_samples
from gcforest.scanning.scanner import MultiGrainedScanner
from gcforest.utils.window_shape import WindowShape

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def class_evidence(model: Any, X: Any) -> np.ndarray:
    """At each place of each sample, how far the class vectors of the windows around it lie above the prior.

    `model` is a fitted `MultiGrainedScanner`, or a deep forest with `scan`. The result has the shape
    (n, classes, length) or (n, classes, height, width). In regression, targets stand for classes.
    """
    scanner = _scanner_of(model)
    samples = scanner.net_input(X)
    arrays, parts = scanner.net_.arrays(samples), []
    for layer in scanner.net_.layers:
        if isinstance(layer, FGWinLayer):
            bottom = layer.input_names[0]
            axes = zip((0, 1), samples.shape[2:], _cell_size(scanner.net_, bottom), strict=True)
            down, across = (_coverage(layer.window_shape, arrays[bottom].shape[2:], *axis) for axis in axes)
            spread = partial(_spread, prior=scanner.prior_, down=down, across=across)
            parts += [reduce_samples(arrays[top], spread) for top in layer.top_names]
    evidence = block_mean(parts)
    return evidence[..., 0] if scanner.kind_ == "series" else evidence


def plot_evidence(model: Any, sample: Any, label: Any = None, ax: "Axes | None" = None) -> "Axes":
    """Draw one series or image under its `class_evidence` for `label`.

    `label` defaults to the model's prediction or, for a bare scanner, to the class with the most evidence.
    In regression it is a target's index.
    """
    import matplotlib.pyplot as plt

    scanner, X = _scanner_of(model), np.asarray(sample)[None]
    if X.shape[1:] != scanner.sample_shape_:
        raise ValueError(f"sample must be one sample, of shape {scanner.sample_shape_}; got {X.shape[1:]}")
    evidence = class_evidence(scanner, X)[0]
    labels = list(range(len(evidence))) if scanner.classes_ is None else scanner.classes_.tolist()
    if label is None and scanner.classes_ is None:
        label = 0
    elif label is None:
        strongest = evidence.reshape(len(labels), -1).mean(axis=1).argmax()
        label = labels[strongest] if model is scanner else model.predict(X).tolist()[0]
    if label not in labels:
        raise ValueError(f"label must be one of {labels[:20]}; got {label!r}")

    ax = ax or plt.subplots(layout="constrained")[1]
    draw = _draw_series if scanner.kind_ == "series" else _draw_image
    shading = draw(ax, scanner.net_input(X)[0], evidence[labels.index(label)])
    # The classes of a sample share one scale, so that their plots can be compared.
    reach = np.abs(evidence if scanner.classes_ is not None else shading.get_array()).max() or 1
    shading.set(cmap="RdBu_r", clim=(-reach, reach))
    is_class = scanner.classes_ is not None
    ax.figure.colorbar(shading, ax=ax, label=f"{'probability' if is_class else 'prediction'} less the prior")
    ax.set_title(f"Evidence for {'class' if is_class else 'target'} {label}")
    return ax


def _draw_series(ax: "Axes", sample: np.ndarray, evidence: np.ndarray) -> Any:
    for channel, values in enumerate(sample[:, :, 0]):
        ax.plot(values, linewidth=1, label=f"channel {channel}")
    if 1 < len(sample) <= 10:  # as many as there are colours
        ax.legend(fontsize="small", loc="upper right")
    ax.set(xlabel="step", ylabel="value")
    extent = (-0.5, len(evidence) - 0.5, *ax.get_ylim())
    return ax.imshow(evidence[None], aspect="auto", alpha=0.5, extent=extent, zorder=0)


def _draw_image(ax: "Axes", sample: np.ndarray, evidence: np.ndarray) -> Any:
    ax.imshow(sample.mean(axis=0), "gray_r")
    ax.set(xticks=[], yticks=[])
    return ax.imshow(evidence, alpha=0.7)


def _scanner_of(model: Any) -> MultiGrainedScanner:
    if hasattr(model, "__sklearn_tags__"):  # a config's model has neither these nor a scanner
        check_is_fitted(model)
    scanner = getattr(model, "scanner_", model)
    if not isinstance(scanner, MultiGrainedScanner):
        raise ValueError(
            f"evidence comes from windows, and this {type(model).__name__} has no scanner; "
            'fit a MultiGrainedScanner, or a deep forest with scan="series" or scan="image"'
        )
    return scanner


def _cell_size(net: FGNet, name: str) -> tuple[int, int]:
    """How many of X's values, down and across, one value of the array `name` stands for."""
    for layer in net.layers:
        if name in layer.top_names:
            settings = layer.settings
            is_pool = isinstance(layer, FGPoolLayer)
            return (settings.win_y, settings.win_x) if is_pool else (settings.stride, settings.stride)
    return 1, 1


def _coverage(shape: WindowShape, extent: tuple[int, int], axis: int, length: int, cell: int) -> np.ndarray:
    """(places of X, windows) along one axis: a window counts most at its middle.

    Places that few windows reach get little weight in all, or one window would decide a whole corner.
    """
    starts = np.arange(shape.grid(*extent)[axis]) * shape.stride[axis] - shape.padding[axis]
    offsets = np.arange(length)[:, None] // cell - starts
    if shape.circular:
        offsets %= extent[axis]
    weights = np.minimum(offsets + 1, shape.span[axis] - offsets).clip(0)
    return weights / max(1, weights.sum(axis=1).max())


def _spread(maps: np.ndarray, prior: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    return down @ (maps - prior[:, None, None]) @ across.T
