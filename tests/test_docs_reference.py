"""Every public name, parameter, config key and flag has its entry on the page that describes it."""

import argparse
import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest

import gcforest
from gcforest import config, datasets, layers
from gcforest.cli.arguments import build_parser
from gcforest.estimators.member_types import BUILT_IN
from gcforest.utils.schema import Section

DOCS = Path(__file__).parents[1] / "docs"
PACKAGES = ["gcforest", "gcforest.storage", "gcforest.datasets", "gcforest.estimators", "gcforest.layers"]

# Where the parameters of each class stand: a page, and a heading on it.
CLASSES = {
    "DeepForestClassifier": ("tables.md", "Parameters"),
    "DeepForestRegressor": ("tables.md", "Parameters"),
    "MultiGrainedScanner": ("signals.md", "`MultiGrainedScanner`"),
    "WCDForestClassifier": ("wcdforest.md", "`WCDForestClassifier`"),
    "gcForest": ("legacy.md", "The flat class"),
}
# Likewise for the sections of a config. A layer's keys stand in its own row.
SECTIONS = {
    config.ModelSettings: ("config.md", "Top level"),
    config.MemberSettings: ("config.md", "Members"),
    config.CascadeSettings: ("config.md", "`cascade`"),
    config.NetSettings: ("config.md", "`net`"),
    config.LayerSettings: ("config.md", "`net`"),
    config.TrainSettings: ("config.md", "`train`"),
    config.DataCacheSettings: ("config.md", "`train`"),
    config.TableNetSettings: ("wcdforest.md", "Configs"),
}
LAYERS = [getattr(layers, name) for name in layers.__all__ if name.startswith("FG")]


def read(page, heading=None):
    """A page, or one section of it, without its examples: to be used in one is not to be described."""
    text = re.sub(r"```.*?```", "", (DOCS / page).read_text(encoding="utf-8"), flags=re.DOTALL)
    return text if heading is None else text.split(f"\n## {heading}\n")[1].split("\n## ")[0]


def names_in(text):
    return {name for span in re.findall(r"`([^`]+)`", text) for name in re.findall(r"[\w-]+", span)}


def rows(text):
    return re.findall(r"^\|(.*?)\|(.*)", text, re.MULTILINE)


def entries(text):
    """The names in the first column of the tables."""
    return {name for first, _ in rows(text) for name in names_in(first)}


def row_of(name, text):
    return next((first + rest for first, rest in rows(text) if name in names_in(first)), "")


def parameters(function):
    return [name for name, p in inspect.signature(function).parameters.items() if p.kind is not p.VAR_KEYWORD]


@pytest.mark.parametrize("package", PACKAGES)
def test_public_names(package):
    assert set(import_module(package).__all__) - entries(read("api.md")) == set()


@pytest.mark.parametrize("package", PACKAGES)
def test_signatures_are_as_written(package):
    module, page = import_module(package), read("api.md")
    for name in module.__all__:
        value = getattr(module, name)
        needed = inspect.isfunction(value) or (package == "gcforest" and name not in CLASSES)
        written = re.search(rf"`{name}(\(.*?\))`", page)
        if needed or written:
            plain = [p.replace(annotation=p.empty) for p in inspect.signature(value).parameters.values()]
            assert written and written[1] == str(inspect.Signature(plain)), name


@pytest.mark.parametrize("name", CLASSES)
def test_constructor_parameters(name):
    assert set(parameters(getattr(gcforest, name))) - entries(read(*CLASSES[name])) == set()


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.__name__)
def test_config_keys(section):
    assert set(section.model_fields) - entries(read(*SECTIONS[section])) == set()


@pytest.mark.parametrize("layer", LAYERS, ids=lambda layer: layer.__name__)
def test_layer_keys(layer):
    own_keys = set(layer.settings_class.model_fields) - set(config.LayerSettings.model_fields)
    assert own_keys - names_in(row_of(layer.__name__, read("config.md", "`net`"))) == set()


def test_no_section_of_a_config_is_left_out():
    defined = {
        value for value in vars(config).values() if inspect.isclass(value) and issubclass(value, Section)
    }
    assert defined == {Section, *SECTIONS, *(layer.settings_class for layer in LAYERS)}


def test_member_types():
    assert set(BUILT_IN) - names_in(row_of("type", read("config.md", "Members"))) == set()


@pytest.mark.parametrize("name", datasets._TYPES)
def test_dataset_keys(name):
    text = read("datasets.md")
    keys = {key for loader in datasets.get_ds_class(name).__mro__[:-1] for key in parameters(loader)}
    assert name in entries(text)
    assert keys - entries(text) - names_in(row_of(name, text)) == set()


def flags(parser):
    found = set()
    for action in parser._actions:
        found.update(action.option_strings)
        if isinstance(action, argparse._SubParsersAction):
            found.update(action.choices, *map(flags, action.choices.values()))
    return found


def test_commands_and_flags():
    real, written = flags(build_parser()), names_in(read("command.md"))
    assert real - written == set()
    assert {name for name in entries(read("command.md")) if name.startswith("-")} - real == set()
