import pytest


@pytest.fixture(autouse=True)
def place(tmp_path, monkeypatch):
    """Hide the user's own data, and give the path of a file in an empty data folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GCFOREST_DATA", raising=False)
    monkeypatch.setenv("KERAS_HOME", str(tmp_path / "keras"))
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path / "sklearn"))
    monkeypatch.setattr("pooch.os_cache", lambda project: tmp_path / "cache" / project)

    def path_of(name, folder="datasets"):
        path = tmp_path / folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    return path_of
