"""A whole episode as the keys of its lines, for writing it again."""

from collections.abc import Iterator
from typing import Any

from brain.core.columns import ColumnSteps
from brain.core.episode import Episode
from brain.traces.line import step_fields


def episode_fields(episode: Episode) -> dict[str, Any]:
    """What an episode's first line carries besides its step."""
    fields = {"run": episode.run or None, "meta": episode.meta or None, "group": episode.group}
    return {key: value for key, value in fields.items() if value is not None}


def lines_of(episode: Episode) -> Iterator[dict[str, Any]]:
    if not isinstance(episode.steps, ColumnSteps):
        yield from map(step_fields, episode.steps)
        return
    for percept, name, params in episode.steps.rows():  # making steps would triple the time
        line = {"by": "expert", "percept": percept, "action": name or None}
        yield line | {"params": params} if name and params else line
