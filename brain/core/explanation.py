"""What a model holds, in the user's own feature and action names."""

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


@dataclass(frozen=True)
class Explanation:
    lines: tuple[str, ...]
    diagrams: tuple[StateDiagram, ...] = ()

    def __str__(self) -> str:
        return "\n".join(self.lines)
