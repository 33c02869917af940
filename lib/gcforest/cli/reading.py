"""From a CSV, TSV or Parquet file to cells: a DataFrame of strings as typed, without surrounding spaces.

A blank cell is "". The index counts the table's rows from 1, for messages.
"""

import glob
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import duckdb
import pandas as pd

from gcforest.cli.options import ReadOptions
from gcforest.utils.files import PathLike

Row = list[str]

_CELLS_PER_CHUNK = 500_000
_ROWS_PER_CHUNK = 8192
_HEAD_ROWS = 200
_SPARE_COLUMNS = 16
_TICKS_A_SECOND = {f"timedelta64[{unit}]": 1000**i for i, unit in enumerate(("s", "ms", "us", "ns"))}
# Fixed, because DuckDB would otherwise take rows that start with # for comments, and apostrophes for quotes.
_DIALECT = """quote='"', escape='"', comment='', header=false"""
# After an unclosed quote DuckDB can drop the rest of a file without an error. Then this line never arrives.
_LAST_LINE = "\N{SYMBOL FOR END OF TRANSMISSION}" * 3
_FIELD_BETWEEN_BLANKS = re.compile(r'"(?:[^"]|"")*"|\S+')


def iter_cells(
    path: PathLike, options: ReadOptions, chunk_rows: int | None = None, in_seconds: bool = False
) -> Iterator[pd.DataFrame]:
    """Yield a file's cells in order, `chunk_rows` rows at a time (by default, a few thousand).

    Title rows above the header and empty rows are left out. A file with no other rows is a ValueError.
    Parquet holds a duration as a count of some unit; `in_seconds` converts those that pandas wrote.
    """
    file = Path(path)
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with (
        tempfile.TemporaryDirectory(prefix="gcforest-") as folder,
        duckdb.connect(config={**offline, "threads": 1, "temp_directory": folder}) as database,
    ):
        try:
            database.execute("SET enable_progress_bar = false")
            if is_parquet(file):
                names, rows = _parquet_rows(database, file, in_seconds)
            else:
                copy = Path(folder, "table.csv")
                names, rows = _find_table(_csv_rows(database, file, copy, options), options.header)
            size, done = chunk_rows or min(_ROWS_PER_CHUNK, 1 + _CELLS_PER_CHUNK // len(names)), 0
            while chunk := list(islice(rows, size)):
                yield pd.DataFrame(chunk, range(done + 1, done + len(chunk) + 1), names, dtype=object)
                done += len(chunk)
            if done == 0:
                raise ValueError("there are no rows of data. If there is no header, use --no-header.")
        except UnicodeError:
            raise ValueError(
                f"{file} is not {options.encoding} text. Name its encoding with --encoding (such as cp1252 "
                "or utf-16), or save it as CSV in UTF-8."
            ) from None
        except duckdb.Error as error:
            raise ValueError(f"{file}: {_explain(error)}") from error
        except ValueError as error:
            raise ValueError(f"{file}: {error}") from None


def is_parquet(path: PathLike) -> bool:
    return Path(path).suffix.lower() in (".parquet", ".pq")


def read_cells(path: PathLike, options: ReadOptions, in_seconds: bool = False) -> pd.DataFrame:
    """All of a file's cells at once."""
    return pd.concat(iter_cells(path, options, in_seconds=in_seconds))


def _explain(error: duckdb.Error) -> str:
    lines = [line.strip() for line in str(error).splitlines()]
    if "sniffing" in lines[0]:
        return "this cannot be read as a table. Look for an unclosed quote, or name the --separator."
    reasons = [
        line for line in lines[1:] if line.startswith(("Value with", "Expected Number", "Maximum line"))
    ]
    return ". ".join([lines[0].removeprefix("Invalid Input Error: "), *reasons])


def _literal(file: Path) -> str:
    """A name that DuckDB can take for neither a pattern nor a URL."""
    return glob.escape(str(file.resolve(strict=True)))


def _fetch(result: duckdb.DuckDBPyConnection) -> Iterator[tuple[str | None, ...]]:
    while rows := result.fetchmany(256):
        yield from rows


def _parquet_rows(
    database: duckdb.DuckDBPyConnection, file: Path, in_seconds: bool
) -> tuple[Row, Iterator[Row]]:
    ticks = _ticks_a_second(database, file) if in_seconds else {}
    query = "SELECT COLUMNS(*)::VARCHAR FROM read_parquet(?, hive_partitioning=false)"
    result = database.execute(query, [_literal(file)])
    names = [column[0] for column in result.description]
    divisors = [ticks.get(name) for name in names]
    return names, (
        [
            str(int(cell) / divisor) if divisor and cell else (cell or "").strip()
            for cell, divisor in zip(row, divisors, strict=True)
        ]
        for row in _fetch(result)
    )


def _ticks_a_second(database: duckdb.DuckDBPyConnection, file: Path) -> dict[str, int]:
    """For each column that DuckDB reads as whole numbers, but that pandas has noted as durations."""
    notes = "SELECT decode(value) FROM parquet_kv_metadata(?) WHERE key = 'pandas'"
    ticks = {
        column["field_name"]: _TICKS_A_SECOND[column["numpy_type"]]
        for (note,) in database.execute(notes, [_literal(file)]).fetchall()
        for column in json.loads(note)["columns"]
        if column["numpy_type"] in _TICKS_A_SECOND
    }
    types = database.execute("DESCRIBE FROM read_parquet(?)", [_literal(file)]).fetchall()
    return {name: ticks[name] for name, kind, *_ in types if name in ticks and kind == "BIGINT"}


def _csv_rows(
    database: duckdb.DuckDBPyConnection, file: Path, copy: Path, options: ReadOptions
) -> Iterator[Row]:
    """Every row that is not empty, with as many cells as were written."""
    separator = "\t" if options.separator in ("tab", r"\t", "spaces", " ") else options.separator
    _copy_as_utf8(file, copy, options)
    # DuckDB sees past a title only when it allows no errors, and past an odd row only when it ignores them.
    for ignore_errors in (False, True):
        found, width = _sniff(database, copy, separator, ignore_errors)
        if width > 1:
            break
    else:
        found = separator or ","  # So that a row which defeated both is reported, and not taken for one cell.
    if found == "," and not options.header and not separator:
        with copy.open(encoding="utf-8") as lines:
            if all(";" in line or "\t" in line for line in islice(filter(str.strip, lines), _HEAD_ROWS)):
                raise ValueError("its commas may be decimal marks. Name the --separator.")
    with copy.open("a", encoding="utf-8", newline="\n") as out:
        out.write(f"\n{_LAST_LINE}\n")
    # Short rows are padded with NULL. An empty cell is not NULL, so the two can be told apart.
    columns = {f"c{index}": "VARCHAR" for index in range(width + _SPARE_COLUMNS)}
    # DuckDB holds on to what it has read until it meets this limit, so memory would grow with the file.
    # The limit leaves room for several of its batches of 2,048 rows.
    with copy.open("rb") as written:
        row_bytes = max(map(len, written)) + 16 * len(columns)
    database.execute(f"SET memory_limit = '{96 + 8 * 2048 * row_bytes // 10**6}MB'")
    result = database.execute(
        f"FROM read_csv(?, {_DIALECT}, delim=?, columns=?, nullstr=?, allow_quoted_nulls=false, "
        "auto_detect=false, null_padding=true, parallel=false, buffer_size=4000000, hive_partitioning=false)",
        [_literal(copy), found, columns, "\N{SYMBOL FOR NULL}" * 3],
    )
    for padded in _fetch(result):
        if padded[0] == _LAST_LINE:
            return
        if any(row := [cell.strip() for cell in padded if cell is not None]):
            yield row
    raise ValueError('a quote (") is opened and never closed.')


def _sniff(
    database: duckdb.DuckDBPyConnection, file: Path, separator: str | None, ignore_errors: bool
) -> tuple[str, int]:
    """The separator and the number of columns."""
    query = (
        f"FROM sniff_csv(?, {_DIALECT}, all_varchar=true, ignore_errors=?{', delim=?' if separator else ''})"
    )
    parameters = [_literal(file), ignore_errors, *([separator] if separator else [])]
    try:
        return database.execute(f"SELECT Delimiter, len(Columns) {query}", parameters).fetchall()[0]
    except duckdb.InvalidInputException:
        if ignore_errors:
            raise
        return "", 0


def _copy_as_utf8(file: Path, copy: Path, options: ReadOptions) -> None:
    """DuckDB reads few encodings offline, one kind of line end in a file, and no runs of blanks."""
    with (
        file.open(encoding=options.encoding) as source,
        copy.open("w", encoding="utf-8", newline="\n") as out,
    ):
        lines: Iterable[str] = chain([source.readline().removeprefix("\ufeff")], source)
        if comment := options.comment:
            lines = ("\n" if line.lstrip().startswith(comment) else line for line in lines)
        if options.separator in ("spaces", " "):
            lines = ("\t".join(_FIELD_BETWEEN_BLANKS.findall(line)) + "\n" for line in lines)
        out.writelines("\n" if line.isspace() else line for line in lines)


def _find_table(rows: Iterator[Row], header: bool) -> tuple[Row, Iterator[Row]]:
    """The column names, and the rows below them."""
    head = list(islice(rows, _HEAD_ROWS))
    if not head:
        raise ValueError("the file is empty.")
    # Counted from the bottom, so that a tie goes to the data and not to a title.
    usual_width = Counter(map(len, reversed(head))).most_common(1)[0][0]
    start = next((at for at, row in enumerate(head) if not _is_title(row, head, usual_width, header)), 0)
    written = head[start] if header else [""] * usual_width
    names = [name or f"column{number}" for number, name in enumerate(written, start=1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"two columns are named {repeated[0]!r}. Rename one, or use --no-header.")
    return names, _checked(chain(head[start + header :], rows), written, usual_width)


def _is_title(row: Row, head: Sequence[Row], usual_width: int, header: bool) -> bool:
    """DuckDB misses titles that a spreadsheet padded with separators, and can take data for a title."""
    if not header:
        return len(row) == 1 < usual_width
    if sum(map(bool, row)) > max(2, usual_width // 2):
        return False
    filled = Counter(at for other in head for at, cell in enumerate(other) if cell)
    # The first column may go unnamed, as a saved index does.
    return any(
        at > 0 and count >= len(head) / 2 and not any(row[at : at + 1]) for at, count in filled.items()
    )


def _checked(rows: Iterable[Row], header: Row, usual_width: int) -> Iterator[Row]:
    """Refuse rows whose cells may have slipped. The header, or all rows, may end in a spare separator."""
    width = len(header)
    for number, row in enumerate(rows, start=1):
        if len(row) != width:
            if len(row) != usual_width or any(row[width:]) or any(header[len(row) :]):
                raise ValueError(
                    f"row {number}, which starts with {row[0][:40]!r}, has {len(row)} cells, not {width}. "
                    "Check its separators and quotes, or use --separator or --comment."
                )
            row = (row + [""] * width)[:width]
        yield row
