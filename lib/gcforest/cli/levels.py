"""The levels of any front door's model, and their held-out scores."""

from math import sqrt

from gcforest.cascade.loop import Cascade
from gcforest.cli.options import CLASSIFICATION
from gcforest.cli.trained import Trained


def cascade_of(trained: Trained) -> Cascade:
    model = trained.model
    cascade = getattr(model, "cascade_", None) or getattr(getattr(model, "ca", None), "cascade", None)
    if cascade is None or not cascade.levels:
        raise ValueError(f"The model is a {type(model).__name__} without a fitted cascade.")
    return cascade


def scoring_of(trained: Trained) -> str | None:
    """The name of the score that chose the depth. None stands for the estimators' squared error."""
    model = trained.model
    if hasattr(model, "cascade_"):
        scoring = getattr(model, "scoring", "accuracy")
    else:
        scoring = model.ca.scoring or "accuracy"
    return scoring if scoring is None or isinstance(scoring, str) else "score"


def held_out_scores(trained: Trained) -> list[dict[str, float]]:
    """The scores of each level that was grown, by name."""
    scoring, levels = scoring_of(trained), []
    for record in cascade_of(trained).history:
        scores = {"accuracy": record["accuracy"]} if "accuracy" in record else {}
        if scoring is not None:
            scores[scoring] = record["score"]
        elif trained.notes.form.task == CLASSIFICATION:
            scores["brier_score"] = -record["score"]
        else:
            scores["root_mean_squared_error"] = sqrt(-record["score"])
        levels.append(scores)
    return levels


def held_out_summary(trained: Trained) -> str:
    depth = len(cascade_of(trained).levels)
    figures = (
        f"accuracy {value:.2%}" if name == "accuracy" else f"{name.replace('_', ' ')} {value:.5g}"
        for name, value in held_out_scores(trained)[depth - 1].items()
    )
    return f"Held-out {', '.join(figures)}, with {depth} level{'s' * (depth > 1)}."
