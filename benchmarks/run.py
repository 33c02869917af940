"""Run all benchmarks, each in its own process. Peers are installed in environments of their own."""

import subprocess
import sys
from pathlib import Path

import peers
from measure import parser

# Each script with its arguments, and those of its quick form if it has one.
SCRIPTS = [
    ("doors.py", "--quick"),
    ("forests.py DATA", "DATA --only tables --sets letter"),
    ("forest_peers.py DATA --peers PEERS", None),
    ("tables.py DATA --peers PEERS", "DATA --peers PEERS --sets yeast abalone --seeds 1"),
    ("tables.py DATA --peers PEERS --sets mnist --seeds 1", None),
    ("signals.py DATA --peers PEERS", None),
    ("mnist.py DATA", None),
    ("legacy.py DATA flat", None),
    ("legacy.py DATA configs", None),
    ("wcdforest_paper.py DATA --check engines", None),
    ("command.py", "--rows 10 10000"),
    ("scaling.py", None),
    ("cluster.py", None),
]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--quick", action="store_true", help="a few minutes, in place of about two hours")
    peers.add_argument(arguments)
    options = arguments.parse_args()
    folders = {"DATA": str(options.data), "PEERS": str(options.peers)}
    for full, quick in SCRIPTS:
        script, *words = full.split()
        if options.quick and quick is None:
            continue
        words = quick.split() if options.quick else words
        print("\n##", script, *words, end="\n\n", flush=True)
        command = [sys.executable, Path(__file__).with_name(script), *(folders.get(w, w) for w in words)]
        subprocess.run(command, check=True)


if __name__ == "__main__":
    main()
