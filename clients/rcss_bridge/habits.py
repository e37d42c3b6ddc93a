"""A player's eyes and pace. They go in an episode's meta, so that a clone can have its expert's."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from math import isfinite
from typing import Any

from brain import Meta, ModelError

from .field import FORMATION

VERSIONS = range(7, 20)
VIEWS = ("narrow", "normal", "wide")
PACES = range(1, 101)
SYNCH_SEE_VERSION = 18
"""From this version on, sight always comes at the start of a cycle."""

_ALLOWED: Mapping[str, Any] = {
    "version": range(100),
    "view": VIEWS,
    "view_quality": ("high", "low"),
    "cycles_between_decisions": PACES,
    "synch_see": (False, True),
    "waits_for_sight": (False, True),
}


@dataclass(frozen=True)
class Habits:
    """The defaults are those of the Java Krislet."""

    version: int = 9
    view: str = "normal"
    view_quality: str = "high"
    synch_see: bool = False
    cycles_between_decisions: int = 2
    waits_for_sight: bool = True
    """Whether it decides only once it has seen the result of its last action."""

    def to_meta(self) -> dict[str, object]:
        return {"client": "soccer", **asdict(self)}

    @classmethod
    def of(cls, meta: Meta) -> Habits:
        given: dict[str, Any] = {f.name: meta[f.name] for f in fields(cls) if f.name in meta}
        for name, value in given.items():
            if type(value) is not type(getattr(cls, name)) or value not in _ALLOWED[name]:
                raise ModelError(
                    f"the model's meta has {name}={value!r:.40}, which no soccer player can have. "
                    "Correct the meta of its traces, and train again."
                )
        # What older versions see, version 7 sees too.
        version = min(max(given.pop("version", cls.version), VERSIONS[0]), VERSIONS[-1])
        return cls(version, **given)


def start_key(number: int | None) -> str:
    """The meta key of where a shirt number places itself on joining."""
    return f"start_{number}"


def start_of(meta: Meta, number: int) -> complex:
    """Where the expert with this shirt began, or else a place in the formation."""
    match meta.get(start_key(number)):
        case [int() | float() as x, int() | float() as y] if isfinite(x + y):
            return complex(x, y)
    return FORMATION[(number - 1) % len(FORMATION)]
