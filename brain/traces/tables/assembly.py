"""From a table's understood columns to its episodes."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from brain.columns import Column, ColumnSteps
from brain.episode import Episode, Step
from brain.errors import SchemaError, TraceError
from brain.traces.line import step_fields
from brain.traces.runs import Runs, joined
from brain.traces.tables.exact import KEYS_COLUMN
from brain.traces.tables.grid import Cells, Grid
from brain.traces.text import counted

log = logging.getLogger(__name__)

_NO_ACTION = "\0"


@dataclass
class Columns:
    grid: Grid
    actions: tuple[list[str | None], Cells]
    """A name for each of the cells' distinct texts."""
    episodes: tuple[list[str | None], Cells] | None = None
    features: dict[str, Column] = field(default_factory=dict)
    params: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    keys: Cells | None = None
    """In a table that we wrote, the other keys of each step."""


def episodes_of(table: Columns) -> Iterator[Episode]:
    names, cells = table.actions
    actions = np.array([name or _NO_ACTION for name in names], dtype=object)[cells.codes]
    idle = np.array([name is None for name in names], dtype=np.bool_)[cells.codes]
    if idle.any() and table.keys is None:
        log.warning(
            "%s: there is no action here (%s in all), so the step is history and not an example.",
            *(table.grid.where(int(idle.argmax())), counted(int(idle.sum()), "row")),
        )
    for name, rows in _rows_by_episode(table):
        steps = ColumnSteps(
            {key: column[rows] for key, column in table.features.items()},
            actions[rows],
            {key: column[rows] for key, column in table.params.items()},
        )
        episode = Episode(_with_idle(steps) if idle[rows].any() else steps, name)
        yield replace(_with_keys(episode, table, rows), source=table.grid.source)


def _rows_by_episode(table: Columns) -> Iterator[tuple[str, slice | NDArray[np.intp]]]:
    """In the order of their first rows. An empty cell goes on with the episode above it."""
    if not len(table.actions[1]):
        return
    if table.episodes is None:
        yield "", slice(0, len(table.actions[1]))
        return
    names, cells = table.episodes
    starts = [0, *(np.flatnonzero(cells.codes[1:] != cells.codes[:-1]) + 1).tolist()]
    stretches: dict[str, list[range]] = {}
    name = ""
    for start, stop in zip(starts, [*starts[1:], len(cells)], strict=True):
        name = names[cells.codes[start]] or name
        stretches.setdefault(name, []).append(range(start, stop))
    for name, parts in stretches.items():
        if sum(map(len, parts)) == parts[-1].stop - parts[0].start:
            yield name, slice(parts[0].start, parts[-1].stop)
        else:
            yield name, np.fromiter(chain.from_iterable(parts), np.intp)


def _with_idle(steps: ColumnSteps) -> list[Step]:
    return [
        replace(step, action=None) if name == _NO_ACTION else step
        for step, name in zip(steps, steps.actions, strict=True)
    ]


def _with_keys(episode: Episode, table: Columns, rows: slice | NDArray[np.intp]) -> Episode:
    """Lay each row's JSON over its cells. The steps stay columns if only the first has any."""
    if table.keys is None:
        return episode
    texts, codes = table.keys.texts, table.keys.codes[rows]
    plain = texts.index("") if "" in texts else -1
    count = 1 if (codes[1:] == plain).all() else len(codes)
    runs = Runs(table.grid.source)
    for place, step in enumerate(episode.steps[:count]):
        try:
            runs.add(_line(step, texts[codes[place]]))
        except (SchemaError, ValueError, RecursionError) as error:
            where = table.grid.where(int(np.arange(len(table.keys))[rows][place]))
            raise TraceError(f"{where}: {KEYS_COLUMN} is damaged: {error}") from None
    (made,) = joined(runs.found.values())
    steps: Sequence[Step] = made.steps
    if count < len(codes):
        steps = episode.steps if steps[0] == episode.steps[0] else [*steps, *episode.steps[1:]]
    run = _keys(texts[codes[0]]).get("run", "")
    return replace(made, steps=steps, name=episode.name, run=str(run))


def _keys(text: str) -> dict[str, Any]:
    return msgspec.json.decode(text, type=dict[str, Any]) if text else {}


def _line(step: Step, text: str) -> Mapping[str, Any]:
    keys = _keys(text)
    absent = set(msgspec.convert(keys.pop("absent", []), list[str]))
    percept = {name: value for name, value in step.seen.percept.items() if name not in absent}
    percept |= msgspec.convert(keys.pop("percept", {}), dict[str, Any])
    return step_fields(step) | keys | {"percept": percept, "episode": "", "run": None}
