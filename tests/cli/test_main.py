import os
import subprocess
import sys

import pytest


def test_help_imports_nothing_heavy():
    program = [sys.executable, "-X", "importtime", "-m", "gcforest", "train", "--help"]
    result = subprocess.run(program, capture_output=True, text=True, check=True)
    assert "--target" in result.stdout
    assert not [
        name for name in ("numpy", "pandas", "duckdb", "sklearn", "pydantic") if name in result.stderr
    ]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("", "required: COMMAND"),
        ("train data.csv", "--output"),
        ("train data.csv -o model --seed -3", "whole number"),
        ("train data.csv -o model --class-weight yes", "yes=5"),
        ("train data.csv -o model", "--target"),
        ("train absent.csv -o model -t y", "absent.csv: No such file"),
        ("train . -o model -t y", "Is a directory"),
        ("predict absent.gcf data.csv", "absent.gcf"),
        ("inspect data.csv", "data.csv"),
    ],
)
def test_a_mistake_is_one_line(command, table, tmp_path, monkeypatch, arguments, reason):
    table("x,y\n1,a\n", "data.csv")
    monkeypatch.chdir(tmp_path)
    result = command(*arguments.split())
    assert result.is_refusal(reason) and result.err.count("\n") == 1


def test_a_missing_extra_is_named(command, classifier, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert command("inspect", classifier, "--plot", tmp_path / "a.png").is_refusal("[plot]")


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_a_closed_pipe_is_no_error_message(classifier, parcels_file):
    reader, writer = os.pipe()
    os.close(reader)
    program = [sys.executable, "-m", "gcforest", "predict", classifier, parcels_file]
    result = subprocess.run(program, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")
