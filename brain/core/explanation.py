"""What a model holds, in the user's own feature and action names."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Transition:
    source: str
    target: str
    label: str


@dataclass(frozen=True)
class StateDiagram:
    title: str
    states: tuple[str, ...]
    """The first is where an episode starts."""
    transitions: tuple[Transition, ...]

    @classmethod
    def of(cls, title: str, start: str, ways: Iterable[Transition]) -> StateDiagram | None:
        """With one arrow for all the ways between two states. None if there are no ways."""
        labels: dict[tuple[str, str], list[str]] = {}
        for way in dict.fromkeys(ways):
            labels.setdefault((way.source, way.target), []).append(way.label)
        states = dict.fromkeys([start, *(old for old, _ in labels), *(new for _, new in labels)])
        arrows = (Transition(*ends, " | ".join(some)) for ends, some in labels.items())
        return cls(title, tuple(states), tuple(arrows)) if labels else None


@dataclass(frozen=True)
class Explanation:
    lines: tuple[str, ...]
    diagrams: tuple[StateDiagram, ...] = ()

    def __str__(self) -> str:
        return "\n".join(self.lines)
