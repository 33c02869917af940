"""The command line. Nothing heavy is imported here, so that `--help` answers at once."""

import argparse
import re
from typing import Any, NoReturn

from gcforest.cli.options import CLASSIFICATION, REGRESSION
from gcforest.version import __version__

_DATA = "a CSV, TSV, Parquet or npz file"
_MODEL = "a model file"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"gcforest: error: {message} (see {self.prog} --help)\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="gcforest", description="Train deep forests on your files, and use them.")
    parser.add_argument("--version", action="version", version=f"gcforest {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary, add_arguments in (
        ("train", "fit a model to a file, and save it", _add_train),
        ("predict", "write a model's predictions for a file, as CSV", _add_predict),
        ("evaluate", "score a model on a file that has the target", _add_evaluate),
        ("inspect", "show a model's levels and the importance of each column", _add_inspect),
    ):
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        add_arguments(command)
        command.add_argument("-q", "--quiet", action="store_true", help="show only warnings and errors")
    return parser


def _add_train(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("data", metavar="DATA", help=_DATA)
    add(
        "-t",
        "--target",
        metavar="COLUMN",
        help="the column to predict; in an npz file, y or y_train by default",
    )
    add("-o", "--output", metavar="MODEL", required=True, help="the model file to write")
    add("--task", choices=(CLASSIFICATION, REGRESSION), help="by default, what the target's values suggest")
    _add_list(command, "--ignore", "COLUMN", "columns to leave out")

    add = command.add_argument_group("the model").add_argument
    add("--seed", type=_seed, metavar="N", help="the random seed (default: 0, or the config's)")
    add("--scoring", metavar="NAME", help="the scikit-learn scorer that chooses the depth, such as f1_macro")
    add("--class-weight", type=_class_weight, metavar="WEIGHTS", help="'balanced', or as in yes=5,no=1")
    add("--trees", type=_count, metavar="N", help="the trees in each forest")
    add("--max-layers", type=_count, metavar="N", help="the most levels to grow")
    add("--scan", choices=("series", "image"), help="scan each sample with windows first")
    add("--shape", type=_shape, help="the shape to give each row, channels first, such as 28x28 or 3x32x32")
    add("--channels", choices=("first", "last"), help="with --scan: which axis of a sample holds them")
    add("--config", metavar="FILE", help="train the model that this JSON config describes")

    add = command.add_argument_group("the run").add_argument
    add("--checkpoint", metavar="FOLDER", help="keep finished work here, and resume from it")
    add("--jobs", type=_count, metavar="N", help="the number of threads (default: all cores)")
    add("--scheduler", metavar="ADDRESS", help="fit on the workers of this Dask scheduler")
    _add_list(_add_reading(command, ""), "--text", "COLUMN", "columns to take as text, such as postcodes")


def _add_predict(command: argparse.ArgumentParser) -> None:
    _add_model(command)
    add = command.add_argument
    add("data", metavar="DATA", help=_DATA)
    add("-o", "--output", metavar="FILE", help="the CSV file to write (default: standard output)")
    add("--proba", "--probabilities", action="store_true", help="add a column for each class's probability")
    _add_list(command, "--keep", "COLUMN", "columns to copy to the output, such as an id")
    _add_reading(command, " (default: as in training)")


def _add_evaluate(command: argparse.ArgumentParser) -> None:
    _add_model(command)
    add = command.add_argument
    add("data", metavar="DATA", help=_DATA)
    add("-t", "--target", metavar="COLUMN", help="the column of true values (default: as in training)")
    _add_report(command, "the confusion matrix, or predictions against true values")
    _add_reading(command, " (default: as in training)")


def _add_inspect(command: argparse.ArgumentParser) -> None:
    _add_model(command)
    _add_report(command, "the levels' scores and the importances")


def _add_model(command: argparse.ArgumentParser) -> None:
    command.add_argument("model", metavar="MODEL", help=_MODEL)
    _add_list(command, "--trust", "CLASS", "classes that the file may load, as package.module.Class")


def _add_report(command: argparse.ArgumentParser, picture: str) -> None:
    command.add_argument("--json", action="store_true", help="write JSON instead of text")
    command.add_argument("--plot", metavar="FILE", help=f"draw {picture} (png, svg or pdf)")


def _add_reading(command: argparse.ArgumentParser, default: str) -> Any:
    group = command.add_argument_group("reading DATA")
    add = group.add_argument
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help=f"whether a row names the columns; if not, they are column1, column2 and so on{default}",
    )
    add(
        "--separator",
        metavar="CHARACTER",
        help=f"one character, 'tab', or 'spaces' for runs of them{default}",
    )
    add("--comment", metavar="PREFIX", help=f"skip lines that start with this{default}")
    add("--encoding", default="utf-8", metavar="NAME", help="such as cp1252 or utf-16 (default: utf-8)")
    add("--decimal", metavar="MARK", help="'.' or ',', where the numbers do not show it")
    add("--date-order", choices=("dmy", "mdy", "ymd"), help="where the dates do not show it")
    _add_list(
        group, "--missing", "TEXT", "what else stands for no value, besides a blank, NA, ? and the like"
    )
    add("--samples", metavar="ARRAY", help="the array of an npz file (default: X, or x_train or x_test)")
    return group


def _add_list(group: Any, flag: str, metavar: str, summary: str) -> None:
    # One value for each use of the flag: with several, it would swallow a DATA that follows.
    group.add_argument(flag, action="append", default=[], metavar=metavar, help=f"{summary}; may be repeated")


def _count(text: str, least: int = 1) -> int:
    if not text.isdecimal() or not least <= int(text) < 2**31:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} to {2**31 - 1}")
    return int(text)


def _seed(text: str) -> int:
    return _count(text, least=0)


def _shape(text: str) -> list[int]:
    return [_count(side.strip()) for side in re.split("[x,]", text)]


def _class_weight(text: str) -> str | dict[str, float]:
    if text == "balanced":
        return text
    try:
        pairs = (pair.rsplit("=", 1) for pair in text.split(","))
        return {label.strip(): float(weight) for label, weight in pairs}
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is neither 'balanced' nor like yes=5,no=1") from None
