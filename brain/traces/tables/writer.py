"""Episodes as one CSV table that reads back with nothing lost."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from brain.core.columns import ColumnSteps
from brain.core.episode import Episode
from brain.core.percept import Value
from brain.support.progress import track
from brain.traces.episode_lines import episode_fields, lines_of
from brain.traces.line import FORMAT_VERSION
from brain.traces.spellings import name_key
from brain.traces.tables.exact import (
    FEATURE_PREFIX,
    KEYS_COLUMN,
    PARAMETER_PREFIX,
    name_cell,
    text_cell,
)


def as_table(episodes: Sequence[Episode]) -> bytes:
    features, params = _names(episodes)
    table = io.StringIO()
    writer = csv.writer(table)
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
    text = table.getvalue()
    # Excel garbles all but ASCII without a byte-order mark, and many scripts trip over one.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _names(episodes: Sequence[Episode]) -> tuple[list[str], list[str]]:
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
    return list(features), list(params)


def _column_name(feature: str) -> str:
    """A feature's own name, unless the reader would take that for something else."""
    key = name_key(feature)
    is_taken = key in ("", "episode", "action", KEYS_COLUMN)
    is_prefixed = key.startswith((FEATURE_PREFIX, PARAMETER_PREFIX))
    return FEATURE_PREFIX + feature if is_taken or is_prefixed else feature


def _rows(episode: Episode, features: Sequence[str], params: Sequence[str]) -> Iterator[list[Any]]:
    """Each key that has a column is taken out of its line, and what is left goes last."""
    name = name_cell(episode.name)
    opening = {"version": FORMAT_VERSION} | episode_fields(episode)
    for keys in lines_of(episode):
        percept, given = keys.pop("percept"), keys.pop("params", {})
        action = keys["action"] or ""
        if _survives(action):
            del keys["action"]
        if given and not all(map(_survives, given.values())):
            keys["params"] = given
        if keys["by"] == "expert":
            del keys["by"]
        if len(percept) < len(features):
            keys["absent"] = [feature for feature in features if feature not in percept]
        cells = _cells(percept, features, keys)
        last = msgspec.json.encode(opening | keys).decode() if opening or keys else ""
        yield [name, *cells, name_cell(action), *(_cell(given.get(key)) for key in params), last]
        opening = {}


def _cells(
    percept: Mapping[str, Value], features: Sequence[str], keys: dict[str, Any]
) -> list[Any]:
    """A value that its cell may not keep whole goes into `keys` as well."""
    cells = list(map(percept.get, features))
    for place, value in enumerate(cells):
        if type(value) is float or value is None:
            continue
        if not _survives(value):
            keys.setdefault("percept", {})[features[place]] = value
        cells[place] = _cell(value)
    return cells


def _cell(value: Value) -> Value:
    if isinstance(value, bool):
        return str(value).lower()
    return text_cell(value) if isinstance(value, str) else value


def _survives(value: Value) -> bool:
    """Parsers end a cell at a NUL, and round a large integer in a column that has gaps."""
    if isinstance(value, str):
        return "\0" not in value
    return not isinstance(value, int) or abs(value) <= 2**53
