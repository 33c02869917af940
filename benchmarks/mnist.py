"""The MNIST demo's accuracy, CPU time and memory, against one scikit-learn random forest of 100 trees."""

import os
import subprocess
import sys
from pathlib import Path

from measure import cpu_time, load, parser, print_header, print_row
from sklearn.ensemble import RandomForestClassifier

DEMO = Path(__file__).parents[1] / "examples" / "demo_mnist.py"


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--model", nargs="+", default=["mnist.json"])
    arguments.add_argument("--seeds", nargs="+", default=["0", "1", "2"])
    options = arguments.parse_args()
    data, forest = load(options.data, "mnist").flat(), RandomForestClassifier(100, random_state=0)
    baseline, _ = cpu_time(forest.fit, data.x_train, data.y_train)
    print_header(["model", "seed", "test accuracy", "CPU time", "against the forest", "peak memory"])
    print_row(
        ["the forest", 0, f"{forest.score(data.x_test, data.y_test):.2%}", f"{baseline:.0f} s", "1x", ""]
    )
    for model in options.model:
        for seed in options.seeds:
            command = [
                sys.executable,
                DEMO,
                "--model",
                model,
                "--data",
                options.data / "mnist.npz",
                "--seed",
                seed,
            ]
            before = os.times()
            output = subprocess.check_output(command, text=True)
            after = os.times()
            print(output, file=sys.stderr)
            seconds = (
                after.children_user + after.children_system - before.children_user - before.children_system
            )
            memory, accuracy = (line.rpartition(": ")[2] for line in output.splitlines()[-2:])
            print_row([model, seed, accuracy, f"{seconds:.0f} s", f"{seconds / baseline:.1f}x", memory])


if __name__ == "__main__":
    main()
