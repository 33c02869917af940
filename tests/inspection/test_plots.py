import pytest
from matplotlib.figure import Figure
from sklearn.datasets import load_wine
from sklearn.exceptions import NotFittedError

from gcforest import DeepForestClassifier, GCForest, class_evidence, plot_history, plot_importances


@pytest.fixture(scope="module")
def model():
    return DeepForestClassifier(random_state=0).fit(*load_wine(return_X_y=True, as_frame=True))


def test_history_shows_the_kept_levels_errors(model):
    ax = plot_history(model, Figure().subplots())
    assert list(ax.lines[0].get_ydata()) == [-record["score"] for record in model.history_[: model.n_layers_]]
    assert len(ax.get_xticks()) == len(model.history_) and "Brier" in ax.get_title()


def test_the_greatest_importance_is_on_top(model):
    ax = plot_importances(model, top=3, ax=Figure().subplots())
    assert [bar.get_width() for bar in ax.patches] == sorted(model.feature_importances_)[-3:]
    assert ax.get_yticklabels()[-1].get_text() == model.feature_names_in_[model.feature_importances_.argmax()]


@pytest.mark.parametrize("plot", [plot_history, plot_importances])
def test_an_unfitted_model_is_refused(plot):
    with pytest.raises(NotFittedError):
        plot(DeepForestClassifier())


@pytest.mark.parametrize("call", [plot_history, plot_importances, lambda model: class_evidence(model, [[0]])])
def test_a_model_of_another_kind_is_refused(call):
    forests = [{"type": "RandomForestClassifier", "n_folds": 2}]
    cascade = {"n_classes": 2, "early_stopping_rounds": 1, "estimators": forests}
    with pytest.raises(ValueError, match="got a GCForest|this GCForest has no scanner"):
        call(GCForest({"cascade": cascade}))
