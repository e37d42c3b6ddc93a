"""Actions: a name, with optional parameters."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import isfinite, nan
from typing import Any

from brain.core.errors import SchemaError
from brain.core.percept import flatten

MAX_NAME = 1000
EXACT_WITHIN = 0.001

type Param = float | bool | str

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0*")


@dataclass(frozen=True, slots=True, init=False)
class Action:
    """`Action("kick", {"power": 100, "direction": -12})`, checked when it is made."""

    name: str
    params: Mapping[str, Any]
    """Each a `Param`. A game knows which kind its own are."""

    def __init__(self, name: object, params: object = None) -> None:
        _set_name(self, action_name(name))
        _set_params(self, {} if params is None else _checked_params(params))

    def __hash__(self) -> int:
        return hash((self.name, frozenset(self.params.items())))

    def __str__(self) -> str:
        return " ".join([self.name, *(f"{key}={shown(x)}" for key, x in self.params.items())])

    @classmethod
    def of(cls, raw: object) -> Action:
        """An action from a name, a `(name, params)` pair or an `{"action", "params"}` map."""
        if isinstance(raw, Action):
            return raw
        if isinstance(raw, Mapping):
            return cls(raw.get("action"), raw.get("params"))
        if isinstance(raw, tuple) and len(raw) == 2:
            return cls(*raw)
        return cls(raw)

    @classmethod
    def trusted(cls, name: str, params: Mapping[str, Param]) -> Action:
        """Unchecked, and so quicker: for a name from a schema, with params known to be finite."""
        action = object.__new__(cls)
        _set_name(action, name)
        _set_params(action, params)
        return action

    def matches(self, other: Action | None) -> bool:
        """Whether the other has this name, and each parameter within `EXACT_WITHIN`."""
        if other is None or self.name != other.name or self.params.keys() != other.params.keys():
            return False
        return all(_is_same(x, other.params[key]) for key, x in self.params.items())

    def numbers(self) -> dict[str, float]:
        """The parameters, for a game in which each must be a number."""
        for key, value in self.params.items():
            if isinstance(value, bool | str):
                raise SchemaError(
                    f"the {key!r:.40} of the action {self.name!r:.40} is {value!r:.40}. "
                    "This game needs a number there."
                )
        return dict(self.params)

    def to_data(self) -> dict[str, object]:
        """The `{"action", "params"}` map of traces and messages."""
        if self.params:
            return {"action": self.name, "params": self.params}
        return {"action": self.name}


# The quickest way into a frozen object, and every decision makes one.
_set_name, _set_params = (vars(Action)[field].__set__ for field in ("name", "params"))


def action_name(raw: object) -> str:
    """The one spelling of a name: `1`, `1.0` and `"1"` are all `"1"`."""
    if type(raw) is str:
        return _spelling(raw)
    if hasattr(raw, "tolist"):
        raw = raw.tolist()
    if isinstance(raw, bool):
        return str(raw).lower()
    if isinstance(raw, str | int) or (isinstance(raw, float) and isfinite(raw)):
        return _spelling(str(raw))
    found = "missing" if raw is None else f"{raw!r:.40}"
    raise SchemaError(f"the action is {found}. An action's name is text or a number.")


@lru_cache(maxsize=4096)
def _spelling(text: str) -> str:
    name = text.strip()
    if not name:
        raise SchemaError("the action's name is empty. Give it text or a number.")
    if len(text) > MAX_NAME:
        raise SchemaError(f"an action's name has more than {MAX_NAME:,} characters. Shorten it.")
    whole = _WHOLE_NUMBER.fullmatch(name)
    return whole[1] if whole else name


def shown(value: Param) -> str:
    if isinstance(value, str):
        return value
    return str(value).lower() if isinstance(value, bool) else f"{value:g}"


def _is_same(one: Param, other: Param) -> bool:
    if isinstance(one, str) or isinstance(other, str):
        return one == other
    return abs(one - other) <= EXACT_WITHIN


def _checked_params(raw: object) -> dict[str, Param]:
    params: dict[str, Param] = {}
    for name, value in flatten(raw, "params").items():
        if value is not None:
            params[name] = value if isinstance(value, bool | str) else float(value)
        elif not (isinstance(raw, Mapping) and raw.get(name, nan) is None):  # null is for none
            raise SchemaError(
                f"parameter {name!r} is not a number. Give a finite one, true, false or text."
            )
    return params
