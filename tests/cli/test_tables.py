import pandas as pd
import pytest

from gcforest.cli.options import ReadOptions
from gcforest.cli.tables import read_for_evaluation, read_for_prediction, read_for_training

SIZE = [{"name": "size", "type": "number"}]


def with_target(table, targets):
    return table("size;y\n" + "".join(f"{row};{target}\n" for row, target in enumerate(targets)))


def test_training(table):
    path = table("id,size,blank,Agent\n1,1.5,,007\n2,2,,\n3,3,,7\n4,4,,NA\n")
    data = read_for_training(path, "agent", ignore=["ID"])
    assert (data.X["size"].tolist(), data.y.tolist(), data.schema) == ([1.5, 3], ["007", "7"], SIZE)
    assert (data.target, data.task, data.rows_without_target) == ("Agent", "classification", 2)


@pytest.mark.parametrize(
    ("targets", "task", "y"),
    [
        (["EU", "NA", "AS"], "classification", ["EU", "NA", "AS"]),
        (["+", "-", "?"], "classification", ["+", "-"]),
        (["-1", "+1"], "classification", ["-1", "+1"]),
        (["3", "4", "5"] * 2, "classification", ["3", "4", "5"] * 2),
        (["100", "250", "-", "320"], "regression", [100, 250, 320]),
        (["1,5", "2,5", "3"] * 2, "regression", [1.5, 2.5, 3] * 2),
    ],
)
def test_suggested_task(table, targets, task, y):
    data = read_for_training(with_target(table, targets), "y")
    assert (data.task, data.y.tolist()) == (task, y)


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
    data = read_for_evaluation(path, SIZE, "y", "classification", classes=[">50K", "1"])
    assert (data.y.tolist(), data.rows_without_target) == ([">50K", "1", "01"], 1)


def test_prediction_keeps_every_row_and_remembers_the_decimal_mark(table):
    path = table("y;SIZE;Id\n;0,5;007\n;;008\n;1,234;NA\n")
    X, kept = zip(*read_for_prediction(path, SIZE, keep=["id"], chunk_rows=2), strict=True)
    assert [len(chunk) for chunk in X] == [2, 1]
    assert pd.concat(X)["size"].fillna(-1).tolist() == [0.5, -1, 1.234]
    assert pd.concat(kept)["Id"].tolist() == ["007", "008", "NA"]


@pytest.mark.parametrize("text", ["A,5,6\n", "5,6\n"])
def test_prediction_without_a_header_with_or_without_the_target(table, text):
    options = ReadOptions(header=False)
    schema = read_for_training(table("A,1,2\nB,3,4\n"), "column1", options).schema
    ((X, _),) = read_for_prediction(table(text), schema, options)
    assert X.to_numpy().tolist() == [[5, 6]]


def test_a_missing_column_is_named(table):
    with pytest.raises(ValueError, match="no column 'size'"):
        next(read_for_prediction(table("a,b\n1,2\n"), SIZE))
