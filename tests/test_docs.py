"""Follows each page of the manual from top to bottom in one folder, as a reader would.

Python and shell blocks run. A JSON block is validated as a config, and saved if its first line is
`// NAME.json`. The shell commands that cannot run here are in NOT_RUN, and are checked without running.
"""

import argparse
import configparser
import json
import logging
import re
import runpy
import shlex
import shutil
import socket
import sys
import textwrap
import warnings
from importlib.metadata import entry_points
from pathlib import Path
from string import ascii_uppercase
from types import ModuleType

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import gcforest
from gcforest.cli.main import main
from gcforest.datasets import find_mnist

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^ *```(.*)\n((?s:.*?))^ *```", re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

PAPER = "python benchmarks/wcdforest_paper.py DATA"
NOT_RUN = {
    "It needs the package index. .ci/run runs it, as the README has it.": [
        "python -m venv .venv",
        ".venv/bin/pip install -q .",
        ".venv/bin/pip install -q .[test]",
    ],
    "It needs the package index.": [".venv/bin/pip install -e .[test,lint]"],
    "It would start these tests again.": [".venv/bin/pytest", "bash .ci/run", "tox"],
    "It needs the public data sets, and minutes or hours.": [
        "python benchmarks/run.py DATA",
        "python benchmarks/run.py DATA --quick",
        f"{PAPER} --figure docs/pictures/wcdforest.png",
        f"{PAPER} --check engines",
        f"{PAPER} --check random-labels --sets wine sonar seeds glass ecoli"
        " ionosphere dermatology wdbc vehicle",
    ],
    "It belongs on another machine.": ["dask scheduler --host 10.0.0.1", "dask worker tcp://10.0.0.1:8786"],
}


def blocks(page):
    """The language, the first line's number and the text of each block."""
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        yield block[1], text.count("\n", 0, block.start(2)) + 1, textwrap.dedent(block[2])


def commands(script):
    """The words of each command. They run in this process, which saves seconds of imports for each."""
    for line in re.split(r"\n|&&", script.replace("\\\n", "")):
        if words := shlex.split(line, comments=True):
            assert not re.search(r"[|&;<>$`*~(){}]", " ".join(words)), f"{line!r} needs a real shell"
            yield words


def is_not_run(words):
    return any(" ".join(words) in listed for listed in NOT_RUN.values())


def run_script(path, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(path).parent)
        patch.setattr(sys, "argv", [str(path), *arguments])
        runpy.run_path(str(path), run_name="__main__")


def run(words, small_cluster):
    match words:
        case ["gcforest", *arguments] if "--scheduler" in arguments:
            run_on_loopback(arguments, small_cluster)
        case ["gcforest", *arguments]:
            assert main(arguments) == 0
        case ["python" | ".venv/bin/python", path, *arguments] if path.startswith(("examples/", "tools/")):
            run_script(path, *arguments)
        case _:
            pytest.fail(f"Teach `run` the command {' '.join(words)!r}, or put it in NOT_RUN with its reason.")


def run_on_loopback(arguments, small_cluster):
    with small_cluster() as cluster:
        arguments[arguments.index("--scheduler") + 1] = cluster.scheduler_address
        assert main(arguments) == 0
        assert cluster.workers[0].state.executed_count > 0


def check_without_running(words):
    match words:
        case ["python", "-m", "venv", _] | [".venv/bin/pytest"] | ["tox"]:
            pass  # nothing in them is this project's
        case ["python", path, *arguments]:
            check_arguments(ROOT / path, arguments)
        case ["pip" | ".venv/bin/pip", "install", *_, requirement]:
            setup = configparser.ConfigParser()
            setup.read(ROOT / "setup.cfg")
            extras = re.findall(r"\w+", requirement.partition("[")[2])
            assert set(extras) <= set(setup["options.extras_require"])
        case ["dask", name, *arguments]:
            entry_points(group="dask_cli")[name].load().make_context(name, arguments)
        case ["bash", path]:
            assert (ROOT / path).is_file()
        case _:
            pytest.fail(f"Teach `check_without_running` the command {' '.join(words)!r}.")


def check_arguments(path, arguments):
    """Run a script only until its own parser has accepted the arguments."""

    class Accepted(BaseException):
        pass

    def parse_and_stop(parser):
        assert parser.parse_known_args()[1] == [], f"{path.name} does not take these arguments"
        raise Accepted

    assert ".parse_args()" in path.read_text(encoding="utf-8"), f"{path.name} would not stop"
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Accepted):
        patch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
        run_script(path, *arguments)


def save_config(text):
    name = re.match(r"// (\S+\.json)\n", text)
    path = Path(name[1] if name else "unnamed.json")
    path.write_text(text, encoding="utf-8")
    config = gcforest.load_json(path)
    with warnings.catch_warnings(action="error", category=UserWarning):  # an unknown key only warns
        (gcforest.WCDForest if "windows" in config.get("net", {}) else gcforest.GCForest)(config)


def write_tables():
    """Made rows in the forms of the files that the pages name."""
    noise, kind = np.random.default_rng(0).normal(size=(60, 13)).round(2), np.arange(60) % 3
    numbers = pd.DataFrame(noise + 3 * kind[:, None])
    penguins = pd.DataFrame({"species": np.array(["Adelie", "Chinstrap", "Gentoo"])[kind]})
    penguins = penguins.assign(island=["Biscoe", "Dream"] * 30, bill_length_mm=numbers[0])
    penguins.to_csv("penguins.csv", index=False)
    penguins.tail(9).to_csv("test.csv", index=False)
    penguins.drop(columns="species").tail(9).to_csv("new.csv", index_label="id")
    numbers.assign(label=kind).to_csv("table.csv", index=False)

    adult = numbers.assign(sex=[" Male", " Female"] * 30, income=np.where(kind, " <=50K", " >50K"))
    adult.to_csv("adult.data", header=False, index=False)
    later = adult.assign(income=adult["income"] + ".").to_csv(header=False, index=False)
    Path("adult.test").write_text(f"|1x3 Cross validator\n{later}")
    yeast = numbers.iloc[:, :8].assign(site=np.array(["CYT", "NUC", "MIT"])[kind]).rename("P{}_YEAST".format)
    Path("yeast.data").write_text(yeast.to_string(header=False))


def write_mnist(patch):
    """A few images of the packaged sample stand in the cache for the download."""
    patch.setattr("pooch.os_cache", lambda _: Path("cache"))
    patch.setattr("pooch.retrieve", lambda *_, **__: None)
    data, keys = find_mnist(), ("x_train", "y_train", "x_test", "y_test")
    Path("cache").mkdir()
    np.savez("cache/mnist.npz", **{key: getattr(data, key)[:100] for key in keys})


def write_the_papers_files():
    """Made data sets of the published sizes, and two shallow trees for each forest of the paper's configs."""
    for folder in ("uci_letter", "olivetti_face"):
        Path("datasets", folder).mkdir(parents=True)
    letters = (ascii_uppercase[row % 26] + f",{row % 26}" * 16 for row in range(16_026))
    Path("datasets/uci_letter/letter-recognition.data").write_text("\n".join(letters))
    faces = np.random.default_rng(0).integers(256, size=(64 * 64, 40), dtype=np.uint8).repeat(10, axis=1)
    savemat("datasets/olivetti_face/olivettifaces.mat", {"faces": faces})
    for path in Path("examples/paper").glob("*.json"):
        text = json.dumps(gcforest.load_json(path))
        path.write_text(re.sub(r'"n_estimators": \d+', '"n_estimators": 2, "max_depth": 4', text))


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """Enters a folder with the scripts and a reader's tables, and from which only loopback can be reached."""
    monkeypatch.chdir(tmp_path)
    for folder in ("examples", "tools"):
        shutil.copytree(ROOT / folder, folder)
    write_tables()
    monkeypatch.delenv("GCFOREST_DATA", raising=False)
    connect = socket.socket.connect

    def connect_on_loopback(connection, address):
        if address[0] != "127.0.0.1":
            pytest.fail(f"an example connects to {address}")
        connect(connection, address)

    monkeypatch.setattr(socket.socket, "connect", connect_on_loopback)
    matplotlib.use("Agg")
    logger = logging.getLogger("gcforest")  # the scripts set it up
    monkeypatch.setattr(logger, "handlers", [])
    level = logger.level
    yield
    logger.setLevel(level)
    plt.close("all")


@each_page
@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_blocks_run(page, clone, small_cluster, monkeypatch):
    shell = "".join(text for language, _, text in blocks(page) if language == "sh")
    if "demo_mnist.py" in shell:
        write_mnist(monkeypatch)
    if "examples/paper/" in shell:
        write_the_papers_files()
    # A real module, so that classes defined on the page can be pickled.
    module = ModuleType("documented")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for language, line, text in blocks(page):
        print(f"{page.name}, line {line}")
        if language == "python":
            # Blank lines in front make a traceback point at the page's own line.
            exec(compile("\n" * (line - 1) + text, str(page), "exec"), module.__dict__)
        elif language == "sh":
            for words in commands(text):
                if is_not_run(words):
                    check_without_running(words)
                else:
                    run(words, small_cluster)
        else:
            assert language == "json", f"line {line}: nothing checks a block marked {language!r}"
            save_config(text)


def test_every_command_that_is_not_run_is_still_on_a_page():
    scripts = [text for page in PAGES for language, _, text in blocks(page) if language == "sh"]
    written = {" ".join(words) for script in scripts for words in commands(script)}
    assert {command for listed in NOT_RUN.values() for command in listed} <= written


@each_page
def test_commands_within_sentences_are_accepted(page, clone):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for command in re.findall(r"`((?:python \S+/\S+\.py|pip install)[^`]*)`", prose):
        check_without_running(shlex.split(command))


@each_page
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(
                r"^#+ (.*)", BLOCK.sub("", target.read_text(encoding="utf-8")), re.MULTILINE
            )
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]
