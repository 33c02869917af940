"""Runs the Python examples of each page in order, as a reader would."""

import re
import sys
import textwrap
from pathlib import Path
from types import ModuleType

import matplotlib
import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^ *```python\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for pattern in ("README.md", "MIGRATION.md", "docs/*.md")
    for page in sorted(ROOT.glob(pattern))
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("Agg")
    # A real module, so that classes defined on the page can be pickled.
    module = ModuleType("documented")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        # Blank lines in front make a traceback point at the page's own line.
        code = "\n" * text.count("\n", 0, block.start(1)) + textwrap.dedent(block[1])
        exec(compile(code, str(page), "exec"), module.__dict__)
    plt.close("all")
