import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcforest.cli.writing import as_inert_text, write_csv


@pytest.mark.parametrize("text", ["=1+1", "@SUM(A1)", "-1+2", "+A1", "\t=1"])
def test_formulas_become_text(text):
    assert as_inert_text(text) == "'" + text


@pytest.mark.parametrize("text", ["-1", "+1", "-1,5", "-.5e-3", "-", "007", "<=50K", ""])
def test_numbers_and_plain_text_are_left_alone(text):
    assert as_inert_text(text) == text


def test_chunks_share_one_header():
    chunk = pd.DataFrame({"=y": ["=a", "-1"], "p": np.array([0.1, np.nan], np.float32)})
    file = io.StringIO()
    assert write_csv([chunk, chunk], file) == 4
    assert file.getvalue() == "'=y,p\n" + "'=a,0.1\n-1,\n" * 2


@given(st.lists(st.text('a=,"\r\n ', max_size=4), max_size=5))
def test_each_row_reads_back_as_one_row(labels):
    file = io.StringIO(newline="")
    write_csv([pd.DataFrame({"y": labels}, dtype=object)], file)
    file.seek(0)
    assert list(csv.reader(file))[1:] == [[as_inert_text(label)] for label in labels]
