"""Episodes as one CSV table that reads back with nothing lost."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TextIO

import msgspec

from brain.columns import ColumnSteps
from brain.episode import Episode, Step
from brain.percept import Value
from brain.progress import track
from brain.traces.line import FORMAT_VERSION, step_fields
from brain.traces.runs import episode_fields
from brain.traces.spellings import name_key
from brain.traces.tables.exact import (
    FEATURE_PREFIX,
    KEYS_COLUMN,
    PARAMETER_PREFIX,
    cell_of,
    name_cell,
)


def write_table(episodes: Sequence[Episode], file: TextIO) -> None:
    features, params = _names(episodes)
    writer = csv.writer(file)
    writer.writerow(
        [
            "episode",
            *(name_cell(_column_name(name)) for name in features),
            "action",
            *(PARAMETER_PREFIX + name for name in params),
            KEYS_COLUMN,
        ]
    )
    for episode in track(episodes, "Writing"):
        writer.writerows(_rows(episode, features, params))


def _names(episodes: Sequence[Episode]) -> tuple[dict[str, None], dict[str, None]]:
    features: dict[str, Any] = {}
    params: dict[str, Any] = {}
    for episode in episodes:
        if isinstance(episode.steps, ColumnSteps):
            features |= episode.steps.features
            params |= episode.steps.params
            continue
        for step in episode.steps:
            features |= step.seen.percept
            params |= step.action.params if step.action else {}
    return dict.fromkeys(features), dict.fromkeys(params)


def _column_name(feature: str) -> str:
    """A feature's own name, unless the reader would take that for something else."""
    key = name_key(feature)
    is_taken = key in ("", "episode", "action", KEYS_COLUMN)
    return (
        FEATURE_PREFIX + feature
        if is_taken or key.startswith((FEATURE_PREFIX, PARAMETER_PREFIX))
        else feature
    )


def _rows(
    episode: Episode, features: Mapping[str, None], params: Mapping[str, None]
) -> Iterator[list[str]]:
    name = name_cell(episode.name)
    opening = {"version": FORMAT_VERSION} | episode_fields(episode)
    for step in episode.steps:
        percept = step.seen.percept
        given = step.action.params if step.action else {}
        keys = opening | _other_keys(step, features)
        yield [
            name,
            *(cell_of(percept.get(feature)) for feature in features),
            name_cell(step.action.name) if step.action else "",
            *(cell_of(given.get(param)) for param in params),
            msgspec.json.encode(keys).decode() if keys else "",
        ]
        opening = {}


def _other_keys(step: Step, features: Mapping[str, None]) -> dict[str, Any]:
    keys = step_fields(step)
    percept = keys.pop("percept")
    keys.pop("params", None)
    if step.action is None or _survives(step.action.name):
        del keys["action"]
    if step.by == "expert":
        del keys["by"]
    if len(percept) < len(features):
        keys["absent"] = [name for name in features if name not in percept]
    if fragile := {name: value for name, value in percept.items() if not _survives(value)}:
        keys["percept"] = fragile
    return keys


def _survives(value: Value) -> bool:
    """Parsers end a cell at a NUL, and round a large integer in a column that has gaps."""
    if isinstance(value, str):
        return "\0" not in value
    return not isinstance(value, int) or abs(value) <= 2**53
