"""Finding a file's columns by names that may be typed a little differently."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import chain


def find_column(names: Iterable[str], wanted: str) -> str:
    """The one of `names` that is `wanted`, if need be in another letter case or with other spacing."""
    names = list(names)
    if wanted in names:
        return wanted
    matches = [name for name in names if _name_key(name) == _name_key(wanted)]
    if len(matches) == 1:
        return matches[0]
    # A lone column is a sign of the wrong separator, whatever its name.
    if len(names) > 1 and (close := matches or get_close_matches(wanted, names, n=1, cutoff=0.75)):
        raise ValueError(f"There is no column {wanted!r}. The nearest is {' or '.join(map(repr, close))}.")
    shown = ", ".join(repr(name[:60]) for name in names[:20]) + (", ..." if len(names) > 20 else "")
    raise ValueError(
        f"There is no column {wanted!r} among {shown}. If these are not the names, use --no-header, "
        "--separator or --comment."
    )


def find_columns(names: Iterable[str], wanted: Iterable[str]) -> list[str]:
    """As `find_column`, for several. Each may be a list with commas, unless a column has that very name."""
    names = list(names)
    keys = set(map(_name_key, names))
    parts = chain.from_iterable([each] if _name_key(each) in keys else each.split(",") for each in wanted)
    return list(dict.fromkeys(find_column(names, part) for part in parts))


def _name_key(name: str) -> str:
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())
