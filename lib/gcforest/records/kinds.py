"""The terms in which the format's table is written."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from types import UnionType
from typing import Any, NamedTuple, get_args, get_origin

import numpy as np


class _Rule:
    def __or__(self, other: Any) -> tuple[Any, ...]:
        return self, other

    def __call__(self, value: Any) -> bool:
        raise NotImplementedError


@dataclass(frozen=True)
class Array(_Rule):
    """An array with one of NumPy's `kinds` of dtype, such as "iu", and one of `ndims` axes."""

    kinds: str
    ndims: Collection[int] = (1,)

    def __call__(self, value: Any) -> bool:
        return isinstance(value, np.ndarray) and value.dtype.kind in self.kinds and value.ndim in self.ndims


@dataclass(frozen=True)
class Whole(_Rule):
    least: int
    most: int

    def __call__(self, value: Any) -> bool:
        return isinstance(value, Integral) and self.least <= int(value) <= self.most


@dataclass(frozen=True)
class Many(_Rule):
    """A list or a tuple of `item`s."""

    item: Any
    least: int = 0
    most: float = float("inf")

    def __call__(self, value: Any) -> bool:
        if not isinstance(value, list | tuple) or not self.least <= len(value) <= self.most:
            return False
        return all(conforms(item, self.item) for item in value)


def conforms(value: Any, rule: Any) -> bool:
    """A rule is Any, None, a class, a `_Rule`, `dict[key, value]`, or a union or a tuple of rules."""
    if rule is Any:
        return True
    if rule is None:
        return value is None
    if isinstance(rule, _Rule):
        return rule(value)
    if isinstance(rule, tuple | UnionType):
        return any(
            conforms(value, option) for option in (rule if isinstance(rule, tuple) else get_args(rule))
        )
    if get_origin(rule) is dict:
        keys, values = get_args(rule)
        return isinstance(value, Mapping) and all(
            conforms(key, keys) and conforms(item, values) for key, item in value.items()
        )
    return isinstance(value, {float: Real, bool: (int, np.bool_)}.get(rule, rule))


class Field(NamedTuple):
    """What a field may hold, and the attribute that holds it today, if that has another name."""

    rule: Any
    attribute: str | None = None
    optional: bool = False  # whether an object may lack the attribute, as before it is fitted
    stored_as: Callable[[Any], Any] | None = None  # turns the attribute's value into the field's


def fitted(rule: Any, attribute: str) -> Field:
    return Field(rule, attribute, optional=True)


class Kind:
    """A kind of record. `name` and the keys of `fields` belong to the format, and never change.

    A field is a `Field`, or only its rule. An estimator's parameters are stored by their public names.
    `finish` checks a loaded object, and sets the `derived` attributes. Equal `shared` records load as one.
    """

    def __init__(
        self,
        name: str,
        cls: type,
        fields: Mapping[str, Any],
        *,
        derived: Collection[str] = (),
        finish: Callable[[Any], None] | None = None,
        shared: bool = False,
    ) -> None:
        self.name, self.cls, self.derived, self.finish, self.shared = name, cls, derived, finish, shared
        self.fields = {key: rule if isinstance(rule, Field) else Field(rule) for key, rule in fields.items()}
        self.parameters: list[str] = getattr(cls, "_get_param_names", list)()
        self.attributes = {field.attribute or key: key for key, field in self.fields.items()}

    def extras(self, value: Any) -> dict[str, Any]:
        """The attributes that the table does not name: a subclass's, or any that a user has set."""
        known = {*self.attributes, *self.parameters, *self.derived}
        extras = {name: item for name, item in vars(value).items() if name not in known}
        if hidden := [name for name in extras if callable(getattr(self.cls, name, None))]:
            raise ValueError(f"an attribute of the {self.cls.__name__} hides its method {hidden[0]}")
        return extras

    def check(self, key: str, value: Any) -> None:
        if not conforms(value, self.fields[key].rule):
            raise ValueError(f"the field {key!r} of a {self.name!r} record cannot be {value!r:.80}")
