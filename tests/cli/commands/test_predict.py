import re

import duckdb
import numpy as np
import pandas as pd
import pytest

import gcforest


def test_labels_as_typed_then_probabilities_then_kept_columns(command, classifier, parcels, parcels_file):
    found = command("predict", classifier, parcels_file, "--proba", "--keep", "ID").table
    assert list(found.columns) == ["depot", "probability_-1", "probability_007", "probability_7", "id"]
    assert found[["id", "depot"]].to_numpy().tolist() == parcels[["id", "depot"]].to_numpy().tolist()
    np.testing.assert_allclose(found.iloc[:, 1:4].astype(float).sum(axis=1), 1, rtol=1e-6)


def test_numbers(command, regressor, parcels, parcels_file):
    found = command("predict", regressor, parcels_file, "--keep", "price").table.astype(float)
    assert np.abs(found["predicted_price"] - parcels["price"]).mean() < 2
    assert command("predict", regressor, parcels_file, "--proba").is_refusal("needs a classifier")


FORMS = {
    "semicolons and decimal commas": lambda frame: frame.to_csv(index=False, sep=";", decimal=","),
    "tabs": lambda frame: frame.to_csv(index=False, sep="\t"),
    "windows": lambda frame: "\ufeff" + frame.to_csv(index=False, lineterminator="\r\n"),
    "title": lambda frame: "Parcels,,,,,,\n,,,,,,\n" + frame.to_csv(index=False),
    "empty rows": lambda frame: frame.to_csv(index=False).replace("\n0010", "\n\n,,,,,,\n0010"),
    "spaces": lambda frame: frame.to_csv(index=False).replace(",", " , "),
    "question marks": lambda frame: frame.to_csv(index=False, na_rep="?"),
    "dates": lambda frame: frame.to_csv(index=False, date_format="%d/%m/%Y"),
    "upper case": lambda frame: frame.rename(columns=str.upper).to_csv(index=False),
    "another order": lambda frame: frame.iloc[:, ::-1].to_csv(index=False),
    "no target": lambda frame: frame.drop(columns=["depot", "id"]).to_csv(index=False),
}


@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_give_the_clean_result(command, classifier, parcels, parcels_file, table, form):
    clean = command("predict", classifier, parcels_file, "--proba").table
    assert command("predict", classifier, table(FORMS[form](parcels)), "--proba").table.equals(clean)


def test_parquet(command, classifier, parcels, parcels_file, tmp_path):
    duckdb.from_df(parcels).write_parquet(str(path := tmp_path / "parcels.parquet"))
    clean = command("predict", classifier, parcels_file, "--proba").table
    assert command("predict", classifier, path, "--proba").table.equals(clean)


def test_chunks_change_nothing(command, classifier, parcels_file, monkeypatch):
    whole = command("predict", classifier, parcels_file, "--proba", "--keep", "id").table
    monkeypatch.setattr("gcforest.cli.reading._ROWS_PER_CHUNK", 40)
    assert command("predict", classifier, parcels_file, "--proba", "--keep", "id").table.equals(whole)


def test_the_reading_flags_of_training_carry_over(command, train, parcels, table):
    def written(*columns):
        return table("% note\n" + parcels[[*columns]].to_csv(index=False, header=False).replace(",", "  "))

    flags = ("--no-header", "--separator", "spaces", "--comment", "%")
    model = train(written("depot", "weight", "colour"), "--target", "column1", *flags)
    assert command("predict", model, written("weight", "colour")).table["column1"].equals(parcels["depot"])


def test_a_failure_leaves_the_earlier_output(command, classifier, parcels_file, table):
    output = table("", "out.csv")
    assert command("predict", classifier, parcels_file, "-o", output).status == 0
    earlier = output.read_text()
    assert earlier == command("predict", classifier, parcels_file).out
    faulty = table(re.sub(r"\n0089,[\d.]+", "\n0089,heavy", parcels_file.read_text()))
    assert command("predict", classifier, faulty, "-o", output).is_refusal(
        "'heavy' (row 90, column 'weight')"
    )
    assert output.read_text() == earlier
    assert command("predict", classifier, faulty, "-o", faulty).is_refusal("also an input")


@pytest.mark.parametrize("columns", [["weight", "colour", "sent"], None])
def test_a_model_saved_from_python(command, parcels, table, tmp_path, columns):
    frame = parcels[columns or ["weight", "noise"]]
    X = frame if columns else frame.to_numpy()
    model = gcforest.DeepForestClassifier(n_estimators=10, max_layers=1, n_jobs=1, random_state=0)
    gcforest.save(model.fit(X, parcels["depot"]), path := tmp_path / "model")
    found = command("predict", path, table(frame.to_csv(index=False)), "--proba").table
    np.testing.assert_allclose(found.iloc[:, 1:].astype(float), model.predict_proba(X), atol=1e-6)
    labelled = table(pd.concat([frame, parcels["depot"]], axis=1).to_csv(index=False))
    assert "rows: 90" in command("evaluate", path, labelled, "--target", "depot").out


FORESTS = [{"type": "RandomForestClassifier", "n_folds": 2, "n_estimators": 5}]
CONFIG = {"cascade": {"n_classes": 2, "max_layers": 1, "early_stopping_rounds": 1, "estimators": FORESTS}}


@pytest.mark.parametrize("door", ["GCForest", "WCDForest", "gcForest"])
def test_every_door_finds_its_columns_by_name(command, table, tmp_path, door):
    frame = pd.DataFrame({"a": [0, 1] * 20, "b": [1, 0] * 20})
    model = gcforest.gcForest(n_cascadeRFtree=5) if door == "gcForest" else getattr(gcforest, door)(CONFIG)
    gcforest.save(model.fit(frame, frame["a"]), path := tmp_path / "model")
    found = command("predict", path, table(frame[["b", "a"]].to_csv(index=False))).table
    assert found.iloc[:, 0].astype(int).tolist() == frame["a"].tolist()
    assert not hasattr(model.fit(frame.to_numpy(), frame["a"]), "feature_names_in_")


def test_categories_from_python_may_have_spaces_or_look_missing(command, table, tmp_path):
    frame = pd.DataFrame({"job": [" Private", " ?", "NA", "state  aid", None] * 8, "zero": 0})
    model = gcforest.DeepForestClassifier(n_estimators=10, random_state=0).fit(frame, np.arange(40) % 5)
    gcforest.save(model, path := tmp_path / "model")
    found = command("predict", path, table(frame.to_csv(index=False))).table
    assert found.iloc[:, 0].astype(int).tolist() == [0, 1, 2, 3, 4] * 8
