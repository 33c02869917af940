"""Other libraries, each installed in an environment of its own and measured in a process of its own.

`run` calls a function of a benchmark script there, so a peer and gcforest go through the same code. Such a
script must import gcforest and its peers inside its functions.
"""

import argparse
import json
import os
import subprocess
import sys
import venv
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

REQUIREMENTS = {
    # A third party's rebuild: the official package has no wheels past Python 3.9.
    "deep-forest": ["deep-forest-py310==0.1.9", "scikit-learn==1.5.2", "numpy<2.3"],
    "onedal": ["scikit-learn-intelex"],
    "ydf": ["ydf"],
    "minirocket": ["aeon==1.6.0"],  # later releases ship fewer series
}
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)


def add_argument(arguments: argparse.ArgumentParser) -> None:
    default = Path.home() / ".cache" / "gcforest-peers"
    arguments.add_argument("--peers", type=Path, default=default, help=f"where to install peers ({default})")


def python_of(peer: str, folder: Path) -> Path:
    """The interpreter of the peer's environment under `folder`, which is made on first use."""
    home, requirements = folder / peer, REQUIREMENTS[peer]
    python, receipt = home / ("Scripts" if os.name == "nt" else "bin") / "python", home / "installed.json"
    if not receipt.exists() or json.loads(receipt.read_text()) != requirements:
        print(f"installing {peer} in {home}", file=sys.stderr)
        venv.create(home, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *requirements], check=True, stdout=sys.stderr)
        receipt.write_text(json.dumps(requirements))
    return python


def run(function: Callable[..., Any], *args: Any, python: Path | str = sys.executable) -> Any:
    """`function(*args)` in a new process on one thread. Arguments and result travel as JSON."""
    script = Path(function.__code__.co_filename).stem
    command = [python, __file__, script, function.__name__, json.dumps(args, default=str)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=os.environ | _ONE_THREAD).stdout
    return json.loads(output.splitlines()[-1])


if __name__ == "__main__":
    module, name, given = sys.argv[1:]
    print("\n" + json.dumps(getattr(import_module(module), name)(*json.loads(given))))
