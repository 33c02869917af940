"""The levels of any front door's model, and their held-out scores."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from math import sqrt

from gcforest.cascade.loop import LOGGER, Cascade
from gcforest.cli.options import CLASSIFICATION
from gcforest.cli.trained import Trained

_WORDS = {"brier_score": "Brier score", "root_mean_squared_error": "root mean squared error"}


def cascade_of(trained: Trained) -> Cascade:
    model = trained.model
    cascade = getattr(model, "cascade_", None) or getattr(getattr(model, "ca", None), "cascade", None)
    if cascade is None:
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
    return (
        f"Held-out {_in_words(held_out_scores(trained)[depth - 1])}, with {depth} level{'s' * (depth > 1)}."
    )


@contextmanager
def reporting_levels(trained: Trained) -> Iterator[None]:
    """Reword the cascade's log, so that levels are counted and scored as `gcforest inspect` shows them."""
    reported = 0

    def reword(record: logging.LogRecord) -> bool:
        nonlocal reported
        levels = held_out_scores(trained)
        if len(levels) == reported:
            return record.levelno > logging.INFO
        reported, seconds = len(levels), cascade_of(trained).history[-1]["seconds"]
        record.msg, record.args = "Level %d: held-out %s (%.1f s)", (reported, _in_words(levels[-1]), seconds)
        return True

    LOGGER.addFilter(reword)
    try:
        yield
    finally:
        LOGGER.removeFilter(reword)


def _in_words(scores: dict[str, float]) -> str:
    return ", ".join(
        f"accuracy {value:.2%}" if name == "accuracy" else f"{_WORDS.get(name, name)} {value:.5g}"
        for name, value in scores.items()
    )
