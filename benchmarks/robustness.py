"""Damaged files and configs, killed runs, Ctrl-C, a full disk, shared and read-only folders.

For Linux. Trials run in child processes, so that a crash or a hang is counted. A failure gives exit status 1.
"""

import argparse
import logging
import multiprocessing
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from damage import try_config, try_model_file
from measure import print_header, print_row
from sample_models import CASES, Case, cascade, entry, net, outputs, samples

import gcforest

MEMORY_CAP, SECONDS_CAP = 3 << 30, 20
FAILED = "FAILED"
FORK = multiprocessing.get_context("fork")
Outcomes = Iterator[str]


def capped(trial: Callable[[int], str], seeds: range) -> Outcomes:
    """Each seed's outcome, under the caps on address space and CPU time. A child that dies is replaced."""

    def work(seeds: range, pipe: Any) -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        for seed in seeds:
            signal.setitimer(signal.ITIMER_PROF, SECONDS_CAP)
            signal.alarm(10 * SECONDS_CAP)  # for a hang that uses no CPU
            try:
                pipe.send(trial(seed))
            except Exception as error:
                pipe.send(f"{FAILED} at seed {seed}: {error!r:.200}")

    while seeds:
        results, pipe = FORK.Pipe(duplex=False)
        child = FORK.Process(target=work, args=(seeds, pipe))
        child.start()
        pipe.close()
        try:
            while seeds:
                yield results.recv()
                seeds = seeds[1:]
        except EOFError:
            child.join()
            yield f"{FAILED} at seed {seeds[0]}: exit code {child.exitcode}"
            seeds = seeds[1:]
        child.join()


def files(seeds: range) -> Outcomes:
    cases = [make("native", 45) for make in CASES.values()]
    for member in (
        entry("XGBClassifier", n_estimators=2),
        entry("LGBMClassifier", n_estimators=2, min_child_samples=3),
        entry("SVC"),
        entry("KNeighborsClassifier"),
        entry("GradientBoostingClassifier", n_estimators=1),
        entry("HistGradientBoostingClassifier", max_iter=1, min_samples_leaf=3),
        entry(),
    ):
        model = gcforest.GCForest({"cascade": cascade(member, max_layers=1)}, "sklearn")
        cases.append(Case(model, *samples(45, 4)))
    sound = []
    for case in cases:
        gcforest.save(case.fitted(), "model")
        sound.append((Path("model").read_bytes(), case.X, outputs(case.model, case.X)))
    return capped(lambda seed: try_model_file(*sound[seed % len(sound)], seed, Path("model")), seeds)


def configs(seeds: range) -> Outcomes:
    return capped(lambda seed: try_config(seed, Path("config.json")), seeds)


def _long_run(seed: int, folder: str | None) -> Case:
    """In turn: a config with a net, a table, unseeded images, and an unseeded table on scikit-learn."""
    if seed % 4 == 0:
        levels = cascade(entry(n_estimators=100), entry("XGBClassifier", n_estimators=10), max_layers=4)
        config = {"net": net(), "cascade": levels, "train": {"checkpoint_dir": folder}}
        return Case(gcforest.GCForest(config), *samples(1000, 1, 8, 8))
    settings, shape = [
        ({"random_state": 0}, (3000, 10)),
        ({"scan": "image"}, (300, 12, 12)),
        ({"engine": "sklearn", "n_estimators": 30}, (600, 6)),
    ][seed % 4 - 1]
    return Case(gcforest.DeepForestClassifier(checkpoint_dir=folder, **settings), *samples(*shape))


def kills(seeds: range) -> Outcomes:
    """Kill a run at a random moment of its fit, resume it, and compare it with one that was left alone."""

    def fit(seed: int, folder: str | None) -> np.ndarray:
        np.random.seed()
        case = _long_run(seed, folder)
        return outputs(case.fitted(), case.X)

    def killed(seed: int, folder: str, seconds: float) -> bool:
        child = FORK.Process(target=fit, args=(seed, folder))
        child.start()
        child.join(random.Random(seed).uniform(0, seconds))
        child.kill()
        child.join()
        return child.exitcode == -signal.SIGKILL

    for seed in seeds:
        folder, alone = Path(f"killed-{seed}"), Path(f"alone-{seed}")
        began = time.perf_counter()
        expected = fit(seed, None)
        seconds = time.perf_counter() - began
        while not killed(seed, str(folder), seconds):
            shutil.rmtree(folder)
            seconds /= 2
        n_stages = len(list(folder.glob("stage-*")))
        resumed = fit(seed, str(folder))
        if list(folder.glob("seed-*")):  # the run to compare with must have drawn the same seeds
            shutil.copytree(folder, alone, ignore=shutil.ignore_patterns("stage-*"))
            expected = fit(seed, str(alone))
        same = np.array_equal(resumed, expected)
        yield f"same model, killed {'after' if n_stages else 'before'} a first checkpoint" if same else FAILED


def interrupts(seeds: range) -> Outcomes:
    """The wall time from Ctrl-C until the caller has it, and the CPU that is still used after that."""
    X, y = samples(60_000, 40)
    members = {
        "native forest": ("native", entry(n_estimators=20_000)),
        "scikit-learn forest": ("sklearn", entry(n_estimators=20_000)),
        "XGBoost": ("native", entry("XGBClassifier", n_estimators=20_000)),
        "SVC": ("native", entry("SVC", C=1e6, gamma=5)),
    }

    def trial(name: str, n_jobs: int) -> str:
        engine, member = members[name]
        model = gcforest.GCForest({"cascade": cascade(member), "n_jobs": n_jobs}, engine)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        due = time.perf_counter() + 3
        signal.alarm(3)
        try:
            model.fit(X, y)
        except KeyboardInterrupt:
            delay = time.perf_counter() - due
            time.sleep(1)
            used = time.process_time()
            time.sleep(0.5)
            rest = "still busy" if time.process_time() - used > 0.05 else "idle"
            return f"{FAILED * (delay > 2)}{name}, n_jobs={n_jobs}: {delay:.2f} s, then {rest}"
        return f"{FAILED}: {name} ended by itself"

    CASES["classifier"]("native", 45).fitted()  # loads the kernels
    for name in members:
        for n_jobs in (1, 2):
            yield from capped(lambda _, run=(name, n_jobs): trial(*run), seeds[:1])


def full_disk(seeds: range) -> Outcomes:
    """A cap on the size of files makes the write fail at a random byte."""
    gcforest.save(CASES["flat"]("native", 45).fitted(), "disk/model")
    earlier, model = Path("disk/model").read_bytes(), CASES["config"]("native", 45).fitted()
    gcforest.save(model, "whole")

    def trial(seed: int) -> str:
        room = random.Random(seed).randrange(Path("whole").stat().st_size)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
        try:
            gcforest.save(model, "disk/model")
        except OSError:
            if os.listdir("disk") == ["model"] and Path("disk/model").read_bytes() == earlier:
                return "OSError, earlier file intact"
        return FAILED

    return capped(trial, seeds)


def shared_folder(seeds: range) -> Outcomes:
    """Two processes at a time share every cache and checkpoint folder, with the same labels or others."""
    X, y = samples(90, 1, 6, 6)

    def run(shift: int, folder: str | None) -> np.ndarray:
        cache = {"cache_dir": folder, "cache_in_disk": {"default": 1}, "keep_in_mem": {"default": 0}}
        train = {"checkpoint_dir": folder, "model_cache_dir": folder, "data_cache": cache}
        model = gcforest.GCForest({"net": net(), "cascade": cascade(), "train": train})
        return model.fit(X, np.roll(y, shift)).predict_proba(X)

    def check(shift: int, folder: str) -> None:
        np.testing.assert_array_equal(run(shift, folder), expected[shift])

    expected = [run(0, None), run(1, None)]
    for seed in seeds:
        pair = [FORK.Process(target=check, args=(shift, f"shared-{seed // 3}")) for shift in (0, seed % 2)]
        for step in (FORK.Process.start, FORK.Process.join):
            for child in pair:
                step(child)
        yield FAILED if any(child.exitcode for child in pair) else "both right"


def read_only(seeds: range) -> Outcomes:
    """Fit, save and load with a copy of the package that has no compiled kernels, and no home to write to."""
    case, here = CASES["scanner"]("native", 45), Path.cwd()
    shutil.copytree(
        Path(gcforest.__file__).parent, "site/gcforest", ignore=shutil.ignore_patterns("__pycache__")
    )
    gcforest.save(case.model, "unfitted")
    np.savez("data", X=case.X, y=case.y, expected=outputs(case.fitted(), case.X))
    script = """
import gcforest, numpy as np, os
data = np.load("data.npz")
gcforest.save(gcforest.load("unfitted").fit(data["X"], data["y"]), "fitted")
np.testing.assert_array_equal(gcforest.load("fitted").transform(data["X"]), data["expected"])
np.testing.assert_equal(os.path.relpath(gcforest.__file__), "site/gcforest/__init__.py")
"""
    # Without this capability, permissions bind root too.
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    subprocess.run(["chmod", "-R", "a-w", "site"], check=True)
    before = sorted(Path("site").rglob("*"))
    environment = {"PATH": os.defpath, "HOME": str(here / "site"), "PYTHONPATH": str(here / "site")}
    ended = subprocess.run([*bound, sys.executable, "-c", script], env=environment)
    sound = ended.returncode == 0 and sorted(Path("site").rglob("*")) == before
    yield "same result, nothing written" if sound else FAILED


CHECKS = {
    files: 10_000,
    configs: 10_000,
    kills: 40,
    interrupts: 1,
    full_disk: 100,
    shared_folder: 30,
    read_only: 1,
}


def main() -> None:
    by_name = {check.__name__: check for check in CHECKS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=by_name)
    parser.add_argument("--count", type=int, help="the number of trials")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    arguments = parser.parse_args()
    check = by_name[arguments.check]
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        counts = Counter(check(range(arguments.first, arguments.first + (arguments.count or CHECKS[check]))))
    print_header(["outcome", "trials"])
    for row in counts.most_common():
        print_row(row)
    sys.exit(any(outcome.startswith(FAILED) for outcome in counts))


if __name__ == "__main__":
    main()
