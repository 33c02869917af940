import pandas as pd
import pytest

from gcforest.cli.form import Form
from gcforest.cli.options import ReadOptions
from gcforest.cli.tables import read_for_evaluation, read_for_prediction, read_for_training

SIZE = [{"name": "size", "type": "number"}]
FORM = Form("y", "classification", SIZE, ["size", "y"])


def with_target(table, targets):
    return table("size;y\n" + "".join(f"{row};{target}\n" for row, target in enumerate(targets)))


def test_training(table):
    path = table("id,size,blank,Agent\n1,1.5,,007\n2,2,,\n3,3,,7\n4,4,,NA\n")
    data = read_for_training(path, "agent", ignore=["ID"])
    assert (data.X["size"].tolist(), data.y.tolist(), data.form.schema) == ([1.5, 3], ["007", "7"], SIZE)
    assert (data.form.target, data.form.task, data.rows_without_target) == ("Agent", "classification", 2)


@pytest.mark.parametrize(
    ("targets", "task", "y"),
    [
        (["EU", "NA", "AS"], "classification", ["EU", "NA", "AS"]),
        (["+", "-", "?"], "classification", ["+", "-"]),
        (["-1", "+1"], "classification", ["-1", "+1"]),
        (["3", "4", "5"] * 2, "classification", ["3", "4", "5"] * 2),
        ([*map(str, range(30))] * 2, "classification", [*map(str, range(30))] * 2),
        ([*map(str, range(30)), *"345"], "regression", [*range(30), 3, 4, 5]),
        (["100", "250", "-", "320"], "regression", [100, 250, 320]),
        (["1,5", "2,5", "3"] * 2, "regression", [1.5, 2.5, 3] * 2),
    ],
)
def test_suggested_task(table, targets, task, y):
    data = read_for_training(with_target(table, targets), "y")
    assert (data.form.task, data.y.tolist()) == (task, y)


def test_the_task_can_be_given(table):
    assert read_for_training(with_target(table, "01"), "y", task="regression").y.tolist() == [0, 1]
    with pytest.raises(ValueError, match="'a'.*not a finite number"):
        read_for_training(with_target(table, "ab"), "y", task="regression")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,\n2,NA\n", "No row has"),
        ("y\na\nb\n", "no column with values"),
        ("y,x\na,1\nTotal,1\n", "Total"),
    ],
)
def test_unusable_tables(table, text, message):
    with pytest.raises(ValueError, match=message):
        read_for_training(table(text), "y")


def test_evaluation_spells_labels_like_the_classes(table):
    path = with_target(table, [">50K.", "1.0", "", "01"])
    data = read_for_evaluation(path, FORM, classes=[">50K", "1"])
    assert (data.y.tolist(), data.rows_without_target) == ([">50K", "1", "01"], 1)


def test_prediction_keeps_every_row_and_remembers_the_decimal_mark(table):
    path = table("y;SIZE;Id\n;0,5;007\n;;008\n;1,234;NA\n")
    X, kept = zip(*read_for_prediction(path, FORM, keep=["id"], chunk_rows=2), strict=True)
    assert [len(chunk) for chunk in X] == [2, 1]
    assert pd.concat(X)["size"].fillna(-1).tolist() == [0.5, -1, 1.234]
    assert pd.concat(kept)["Id"].tolist() == ["007", "008", "NA"]


@pytest.mark.parametrize("text", ["A,5,6,0\n", "5,6,0\n", "5,6\n"])
def test_prediction_without_a_header_with_or_without_the_unneeded_columns(table, text):
    options = ReadOptions(header=False)
    form = read_for_training(table("A,1,2,7\nB,3,4,8\n"), "column1", options, ignore=["column4"]).form
    ((X, _),) = read_for_prediction(table(text), form, options)
    assert X.to_numpy().tolist() == [[5, 6]]
    with pytest.raises(ValueError, match="has 5 columns.*needs 2 or 3 or 4"):
        next(read_for_prediction(table("1,2,3,4,5\n"), form, options))


def test_the_estimators_get_dates_and_categories(table):
    path = table("day,zip,y\n31.01.2024 06:00,01234,a\n,98765,b\n")
    X = read_for_training(path, "y", ReadOptions(text_columns=("zip",))).X
    assert X["day"].iloc[0] == pd.Timestamp("2024-01-31 06:00") and X["day"].isna().iloc[1]
    assert X["zip"].cat.categories.tolist() == ["01234", "98765"]


def test_columns_can_be_listed_with_commas(table):
    path = table('a,b,"c,d",e,y\n1,1,1,1,p\n')
    assert read_for_training(path, "y", ignore=["a,B", "c,d"]).X.columns.tolist() == ["e"]


def test_a_missing_column_is_named(table):
    with pytest.raises(ValueError, match="no column 'size'"):
        next(read_for_prediction(table("a,b\n1,2\n"), FORM))
