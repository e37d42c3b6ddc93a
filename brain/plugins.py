"""Clients, learners and readers, found through entry points and loaded only when named."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from brain.core.errors import SettingError
from brain.core.model import Learner
from brain.core.settings import configure

type Kind = Literal["client", "learner", "reader"]


@cache
def _registered(kind: Kind) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=f"brain.{kind}s")}


def names(kind: Kind) -> list[str]:
    return sorted(_registered(kind))


def load(kind: Kind, name: str) -> Any:
    """The class registered under this name."""
    entry = _registered(kind).get(name) or _registered(kind).get(name.lower())
    if entry is None:
        raise SettingError(
            f"there is no {kind} named {name!r:.60}. Choose from {', '.join(names(kind))}, "
            "or install the package that provides it."
        )
    try:
        return entry.load()
    except ImportError as error:
        raise SettingError(f"the {kind} {name!r} cannot be loaded: {error}.") from error


def learner(name: str, settings: Mapping[str, object] | None = None) -> Learner:
    learner_class: type[Learner] = load("learner", name)
    return configure(learner_class, settings or {}, name=name)
