"""What a user can say about how a table is written."""

from dataclasses import dataclass

CLASSIFICATION, REGRESSION = "classification", "regression"
MISSING = ("NA", "N/A", "NaN", "NULL", "<NA>", "?", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table. None means: go by the file. Error messages name the flags given here.

    Attributes
    ----------
    header : False (`--no-header`) names the columns `column1`, `column2` and so on
    separator : `--separator`; one character, "tab", or "spaces" for runs of blanks
    comment : `--comment`; lines that start with this are skipped
    encoding : `--encoding`; any that Python knows
    decimal : `--decimal`; "." or ","
    date_order : `--date-order`; "dmy", "mdy" or "ymd"
    missing : `--missing`; what stands for no value besides a blank, in any letter case
    text_columns : `--text`; columns to take as text whatever they hold
    """

    header: bool = True
    separator: str | None = None
    comment: str | None = None
    encoding: str = "utf-8"
    decimal: str | None = None
    date_order: str | None = None
    missing: tuple[str, ...] = MISSING
    text_columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.separator not in (None, "tab", r"\t", "spaces") and len(self.separator or "") != 1:
            raise ValueError(f"--separator is {self.separator!r}; use one character, 'tab' or 'spaces'.")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"--decimal is {self.decimal!r}; use '.' or ','.")
        if self.date_order not in (None, "dmy", "mdy", "ymd"):
            raise ValueError(f"--date-order is {self.date_order!r}; use 'dmy', 'mdy' or 'ymd'.")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise ValueError(
                f"--encoding is {self.encoding!r}; use a name such as cp1252 or utf-16."
            ) from None
