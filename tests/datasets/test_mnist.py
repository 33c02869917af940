import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from gcforest.datasets import find_mnist, get_dataset, mnist


def write_mnist(path, n=4, **changes):
    images, digits = np.full((n, 28, 28), 255, np.uint8), np.arange(n) % 10
    arrays = {"x_train": images, "y_train": digits, "x_test": images[:2], "y_test": digits[:2], **changes}
    np.savez(path, **{key: value for key, value in arrays.items() if value is not None})
    return path


@pytest.fixture(autouse=True)
def no_real_url(monkeypatch):
    monkeypatch.setattr(mnist, "URL", "unreachable://mnist.npz")


@pytest.fixture
def published(place, monkeypatch):
    """A file served on loopback in place of the published one."""
    path = write_mnist(place("mnist.npz", "served"), n=7)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=path.parent)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(mnist, "URL", f"http://127.0.0.1:{server.server_port}/mnist.npz")
        monkeypatch.setattr(mnist, "SHA256", hashlib.sha256(path.read_bytes()).hexdigest())
        yield path
        server.shutdown()


def test_the_sample_is_the_last_resort_and_nothing_is_fetched_unasked(published, tmp_path):
    data = find_mnist()
    assert (data.x_train.shape, data.x_test.shape) == ((5000, 28, 28), (1000, 28, 28))
    assert (data.y_train[:3].tolist(), data.y_test[:3].tolist()) == ([5, 0, 4], [7, 2, 1])
    assert data.x_train.dtype == np.uint8 and "sample" in data.source
    assert not (tmp_path / "cache").exists()


def test_a_given_file_comes_before_our_cache_and_that_before_kerass(place):
    write_mnist(place("datasets/mnist.npz", "keras"), n=3)
    assert len(find_mnist().x_train) == 3 and "Keras" in find_mnist().source
    write_mnist(place("gcforest/mnist.npz", "cache"), n=4)
    assert len(find_mnist().x_train) == 4
    assert len(find_mnist(write_mnist(place("own.npz"), n=5), download=True).x_train) == 5


def test_a_download_happens_once(published):
    assert len(find_mnist(download=True).x_train) == 7
    published.unlink()
    assert len(find_mnist(download=True).x_train) == len(find_mnist().x_train) == 7


def test_a_download_with_the_wrong_checksum_is_not_kept(published):
    write_mnist(published, n=8)
    with pytest.raises(ValueError, match="SHA256"):
        find_mnist(download=True)
    assert "sample" in find_mnist().source


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"y_test": None}, "y_test is not a file"),
        ({"x_train": np.zeros((4, 784))}, r"\(4, 784\); expected \(n, 28, 28\)"),
        ({"y_train": np.zeros(3)}, r"y_train has shape \(3,\)"),
        ({"x_train": np.full((4, 28, 28), 0.5)}, "whole numbers from 0 to 255"),
        ({"y_test": np.array([1, 10])}, "whole numbers from 0 to 9"),
        ({"y_test": np.array([1, None])}, "not an npz file"),
    ],
)
def test_bad_arrays_are_named(place, changes, message):
    with pytest.raises(ValueError, match=message):
        find_mnist(write_mnist(place("bad.npz"), **changes))


def test_a_cut_off_file_is_refused(place):
    path = write_mnist(place("cut.npz"))
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(ValueError, match="cut.npz is not an npz file"):
        find_mnist(path)


def test_the_dataset_type_never_uses_the_sample():
    with pytest.raises(FileNotFoundError, match="mnist.npz is missing"):
        get_dataset({"type": "mnist"})


@pytest.mark.parametrize(
    ("data_set", "n"), [("train", 2001), ("train-small", 2000), ("test", 2), ("all", 2003)]
)
def test_the_dataset_type(place, data_set, n):
    write_mnist(place("mnist/mnist.npz"), n=2001)
    data = get_dataset({"type": "mnist", "data_set": data_set, "norm": True})
    assert (data.X.shape, data.y.shape, data.n_classes) == ((n, 1, 28, 28), (n,), 10)
    assert data.X.dtype == np.float32 and data.X.max() == 1
