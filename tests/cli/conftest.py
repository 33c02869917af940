import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from gcforest.cli.main import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def table(self):
        assert self.status == 0, self.err
        return pd.read_csv(io.StringIO(self.out), dtype=str, keep_default_na=False)

    def is_refusal(self, reason):
        """Whether the command failed with this in its one error line, and printed no result."""
        *_, last = self.err.splitlines()
        return (
            self.status in (1, 2) and not self.out and last.startswith("gcforest: error:") and reason in last
        )


@pytest.fixture
def table(tmp_path):
    def write(text, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture(scope="session")
def command():
    def run(*arguments):
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            try:
                status = main(list(map(str, arguments)))
            except SystemExit as stop:
                status = stop.code
        return Result(status, out.getvalue(), err.getvalue())

    return run


@pytest.fixture(scope="session")
def train(command, tmp_path_factory):
    """Trains a small model, and returns its file."""

    def run(data, *arguments):
        model = tmp_path_factory.mktemp("model") / "model.gcf"
        small = () if "--config" in arguments else ("--trees", 10, "--max-layers", 1)
        result = command("train", data, "-o", model, "--jobs", 1, *small, *arguments)
        assert result.status == 0, result.err
        return model

    return run


@pytest.fixture(scope="session")
def parcels():
    """`depot` follows from `weight` and `colour`, and `price` from `weight`."""
    random = np.random.default_rng(0)
    weight = (random.choice([1, 5], 90) + random.random(90)).round(2)
    colour = random.choice(["red", "blue"], 90)
    return pd.DataFrame(
        {
            "id": [f"{number:04}" for number in range(90)],
            "weight": weight,
            "colour": colour,
            "sent": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 60, 90), "D"),
            "noise": np.where(random.random(90) < 0.1, np.nan, random.random(90).round(2)),
            "price": (10 * weight).round(1),
            "depot": np.where(weight > 4, "007", np.where(colour == "red", "7", "-1")),
        }
    )


@pytest.fixture(scope="session")
def parcels_file(parcels, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "parcels.csv"
    parcels.to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def classifier(train, parcels_file):
    return train(parcels_file, "--target", "depot", "--ignore", "id,price")


@pytest.fixture(scope="session")
def regressor(train, parcels_file):
    return train(parcels_file, "--target", "price", "--ignore", "id,depot")


@pytest.fixture
def config(table):
    forest = '{"type": "RandomForestClassifier", "n_folds": 2, "n_estimators": 10}'
    cascade = f'"n_classes": 3, "max_layers": 2, "early_stopping_rounds": 2, "estimators": [{forest}]'
    return table(f'// A comment.\n{{"cascade": {{{cascade}}}}}', "config.json")
