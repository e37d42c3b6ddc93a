"""Percepts: what an agent senses at one step, as a flat map of named features."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from math import isfinite, isnan
from typing import Any

from brain.core.errors import SchemaError

type Value = float | int | str | bool | None
"""One feature's value. None means *not observed*."""

type Percept = Mapping[str, Value]

KEY, ROW, COLUMN = "#", "#row", "#column"
"""The fields that say where a list's item is: its index or id, or its place in a grid."""

MAX_DEPTH = 16
MAX_FEATURES = 50_000
MAX_PREFIX = 256
"""A nested name is copied into each of its parts, so a long one could fill any memory."""
_INTEGERS = range(-(2**63), 2**63)
_ALWAYS_VALUES = {str, bool, type(None)}
_PLAINLY_NESTED = {dict, list}
_KEYS = (str, int)
_LISTS = (list, tuple)
_NESTED = (dict, list, tuple, Mapping)  # the quick checks first


def flatten(raw: object, what: str = "percept") -> dict[str, Value]:
    """Check a percept where it enters, and turn nested maps, lists and arrays into dotted names.

    >>> flatten({"ball": {"distance": 2.5}, "sonar": [1, None]})
    {'ball.distance': 2.5, 'sonar.0': 1, 'sonar.1': None}
    """
    if type(raw) is dict and len(raw) <= MAX_FEATURES and _is_flat(raw):
        return raw.copy()
    raw = _without_numpy(raw)
    if not isinstance(raw, _NESTED):
        raise SchemaError(
            f"the {what} must be a map of names to values, not {type(raw).__name__}. "
            'Write it like {"distance": 2.5}.'
        )
    flat: dict[str, Value] = {}
    _add_parts(flat, "", raw, what, depth=1)
    return flat


def _is_flat(raw: dict[Any, Any]) -> bool:
    """Nearly every percept is, and this runs once for each request."""
    for name, value in raw.items():
        kind = type(value)
        if type(name) is not str or not (
            (kind is float and isfinite(value))
            or (kind is int and value in _INTEGERS)
            or kind in _ALWAYS_VALUES
        ):
            return False
    return True


def _flat_items(prefix: str, items: list[Any]) -> dict[str, Value]:
    """A short list of flat maps all at once, by names kept from earlier steps. Else empty."""
    if set(map(type, items)) == {dict} and all(items) and sum(map(len, items)) <= 1000:
        with suppress(ValueError):
            names = _item_names(prefix, tuple(map(tuple, items)))
            flat = dict(zip(names, chain.from_iterable(map(dict.values, items)), strict=True))
            return flat if _is_flat(flat) else {}
    return {}


@lru_cache(maxsize=256)
def _item_names(prefix: str, keys: tuple[tuple[object, ...], ...]) -> list[str]:
    if not all(type(key) is str and len(prefix + key) < 200 for item in keys for key in item):
        raise ValueError("these names are not worth keeping")
    return [f"{prefix}{number}.{key}" for number, item in enumerate(keys) for key in item]


def _add_parts(
    flat: dict[str, Value],
    prefix: str,
    whole: Any,
    what: str,
    depth: int,
) -> None:
    if depth > MAX_DEPTH:
        raise SchemaError(f"the {what} is nested more than {MAX_DEPTH} deep. Flatten it.")
    if len(prefix) > MAX_PREFIX + 1:
        raise SchemaError(
            f"{prefix!r:.40}... in the {what} has parts, and a name of more than {MAX_PREFIX} "
            "characters. Shorten it."
        )
    if type(whole) is list and depth < MAX_DEPTH:
        items = _flat_items(prefix, whole)
        if 0 < len(items) <= MAX_FEATURES - len(flat) and items.keys().isdisjoint(flat.keys()):
            flat |= items
            return
    for key, part in enumerate(whole) if isinstance(whole, _LISTS) else whole.items():
        if not isinstance(key, _KEYS):
            raise SchemaError(f"a name in the {what} is {type(key).__name__}. Names are text.")
        name, kind = f"{prefix}{key}", type(part)
        value: Value
        if (
            (kind is float and isfinite(part))
            or (kind is int and part in _INTEGERS)
            or kind in _ALWAYS_VALUES
        ):
            value = part
        elif kind not in _PLAINLY_NESTED and not isinstance(part := _without_numpy(part), _NESTED):
            value = _value(part, name, what)
        elif part:
            _add_parts(flat, f"{name}.", part, what, depth + 1)
            continue
        else:
            value = None
        if name in flat:
            raise SchemaError(f"the {what} names {name!r} twice once flattened. Rename one.")
        if len(flat) == MAX_FEATURES:
            raise SchemaError(f"the {what} has more than {MAX_FEATURES:,} values. Send fewer.")
        flat[name] = value


def _without_numpy(value: object) -> object:
    """Arrays and numpy scalars as lists and numbers, without importing numpy."""
    if hasattr(value, "to_dict"):  # a row of a data frame keeps its names
        return value.to_dict()
    return value.tolist() if hasattr(value, "tolist") else value


def _value(value: object, name: str, what: str) -> Value:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, int) and int(value) in _INTEGERS:
        return int(value)
    if isinstance(value, float) and isnan(value):
        return None
    if isinstance(value, float) and isfinite(value):
        return float(value)
    where = f"{name!r} in the {what}"
    if isinstance(value, int | float):
        raise SchemaError(
            f"{where} is infinite or too large. Give a finite number, or null for not observed."
        )
    raise SchemaError(
        f"{where} is {type(value).__name__}. A value is a number, text, true, false or null."
    )
