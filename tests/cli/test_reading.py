import duckdb
import pytest

from gcforest.cli.names import find_column
from gcforest.cli.options import ReadOptions
from gcforest.cli.reading import iter_cells, read_cells

CLEAN = "id,name,size\n007,Ann,1.5\n#8,'Bo,\n9,Cy,2\n"
ROWS = [["007", "Ann", "1.5"], ["#8", "'Bo", ""], ["9", "Cy", "2"]]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN, {}),
        (CLEAN.replace(",", ";"), {}),
        (CLEAN.replace(",", "\t"), {}),
        (CLEAN.replace(",", " , "), {}),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), {}),
        (CLEAN.replace("\n", "\r\n", 1), {}),
        ("Survey | 2024\n\n" + CLEAN, {}),
        ("Survey,,\nExported,today,\n,,\n" + CLEAN, {}),
        ("sep=;\n" + CLEAN.replace(",", ";"), {}),
        (CLEAN.replace("1.5\n", "1.5\n\n,,\n  \n") + ",\n", {}),
        (CLEAN.replace("1.5\n", "1.5\n% a, note\n"), {"comment": "%"}),
        (CLEAN.replace(",", ":"), {"separator": ":"}),
        (CLEAN.replace(",\n", ',""\n').replace(",", "   "), {"separator": "spaces"}),
        (CLEAN, {"encoding": "utf-16"}),
    ],
)
def test_saved_forms_give_the_same_cells(table, text, options):
    cells = read_cells(table(text, encoding=options.get("encoding", "utf-8")), ReadOptions(**options))
    assert (list(cells.columns), cells.to_numpy().tolist()) == (["id", "name", "size"], ROWS)


def test_duckdb_alone_takes_a_padded_title_for_the_header(table):
    """The reason for the one rule about titles. Once this fails, DuckDB can do without it."""
    assert duckdb.read_csv(str(table("Survey,,\n,,\n" + CLEAN))).columns[0] == "Survey"


def test_no_header_keeps_a_sparse_first_row(table):
    cells = read_cells(table("|a note\n1,,\n2,a,b\n3,a,b\n"), ReadOptions(header=False))
    assert cells["column1"].tolist() == ["1", "2", "3"]


def test_commas_and_semicolons_without_a_header_need_the_separator(table):
    path = table("1,5;2,5\n3,5;4,5\n")
    with pytest.raises(ValueError, match="--separator"):
        read_cells(path, ReadOptions(header=False))
    assert read_cells(path, ReadOptions(header=False, separator=";"))["column2"].tolist() == ["2,5", "4,5"]


def test_an_unnamed_index_and_numbers_as_names(table):
    assert list(read_cells(table(",0\n0,1.5\n1,2.5\n"), ReadOptions()).columns) == ["column1", "0"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows of data"),
        ("a,a\n1,2\n", "two columns are named 'a'"),
        (CLEAN + "10,Di\n", "row 4.*'10'.*2 cells, not 3"),
        (CLEAN + "10,Di, Jr,\n", "row 4.*4 cells, not 3"),
        (CLEAN + '10,"Di,3\n11,Ed,4\n', "quote"),
        (CLEAN + '10,Di,3\n"11,Ed,4\n12,Flo,5\n', "quote"),
        (CLEAN + "10,Zoë,3\n", "--encoding"),
    ],
)
def test_mistakes_get_one_line(table, text, message):
    with pytest.raises(ValueError, match=message) as error:
        read_cells(table(text, encoding="cp1252"), ReadOptions())
    assert "\n" not in str(error.value)


def test_chunks(table):
    chunks = iter_cells(table(CLEAN), ReadOptions(), chunk_rows=2)
    assert [chunk.index.tolist() for chunk in chunks] == [[1, 2], [3]]


def test_parquet_from_a_literal_path(tmp_path):
    folder = tmp_path / "year=2024"
    folder.mkdir()
    for name, code in (("a1.parquet", "other"), ("a[1].parquet", "007")):
        duckdb.sql(f"SELECT '{code}' AS id, 1.5 AS size, NULL AS note").write_parquet(str(folder / name))
    cells = read_cells(folder / "a[1].parquet", ReadOptions())
    assert cells.to_dict("list") == {"id": ["007"], "size": ["1.5"], "note": [""]}
    with pytest.raises(FileNotFoundError):
        read_cells(folder / "a[0-9].parquet", ReadOptions())


def test_a_file_that_is_not_parquet(table):
    with pytest.raises(ValueError, match="fake.parquet"):
        read_cells(table(CLEAN, "fake.parquet"), ReadOptions())


def test_find_column():
    assert find_column(["Bill length", "x"], "bill_length") == "Bill length"
    assert find_column(["x", "X"], "X") == "X"
    with pytest.raises(ValueError, match="nearest is 'species'"):
        find_column(["species", "sex"], "specie")
    with pytest.raises(ValueError, match="--no-header"):
        find_column(["39", "State-gov"], "income")


@pytest.mark.parametrize("option", ["separator", "decimal", "date_order", "encoding"])
def test_bad_options_name_their_flag(option):
    with pytest.raises(ValueError, match=f"--{option.replace('_', '-')} is 'wrong'"):
        ReadOptions(**{option: "wrong"})
