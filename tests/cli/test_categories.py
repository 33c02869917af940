"""Models fitted in Python on values that are not text, and files that spell those values in other ways."""

import datetime
import json
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

import gcforest

DAYS = pd.to_datetime(["2024-01-02", "2024-02-01", "2024-03-31"])
SPANS = pd.to_timedelta(["1 day", "2 days", "-3 days"])
VALUES = {
    "days": DAYS,
    "dates": DAYS.date,
    "moments": DAYS + pd.Timedelta("8:30:00.25"),
    "zoned": DAYS.tz_localize("Europe/Paris"),
    "months": DAYS.to_period("M"),
    "spans": SPANS,
    "times": [datetime.time(8, 30), datetime.time(12), datetime.time(0, 0, 1)],
    "booleans": [True, False],
    "floats": [0.5, 1e-5, 1234.0],
    "float32": np.float32([0.1, 0.7, 3]),
    "integers": [1, 0, 1000],
    "long": [2**53, 2**53 + 1, 7],
    "intervals": pd.interval_range(0, 3),
    "huge": [1e16, 1e17, np.inf],
    "bytes": [b"a", b"b"],
    "spaced": [" a", "A"],
    "text": ["1.1", "1.2", "3"],
}


@pytest.fixture
def saved(tmp_path):
    """Saves a model that gives each value its position as a label, and the next to a missing one."""

    def save(values, dtype="category"):
        y = np.arange(40) % (len(values) + 1)
        X = pd.DataFrame({"x": pd.Series(values).astype(dtype).reindex(y).array, "zero": 0})
        model = gcforest.DeepForestClassifier(n_estimators=5, max_layers=1, n_jobs=1, random_state=0)
        assert model.fit(X, y).score(X, y) == 1
        gcforest.save(model, tmp_path / "model")
        return tmp_path / "model", model, X

    return save


@pytest.fixture
def predict(command, table):
    return lambda model, cells, *flags: command(
        "predict",
        model,
        table("".join(f"{cell};0\n" for cell in ["x", *cells]).replace(";0", ";zero", 1)),
        *flags,
    )


def labels(result):
    return result.table["prediction"].astype(int).tolist()


def probabilities(result):
    return result.table.iloc[:, 1:].astype(float)


@pytest.mark.parametrize("name", VALUES)
def test_a_file_that_pandas_wrote_predicts_as_in_python(command, saved, table, name):
    path, model, X = saved(VALUES[name])
    found = command("predict", path, table(X.to_csv(index=False)), "--proba")
    np.testing.assert_allclose(probabilities(found), model.predict_proba(X), atol=1e-6)
    assert not found.err


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("days", ["02.01.2024", "01.02.2024", "31.03.2024", "-"]),
        ("days", ["1/2/2024", "2/1/2024", "3/31/2024", "NaT"]),
        ("dates", ["Jan 2, 2024", "2024-02-01 00:00:00", "2024-03-31T00:00", ""]),
        ("moments", ["2024-01-02T08:30:00.25", "2024-02-01 08:30:00.250", "31/03/2024 08:30:00.25"]),
        ("zoned", ["2024-01-01 23:00:00+00", "2024-01-31T23:00:00Z", "2024-03-31T00:00+0100"]),
        ("spans", ["24:00:00", "2 days, 0:00:00", "-3 days"]),
        ("times", ["8:30", "12:00", "0:00:01"]),
        ("booleans", ["yes", "0.0", "NA"]),
        ("floats", ["0,50", "1E-05", "1.234"]),
        ("float32", ["0.1", "0.70", "3.0"]),
        ("integers", ["01", "FALSE", "1 000"]),
    ],
)
def test_cells_are_matched_by_value(saved, predict, name, cells):
    assert labels(predict(saved(VALUES[name])[0], cells)) == list(range(len(cells)))


@pytest.mark.parametrize(
    ("name", "cell"),
    [("days", "2024-01-03"), ("days", "never"), ("text", "1.10"), ("long", 2**53 + 2), ("integers", "X1")],
)
def test_another_value_is_another_category(saved, predict, name, cell):
    path, model, _ = saved(VALUES[name])
    expected = model.predict_proba(pd.DataFrame({"x": ["unseen"], "zero": 0}))
    np.testing.assert_allclose(probabilities(predict(path, [cell], "--proba")), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "cell", "reason"),
    [
        ("days", "01/02/2024", "--date-order"),
        ("days", "45293", "is no date"),
        ("days", "2024-01-02 00:00+01:00", "has a time zone"),
        ("zoned", "2024-01-02", "has no time zone"),
        ("months", "Jan 2024", "Write it like '2024-01'"),
        ("bytes", "a", "is no byte string"),
        ("spans", "86400", "is no duration"),
        ("integers", "1,000", "--decimal"),
    ],
)
def test_a_cell_in_doubt_is_refused(saved, predict, name, cell, reason):
    assert predict(saved(VALUES[name])[0], [cell]).is_refusal(reason)


def test_categories_that_differ_only_in_spaces_give_a_warning(saved, predict):
    assert "[' a', 'a']" in predict(saved([" a", "a", "b"])[0], ["b"]).err


def test_a_flag_settles_the_doubt(saved, predict):
    path = saved(DAYS)[0]
    assert [labels(predict(path, ["01/02/2024"], "--date-order", o)) for o in ("mdy", "dmy")] == [[0], [1]]


def test_a_model_that_does_not_say_what_its_categories_were(saved, predict):
    path, model, _ = saved(DAYS)
    model.layout_.columns[0] = replace(model.layout_.columns[0], content="")
    gcforest.save(model, path)
    assert labels(predict(path, DAYS.strftime("%Y-%m-%d"))) == [0, 1, 2]


def test_a_pipeline_that_starts_with_a_deep_forest(saved, predict):
    path, model, _ = saved(["007", "7"])
    gcforest.save(make_pipeline(model), path)
    assert labels(predict(path, ["007", "7"])) == [0, 1]


def test_durations_as_numbers(command, saved, predict, tmp_path):
    path = saved(SPANS, SPANS.dtype)[0]
    assert labels(predict(path, ["1 days", "48:00", "-3 days +00:00:00", ""])) == [0, 1, 2, 3]
    assert labels(predict(path, ["86400", "172800", "-259200"])) == [0, 1, 2]
    # As pandas writes Parquet: whole numbers, with their unit in a note.
    note = json.dumps({"columns": [{"field_name": "x", "numpy_type": "timedelta64[ms]"}]})
    rows = "SELECT unnest([1, 2, -3, NULL])::BIGINT * 86400000 AS x, 0 AS zero"
    duckdb.sql(f"COPY ({rows}) TO '{tmp_path}/x.parquet' (KV_METADATA {{pandas: '{note}'}})")
    assert labels(command("predict", path, tmp_path / "x.parquet")) == [0, 1, 2, 3]
