"""`gcforest evaluate` and `gcforest inspect`."""

import json

import numpy as np
import pytest

import gcforest


def test_evaluate_counts_mistakes_and_rows_without_a_target(command, classifier, parcels, table):
    depots = ["", "new", "7" if parcels["depot"][2] != "7" else "007", *parcels["depot"][3:]]
    result = command(
        "evaluate", classifier, table(parcels.assign(depot=depots).to_csv(index=False)), "--json"
    )
    report = json.loads(result.out)
    assert (report["rows"], report["rows_without_target"], report["accuracy"]) == (89, 1, 87 / 89)
    assert report["classes"][-1] == {"label": "new", "precision": 0, "recall": 0, "f1": 0, "rows": 1}
    assert "never saw" in result.err


def test_evaluate_numbers(command, regressor, parcels, parcels_file):
    errors = command("predict", regressor, parcels_file).table["price"].astype(float) - parcels["price"]
    report = json.loads(command("evaluate", regressor, parcels_file, "--json").out)
    assert report["root_mean_squared_error"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert f"r2: {report['r2']:.4f}" in command("evaluate", regressor, parcels_file).out


def test_inspect(command, classifier):
    report, model = json.loads(command("inspect", classifier, "--json").out), gcforest.load(classifier)
    assert (report["classes"], report["training_rows"]) == (["-1", "007", "7"], 90)
    assert report["levels"][0]["accuracy"] == model.history_[0]["accuracy"]
    shares = {entry["column"]: entry["importance"] for entry in report["importances"]}
    assert shares == dict(zip(model.feature_names_in_, model.feature_importances_, strict=True))
    assert "classes: -1, 007, 7" in command("inspect", classifier).out


@pytest.mark.parametrize("model", ["classifier", "regressor"])
@pytest.mark.parametrize(("name", "drawn"), [("evaluate", "Predicted"), ("inspect", "Feature importances")])
def test_plots(command, parcels_file, tmp_path, request, model, name, drawn):
    arguments = (name, request.getfixturevalue(model), *([parcels_file] if name == "evaluate" else []))
    assert command(*arguments, "--plot", tmp_path / "plot.svg").status == 0
    assert drawn in (tmp_path / "plot.svg").read_text()
    assert command(*arguments, "--plot", tmp_path / "plot.doc").is_refusal(".png")
