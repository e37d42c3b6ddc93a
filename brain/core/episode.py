"""Situations, steps and episodes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from brain.core.action import Action, action_name
from brain.core.errors import SchemaError
from brain.core.percept import Percept, flatten

type Actor = Literal["expert", "model"]

type Meta = Mapping[str, object]
"""Plain data about an episode: the client, the map, the view mode."""

MASK_GIVEN = (
    'legal looks like a mask. Give the names of the allowed actions, like ["left", "right"], '
    "or numpy.flatnonzero(mask) if they are numbered."
)


@dataclass(frozen=True, slots=True, init=False)
class Situation:
    """A percept, with the actions allowed now where the game says so.

    `Situation.of` checks and flattens outside data. The constructor is for values that are
    already flat; `legal` is then set whenever `options` is.
    """

    percept: Percept
    legal: tuple[str, ...] | None
    options: Mapping[str, Percept] | None

    def __init__(
        self,
        percept: Percept,
        legal: tuple[str, ...] | None = None,
        options: Mapping[str, Percept] | None = None,
    ) -> None:
        _set_percept(self, percept)
        _set_legal(self, tuple(options) if legal is None and options is not None else legal)
        _set_options(self, options)

    @classmethod
    def of(cls, percept: object, legal: object = None, options: object = None) -> Situation:
        if legal is None and options is None:
            return cls(flatten(percept))
        described = None if options is None else _checked_options(options)
        names = _checked_legal(list(described or ()) if legal is None else legal)
        if described is not None:
            if missing := [name for name in names if name not in described]:
                raise SchemaError(
                    f"{missing[0]!r} is in legal but not in options. Describe every legal action."
                )
            described = {name: described[name] for name in names}
        return cls(flatten(percept), names, described)


# The quickest way into a frozen object, and every step makes one.
_set_percept, _set_legal, _set_options = (
    vars(Situation)[name].__set__ for name in ("percept", "legal", "options")
)


def _checked_legal(legal: object) -> tuple[str, ...]:
    if isinstance(legal, str | bytes) or not isinstance(legal, Iterable):
        raise SchemaError('legal must be a list of action names, like ["left", "right"].')
    given = list(legal)
    if _is_mask(legal, given):
        raise SchemaError(MASK_GIVEN)
    names = tuple(dict.fromkeys(map(action_name, given)))
    if not names:
        raise SchemaError("no action is legal, so there is nothing to choose. Allow at least one.")
    return names


def _is_mask(legal: object, given: list[object]) -> bool:
    """Names may be numbers, but they are not flags, and they do not repeat."""
    marks = list(legal.values()) if isinstance(legal, Mapping) else given
    if not marks or isinstance(marks[0], str):
        return False
    marks = [mark.tolist() if hasattr(mark, "tolist") else mark for mark in marks]
    return all(mark in (0, 1) for mark in marks) and (
        isinstance(legal, Mapping)
        or isinstance(marks[0], bool)
        or len(set(marks)) < len(marks)
        or getattr(legal, "itemsize", None) == 1  # Gymnasium's masks are arrays of int8
    )


def _checked_options(options: object) -> dict[str, Percept]:
    if not isinstance(options, Mapping):
        raise SchemaError('options must map action names to features, like {"left": {"cost": 1}}.')
    return {action_name(name): flatten(about, "option") for name, about in options.items()}


@dataclass(frozen=True, slots=True)
class Step:
    seen: Situation
    action: Action | None
    """What really happened, which is what memory follows. None if nothing did."""
    by: Actor = "expert"
    expert: Action | None = None
    """What an expert would have done, where a model played."""
    intended: Action | None = None
    """What the actor chose, where something else happened."""
    tags: Mapping[str, str] | None = None
    scene: object = None

    @property
    def lesson(self) -> Action | None:
        """The action to learn here. A step that a model played is history unless corrected."""
        if self.expert is not None or self.by == "model":
            return self.expert
        return self.intended or self.action


@dataclass(frozen=True, slots=True)
class Episode:
    steps: Sequence[Step]
    """Any sequence, so that a reader may keep a large trace compact and make steps on demand."""
    name: str = ""
    meta: Meta = field(default_factory=dict)
    group: str | None = None
    """Episodes of one group are never split between training and testing."""
    source: str = ""
    """The file that it was read from."""
    run: str = ""
    """The random id that it was recorded under."""

    def lessons(self) -> Iterable[str]:
        """The name of each action to learn. Compact steps can tell without being made."""
        if hasattr(self.steps, "lessons"):
            names: Iterable[str] = self.steps.lessons()
            return names
        return (lesson.name for step in self.steps if (lesson := step.lesson))
