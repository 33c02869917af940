"""Objects as JSON and arrays, by a table of kinds. docs/model-files.md describes the result."""

import logging
import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd

from gcforest.records import boosters, foreign
from gcforest.records.archive import Archive, Refusal
from gcforest.records.kinds import Kind
from gcforest.records.plain import PLAIN, plain_name
from gcforest.records.trust import Trust, full_name
from gcforest.utils.files import fingerprint, in_memory

LOGGER = logging.getLogger(__name__)

_CONTENT = "content.json"
_DTYPE = re.compile(r"[<>|]([biufcSU][1-9]\d{0,6}|[Mm]8(\[\w+\])?)")
# Only fitting reads these, so a model is whole without them.
_FITTING_PARAMETERS = {"cv", "scoring"}


@dataclass(frozen=True)
class Unsaved:
    """Stands for a parameter that no file can hold, such as a lambda. Fitting again refuses it."""

    description: str


def write_content(archive: Archive, value: Any, kinds: Iterable[Kind], omit: Collection[str] = ()) -> None:
    """Store `value`, without the fields that `omit` names."""
    writer = _Writer(archive, kinds, omit)
    archive.add_json(_CONTENT, {"value": writer.write(value), "shared": writer.shared})


class _Writer:
    def __init__(self, archive: Archive, kinds: Iterable[Kind], omit: Collection[str]) -> None:
        self.archive, self.omit = archive, omit
        self.kinds = {kind.cls: kind for kind in kinds}
        self.shared: list[Any] = []
        self._by_digest: dict[str, int] = {}
        self._by_identity: dict[int, tuple[int, Any]] = {}  # holds each object, so that its id stays its own

    def write(self, value: Any) -> Any:
        value = in_memory(value)
        if (
            value is None
            or type(value) in (bool, int, str)
            or (type(value) is float and math.isfinite(value))
        ):
            return value
        if type(value) is list:
            return [self.write(item) for item in value]
        if isinstance(value, pd.Series | pd.Index):
            return self.write(value.to_numpy())
        if name := plain_name(value):
            return {"type": name, "parts": self.write(PLAIN[name].parts(value))}
        if isinstance(value, Mapping):
            return {"type": "dict", "items": [[self.write(key), self.write(value[key])] for key in value]}
        if isinstance(value, np.ndarray | np.generic) and _DTYPE.fullmatch(np.asarray(value).dtype.str):
            return self._array(value)
        if isinstance(value, type | FunctionType):
            return self._name(value)
        if kind := next((self.kinds[cls] for cls in type(value).__mro__ if cls in self.kinds), None):
            return self._shared(kind, value) if kind.shared else self._record(kind, value)
        self._refuse_own(type(value))
        if boosters.is_booster(value):
            shell, text = boosters.split(value)
            entry = None if text is None else self.archive.add(text)
            return {
                "type": "booster",
                "class": self._name(type(value)),
                "shell": self.write(shell),
                "entry": entry,
            }
        return {"type": "skops", "entry": self.archive.add(foreign.dump(value))}

    def _array(self, value: Any) -> dict[str, Any]:
        array = np.asarray(value)
        # Sums in BLAS depend on the order in memory.
        order: Any = "F" if np.isfortran(array) else "C"
        return {
            "type": "array" if isinstance(value, np.ndarray) else "scalar",
            "dtype": array.dtype.str,
            "shape": list(array.shape),
            "order": order,
            "entry": self.archive.add(array.ravel(order).view(np.uint8).data),
        }

    def _name(self, item: Any) -> dict[str, Any]:
        if item in self.kinds:
            return {"type": "kind", "name": self.kinds[item].name}
        self._refuse_own(item)
        if item.__name__ == "<lambda>":
            raise foreign.Unsavable(f"{item!r} has no name; define it with def, at the top of a module")
        return {"type": "name", "name": full_name(item)}

    @staticmethod
    def _refuse_own(item: Any) -> None:
        if item.__module__.startswith("gcforest."):
            raise foreign.Unsavable(f"the format has no record for {full_name(item)}")

    def _shared(self, kind: Kind, value: Any) -> dict[str, Any]:
        if id(value) not in self._by_identity:
            # By content, since each member that waits on disk brings its own copy.
            digest = fingerprint(kind.name, self._fields(kind, value))
            if digest not in self._by_digest:
                self.shared.append(self._record(kind, value))
                self._by_digest[digest] = len(self.shared) - 1
            self._by_identity[id(value)] = self._by_digest[digest], value
        return {"type": "shared", "index": self._by_identity[id(value)][0]}

    def _fields(self, kind: Kind, value: Any) -> dict[str, Any]:
        state, fields = vars(value), {}
        for attribute, key in kind.attributes.items():
            if attribute in state and key not in self.omit:
                convert = kind.fields[key].stored_as or in_memory
                fields[key] = convert(state[attribute])
                kind.check(key, fields[key])
        return fields

    def _record(self, kind: Kind, value: Any) -> dict[str, Any]:
        groups = {
            "fields": self._fields(kind, value),
            "parameters": {name: vars(value)[name] for name in kind.parameters if name in vars(value)},
            "extras": kind.extras(value),
        }
        record: dict[str, Any] = {"type": "record", "kind": kind.name}
        if type(value) is not kind.cls:
            record["subclass"] = self._name(type(value))["name"]
        for group, items in groups.items():
            if items:
                record[group] = {key: self._entry(key, item) for key, item in items.items()}
        return record

    def _entry(self, key: str, value: Any) -> Any:
        try:
            return self.write(value)
        except foreign.Unsavable as error:
            if key not in _FITTING_PARAMETERS:
                raise
            LOGGER.warning("%s is not saved, so set it before fitting the loaded model again: %s", key, error)
            return self.write(Unsaved(f"{value!r:.80}"))


class Reader:
    """Builds only the table's classes, the libraries' estimators and what `trust` allows."""

    def __init__(self, archive: Archive, kinds: Iterable[Kind], trust: Trust) -> None:
        self.archive, self.trust = archive, trust
        self.kinds = {kind.name: kind for kind in kinds}
        self.met_foreign = False
        self._shared: list[Any] = []

    def content(self) -> Any:
        content = self.archive.take_json(_CONTENT)
        for record in content["shared"]:
            if not self._kind(record["kind"]).shared:
                raise ValueError(f"a {record['kind']!r} record cannot be shared")
            self._shared.append(self._record(record))
        return self._read(content["value"])

    def _read(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self._read(item) for item in node]
        if not isinstance(node, dict):
            return node
        match node["type"]:
            case "record":
                return self._record(node)
            case "shared":
                return self._shared[node["index"]]
            case "dict":
                return {self._read(key): self._read(item) for key, item in node["items"]}
            case "array":
                return self._array(node)
            case "scalar":
                return self._array(node)[()]
            case "kind":
                return self._kind(node["name"]).cls
            case "name":
                return self.trust.resolve(node["name"])
            case "booster":
                text = None if node["entry"] is None else self.archive.take(node["entry"])
                return boosters.join(self._read(node["class"]), self._read(node["shell"]), text)
            case "skops":
                self.met_foreign = True
                return foreign.load(self.archive.take(node["entry"]), self.trust)
        return PLAIN[node["type"]].build(*self._read(node["parts"]))

    def _array(self, node: dict[str, Any]) -> np.ndarray:
        if not _DTYPE.fullmatch(node["dtype"]):
            raise ValueError(f"an array has the type {node['dtype']!r:.40}")
        values, shape = np.frombuffer(self.archive.take(node["entry"]), node["dtype"]), node["shape"]
        if math.prod(shape) != len(values) or not all(0 <= length < 1 << 40 for length in shape):
            raise ValueError(f"an array declares the shape {shape!r:.80}, but has {len(values)} values")
        return values.astype(values.dtype.newbyteorder("=")).reshape(shape, order=node["order"])

    def _kind(self, name: str) -> Kind:
        if name not in self.kinds:
            raise Refusal(f"it holds a {name!r:.80} record, which this version of gcforest does not know")
        return self.kinds[name]

    def _record(self, node: dict[str, Any]) -> Any:
        kind = self._kind(node["kind"])
        cls = self.trust.resolve(node["subclass"]) if "subclass" in node else kind.cls
        if not isinstance(cls, type) or not issubclass(cls, kind.cls):
            raise ValueError(f"{node['subclass']} is no subclass of {kind.cls.__name__}")
        fields, parameters, extras = (
            {key: self._read(item) for key, item in node.get(group, {}).items()}
            for group in ("fields", "parameters", "extras")
        )
        if unknown := (fields.keys() - kind.fields.keys()) | (parameters.keys() - set(kind.parameters)):
            raise Refusal(
                f"a {kind.name!r} record has {min(unknown)!r:.80}, unknown to this version of gcforest"
            )
        value: Any = object.__new__(cls)
        state = vars(value)
        state.update(extras)
        if kind.extras(value).keys() != extras.keys():
            raise ValueError(f"a {kind.name!r} record cannot have the extras {list(extras)!r:.80}")
        if kind.parameters:
            state.update(vars(kind.cls(**parameters)))
        for attribute, key in kind.attributes.items():
            if key in fields:
                kind.check(key, fields[key])
                state[attribute] = fields[key]
            elif not kind.fields[key].optional and not hasattr(kind.cls, attribute):
                raise ValueError(f"a {kind.name!r} record lacks the field {key!r}")
        if kind.finish is not None:
            kind.finish(value)
        return value
