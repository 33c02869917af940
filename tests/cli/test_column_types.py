import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcforest.cli.column_types import TypedReader
from gcforest.cli.notation import read_numbers
from gcforest.cli.options import ReadOptions


def cells(**columns):
    frame = pd.DataFrame(columns, dtype=object)
    return frame.set_axis(frame.index + 1)


def learn(values, **options):
    return TypedReader(ReadOptions(**options)).learn(cells(x=values))


def apply(schema, **columns):
    return TypedReader(ReadOptions()).apply(cells(**columns), json.loads(json.dumps(schema)))


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        (["1.234", "NA", "?", "", "-", "2e3"], "number", [1.234, np.nan, np.nan, np.nan, np.nan, 2000]),
        (["1,234", "12,5", "1.000,5"], "number", [1.234, 12.5, 1000.5]),
        (["1,234", "12.5", "1 000"], "number", [1234, 12.5, 1000]),
        (["$5", "(2.5)", "−3", "4-", "50%", "+1"], "number", [5, -2.5, -3, -4, 0.5, 1]),
        (["TRUE", "no", ""], "boolean", [1, 0, np.nan]),
        (["1970-01-02", "1970/1/3 12:00", "1970-01-02T06:00+06:00"], "date", [1, 2.5, 1]),
        (["01.02.1970", "13.01.1970"], "date", [31, 12]),
        (["01/02/70", "1/13/70"], "date", [1, 12]),
        (["2 Jan 1970", "February 1, 1970", "03-Jan-70"], "date", [1, 31, 2]),
    ],
)
def test_types(values, kind, expected):
    X, schema = learn(values)
    assert schema[0]["type"] == kind
    np.testing.assert_array_equal(X["x"], expected)


@pytest.mark.parametrize(
    "values", [["A/5", "113803"], ["1.2.10", "1.3.11"], ["May", "June"], ["no", "maybe"]]
)
def test_text(values):
    assert learn([*values, "NA"])[0]["x"].tolist() == [*values, None]


@given(st.lists(st.floats(-1e9, 1e9), max_size=5), st.booleans(), st.sampled_from([".2f", ",.2f", ".3e"]))
def test_numbers_come_back_under_either_mark(numbers, decimal_comma, style):
    texts = [format(number, style) for number in [*numbers, 0.5]]
    written = [text.translate(str.maketrans(".,", ",.")) if decimal_comma else text for text in texts]
    assert learn(written)[0]["x"].tolist() == [float(text.replace(",", "")) for text in texts]


@pytest.mark.parametrize(
    ("values", "message", "option", "first"),
    [
        (["1,234", "5"], "'1,234' .row 1, column 'x'.*--decimal", {"decimal": "."}, 1234),
        (["01/02/1970"], "'01/02/1970'.*--date-order", {"date_order": "dmy"}, 31),
        (["1"] * 20 + ["ca. 5"], "'ca. 5' .row 21.*--missing", {"missing": ("ca. 5",)}, 1),
        (["1"] * 20 + ["4+"], "--text 'x'", {"text_columns": ("X",)}, "1"),
        (["1", "inf"], "'inf'.*finite", {"missing": ("inf",)}, 1),
        (["1.5", "2,5"], "different ways", {"text_columns": ("x",)}, "1.5"),
    ],
)
def test_what_cannot_be_known_is_refused_until_an_option_settles_it(values, message, option, first):
    with pytest.raises(ValueError, match=message):
        learn(values)
    assert learn(values, **option)[0]["x"].iloc[0] == first


def test_a_wrong_option_is_an_error_and_does_not_turn_numbers_into_text():
    with pytest.raises(ValueError, match="'1.5'.*written with ','"):
        learn(["1.5", "2.5"], decimal=",")


def test_another_column_settles_the_decimal_mark():
    X, _ = TypedReader(ReadOptions()).learn(cells(a=["1,234"], b=["1.234"], c=["0,5"]))
    assert X.iloc[0].tolist() == [1.234, 1234, 0.5]


def test_prediction_keeps_the_learned_types_and_conventions():
    training = cells(Code=["007", "A"], size=["0,5", "1"], day=["31/01/1970", ""], sex=["male", "male"])
    _, schema = TypedReader(ReadOptions()).learn(training)
    X = apply(schema, SEX=["Male"], other=["x"], day=["01/02/1970"], size=["1,234"], code=["007"])
    assert X.to_dict("list") == {"Code": ["007"], "size": [1.234], "day": [31], "sex": ["male"]}


def test_prediction_does_not_guess_at_a_new_convention():
    assert apply(learn(["0.5"])[1], x=["1,5"])["x"].tolist() == [1.5]
    for trained, given_now in (("0.5", "1,234"), ("0,5", "1.234")):
        with pytest.raises(ValueError, match="--decimal"):
            apply(learn([trained])[1], x=[given_now])


def test_one_column_cannot_stand_for_two():
    _, schema = TypedReader(ReadOptions()).learn(cells(t=["1"], T=["2"]))
    with pytest.raises(ValueError, match="several columns named like 't'"):
        apply(schema, t=["1"])


def test_near_twins_stay_apart_and_are_logged(caplog):
    assert learn(["male", "Male"])[0]["x"].tolist() == ["male", "Male"]
    assert "'Male' and 'male'" in caplog.text


def test_values_seen_once_stay_out_of_the_schema():
    assert learn(["Ann", "Bo", "Bo"])[1] == [{"name": "x", "type": "text", "values": ["Bo"]}]


def test_booleans_and_their_numbers_stand_for_each_other():
    assert apply(learn(["yes", "no"])[1], x=["0", "1"])["x"].tolist() == [0, 1]
    assert apply(learn(["1", "0"])[1], x=["FALSE", "TRUE"])["x"].tolist() == [0, 1]


@given(st.lists(st.text("-+.01e", max_size=5) | st.sampled_from(["1.000", "1.5"]), min_size=1, max_size=3))
def test_plain_numbers_read_as_they_do_beside_other_cells(texts):
    np.testing.assert_array_equal(read_numbers(texts)["."], read_numbers([*texts, "$1"])["."][:-1])
