"""How people write numbers, dates, durations and booleans.

Each `read_*` function takes strings and returns their values as floats (NaN where a string is no such value)
under every convention that could be meant, such as `{".": ..., ",": ...}` for the decimal mark.
"""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

Readings = dict[str, np.ndarray]

_CURRENCY = re.compile(r"^([-+(]?)[$€£¥₹] ?| ?[$€£¥₹](?=\)?$)")
_NEGATIVE = re.compile(r"^\((.+)\)$|^(.+)-$")
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
        rf"|[1-9]\d{{0,2}}(?:(?:{group}\d\d)*{group}\d{{3}})+(?:[{mark}]\d*)?"  # Digits in groups.
        r"|(?ai:inf|infinity))"
    )
    for mark, group in ((".", "[, '’]"), (",", "[. '’]"))
}
_NOT_PLAIN = re.compile(r"[^-+.0-9eE\n]")
_NO_DIGIT_GROUP = re.compile(r"\.(?!\d{3}(?!\d))")
_TIME = r"((?:T|,? )\d\d?:\d\d.*)?"
_ANY_ORDER = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}|\d\d){_TIME}")
_VERSION = re.compile(r"(?:\d\.\d\d?|\d\d\.\d)\.\d\d")  # 1.2.10, as against 01.02.10.
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"((?ai:{'|'.join(_MONTHS)}))[A-Za-z]*\.?"
_FIXED_ORDERS = {
    "ymd": re.compile(rf"(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){_TIME}"),
    "dmy": re.compile(rf"(\d\d?)[- ]{_MONTH},?[- ](\d{{4}}|\d\d){_TIME}"),
    "mdy": re.compile(rf"{_MONTH} (\d\d?),? (\d{{4}}|\d\d){_TIME}"),
}
_DURATION = re.compile(r"(?:(-?\d+) days?,? ?)?(?:([-+]?)(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)?")
BOOLEANS = {"true": 1, "yes": 1, "false": 0, "no": 0}


def read_booleans(texts: list[str]) -> Readings:
    """True and yes are 1, false and no are 0, in any letter case."""
    return {"": np.array([BOOLEANS.get(text.casefold(), np.nan) for text in texts], float)}


def read_numbers(texts: list[str]) -> Readings:
    """Numbers by decimal mark. Digit groups, currency signs, percentages and `(5)` for -5 are understood."""
    if _has_only_plain_decimals(texts):
        with suppress(ValueError):
            values = np.array([float(text or "nan") for text in texts])
            return {".": values, ",": np.where(["." in text for text in texts], np.nan, values)}
    return {mark: np.array([_number(text, mark) for text in texts]) for mark in _NUMBER}


def _has_only_plain_decimals(texts: list[str]) -> bool:
    """Whether `float` alone can read these, many times faster: most columns of most files."""
    column = "\n".join(texts)
    return not _NOT_PLAIN.search(column) and ("." not in column or bool(_NO_DIGIT_GROUP.search(column)))


def _number(text: str, mark: str) -> float:
    pattern, divisor = _NUMBER[mark], 1
    if not pattern.fullmatch(text):
        text = _CURRENCY.sub(r"\1", text.replace("\N{MINUS SIGN}", "-"))
        if text.endswith("%"):
            text, divisor = text[:-1].rstrip(), 100
        text = _NEGATIVE.sub(r"-\1\2", text)
        if not pattern.fullmatch(text):
            return np.nan
    for group in (" ", "'", "’", "," if mark == "." else "."):
        text = text.replace(group, "")
    return float(text.replace(",", ".")) / divisor


def read_durations(texts: list[str]) -> Readings:
    """Seconds, from `2 days`, `2 days 08:30:00` or `8:30`. A time of day counts from midnight."""
    return {"": np.array([_seconds(text) for text in texts])}


def _seconds(text: str) -> float:
    # pandas would take a bare number for nanoseconds, and cannot read 8:30.
    if not text or not (match := _DURATION.fullmatch(text)):
        return np.nan
    days, hours, minutes, seconds = (float(part or 0) for part in match.group(1, 3, 4, 5))
    clock = hours * 3600 + minutes * 60 + seconds
    return days * 86_400 + (-clock if match[2] == "-" else clock)


def read_dates(texts: list[str], orders: tuple[str, ...]) -> Readings:
    """Days since 1970, by the order of day, month and year. A time with no zone counts as UTC."""
    return {order: _days([_iso_date(text, order) for text in texts]) for order in orders}


def _iso_date(text: str, order: str) -> str | None:
    for fixed_order, pattern in _FIXED_ORDERS.items():
        if match := pattern.fullmatch(text):
            order = fixed_order
            break
    else:
        match = _ANY_ORDER.fullmatch(text)
    if not match or _VERSION.fullmatch(text):
        return None
    parts = (match[order.index(part) + 1] for part in "ymd")
    year, month, day = (int(part) if part.isdigit() else _MONTHS.index(part.casefold()) + 1 for part in parts)
    if year < 100:
        year += 2000 if year < 69 else 1900  # POSIX's rule.
    # Left to itself, pandas would swap an impossible month with the day.
    return f"{year}-{month:02}-{day:02}{match[4] or ''}" if month <= 12 else None


def _days(dates: list[str | None]) -> np.ndarray:
    times = pd.to_datetime(pd.Series(dates, dtype=object), format="mixed", utc=True, errors="coerce")
    return ((times - pd.Timestamp(0, unit="s", tz="UTC")) / pd.Timedelta(days=1)).to_numpy(float)
