import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.exceptions import NotFittedError

from gcforest import DeepForestClassifier, MultiGrainedScanner, class_evidence, plot_evidence

LABELS = np.array(["plain", "marked"] * 30)


def marked(*extent):
    """Every other sample has a bright spot. Returns the samples and the spots' centres."""
    generator = np.random.default_rng(0)
    X = generator.normal(0, 0.2, (60, *extent))
    centres = generator.integers(6, np.subtract(extent, 6), (60, len(extent)))
    for sample, centre in zip(X[1::2], centres[1::2], strict=True):
        sample[tuple(slice(at - 2, at + 3) for at in centre)] += 3
    return X, centres


def axes():
    return Figure().subplots()


@pytest.mark.parametrize(
    ("extent", "settings"),
    [
        ((200,), {}),
        ((100,), {"windows": 7, "stride": 3, "dilation": 2, "padding": "circular"}),
        ((100,), {"windows": 15, "padding": "zero"}),
        ((24, 40), {"kind": "image"}),
    ],
)
def test_evidence_peaks_at_the_mark(extent, settings):
    X, centres = marked(*extent)
    scanner = MultiGrainedScanner(random_state=0, n_estimators=4, **settings).fit(X[:40], LABELS[:40])
    evidence = class_evidence(scanner, X[41::2])
    assert evidence.shape == (10, 2, *extent)
    np.testing.assert_allclose(evidence.sum(axis=1), 0, atol=1e-6)
    peaks = np.transpose(np.unravel_index(evidence[:, 0].reshape(10, -1).argmax(axis=1), extent))
    assert np.median(np.abs(peaks - centres[41::2]).max(axis=1)) <= 4


@pytest.mark.parametrize(("scan", "extent"), [("series", (60,)), ("image", (14, 16))])
def test_the_plot_shows_the_predicted_class(scan, extent):
    X, _ = marked(*extent)
    model = DeepForestClassifier(scan=scan, random_state=0).fit(X[:40], LABELS[:40])
    ax = plot_evidence(model, X[41], ax=axes())
    assert ax.get_title() == "Evidence for class marked"
    np.testing.assert_array_equal(ax.images[-1].get_array().squeeze(), class_evidence(model, X[41:42])[0, 0])
    with pytest.raises(ValueError, match="label must be one of.*marked"):
        plot_evidence(model, X[41], "spotted")
    with pytest.raises(ValueError, match="one sample"):
        plot_evidence(model, X)


def test_the_plot_of_a_bare_scanner():
    X, _ = marked(60)
    scanner = MultiGrainedScanner(windows=9, random_state=0)
    assert plot_evidence(scanner.fit(X, LABELS), X[1], ax=axes()).get_title() == "Evidence for class marked"
    assert (
        plot_evidence(scanner.fit(X, X.max(axis=1)), X[1], ax=axes()).get_title() == "Evidence for target 0"
    )


def test_evidence_needs_a_fitted_scanner():
    X, _ = marked(20)
    with pytest.raises(NotFittedError):
        class_evidence(MultiGrainedScanner(), X)
    with pytest.raises(ValueError, match="has no scanner"):
        class_evidence(DeepForestClassifier(n_estimators=5).fit(X, LABELS), X)
