"""Peak memory and CPU time of `gcforest predict` as its file grows, and of its start."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import print_header, print_row

_BLOCK_ROWS = 10_000


def write_table(path: Path, n_rows: int) -> None:
    """An id, ten columns of numbers, one of text, and the target."""
    random = np.random.default_rng(0)
    with path.open("w") as file:
        print("id", *(f"x{i}" for i in range(10)), "kind", "y", sep=",", file=file)
        for start in range(0, n_rows, _BLOCK_ROWS):
            numbers = random.normal(size=(min(_BLOCK_ROWS, n_rows - start), 10)).round(5).tolist()
            for row, x in enumerate(numbers, start):
                label = "up" if x[0] + x[1] * x[2] > 0 else "down"
                file.write(f"{row},{','.join(map(str, x))},{'abcd'[row % 4]},{label}\n")


def run(*arguments: object) -> tuple[float, float]:
    """The command's CPU seconds and peak megabytes (on Linux)."""
    program = [sys.executable, "-m", "gcforest", *map(str, arguments)]
    with subprocess.Popen(program, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(program)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10, 100_000, 1_000_000])
    sizes = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "data.csv"), Path(folder, "model.gcf")
        write_table(data, 2000)
        run("train", data, "--target", "y", "--ignore", "id", "--output", model, "--quiet")
        print_header(["run", "file, MB", "CPU seconds", "peak memory, MB"])
        seconds, _ = run("--help")
        print_row(["`--help`", "", f"{seconds:.2f}", ""])
        for n_rows in sizes:
            write_table(data, n_rows)
            seconds, memory = run("predict", model, data, "--proba", "--keep", "id")
            size = data.stat().st_size / 2**20
            print_row([f"{n_rows:,} rows", f"{size:.0f}", f"{seconds:.1f}", f"{memory:.0f}"])


if __name__ == "__main__":
    main()
