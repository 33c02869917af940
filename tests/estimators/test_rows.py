import itertools
import tracemalloc

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from gcforest import GCForest
from gcforest.estimators.rows import Windows
from gcforest.utils.window_shape import WindowShape


def pairs(low, high):
    return st.tuples(st.integers(low, high), st.integers(low, high))


shapes = st.builds(
    WindowShape, pairs(1, 3), pairs(1, 3), pairs(1, 2), pairs(0, 2), st.booleans(), st.booleans()
)


def plain_windows(images, shape):
    def value(image, y, x):
        if shape.circular:
            return image[y % image.shape[0], x % image.shape[1]]
        y, x = y - shape.padding[0], x - shape.padding[1]
        return image[y, x] if 0 <= y < image.shape[0] and 0 <= x < image.shape[1] else 0

    places = list(np.ndindex(shape.grid(*images.shape[2:])))
    if shape.down_first:
        places.sort(key=lambda place: place[::-1])
    return [
        [
            value(channel, *(np.multiply(place, shape.stride) + np.multiply(step, shape.dilation)))
            for channel, step in itertools.product(sample, np.ndindex(shape.size))
        ]
        for sample, place in itertools.product(images, places)
    ]


@given(shapes, pairs(1, 6), st.integers(1, 3))
def test_windows_in_place_and_copied_are_the_plain_ones(shape, size, channels):
    assume(all(np.less_equal(shape.span, shape.padded_size(*size))))
    images = np.random.default_rng(0).integers(1, 256, (2, channels, *size), np.uint8)
    windows, expected = Windows(images, shape), np.array(plain_windows(images, shape))
    assert_array_equal(windows.matrix(np.arange(2)), expected)
    assert_array_equal(windows.matrix(np.array([1]), np.array([windows.n_positions - 1])), expected[-1:])
    coded = windows.coded(windows.binnings)
    in_place = coded.data.reshape(2, -1)[:, coded.positions[:, None] + coded.offsets]
    assert_array_equal(in_place.reshape(expected.shape), expected)


def test_scanning_never_holds_all_windows_or_all_their_vectors():
    images, y = (
        np.random.default_rng(0).integers(256, size=(1000, 1, 60, 60), dtype=np.uint8),
        np.arange(1000) % 10,
    )
    forest = {
        "type": "ExtraTreesClassifier",
        "n_folds": 2,
        "n_estimators": 1,
        "max_depth": 3,
        "max_rows": 1000,
    }
    window = {
        "type": "FGWinLayer",
        "name": "w",
        "bottoms": ["X", "y"],
        "tops": ["w"],
        "win_x": 20,
        "win_y": 20,
    }
    pool = {"type": "FGPoolLayer", "name": "p", "bottoms": ["w"], "tops": ["p"], "win_x": 21, "win_y": 21}
    net = {"layers": [window | {"n_classes": 10, "estimators": [forest]}, pool], "outputs": ["p"]}
    model = GCForest({"net": net, "n_jobs": 1})
    model.fit_transform(images[:40], y[:40])  # compiles
    tracemalloc.start()
    model.fit_transform(images, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    all_vectors = 1000 * 41 * 41 * 10 * 4  # a tenth of the windows, even as bytes
    assert peak < all_vectors / 2
