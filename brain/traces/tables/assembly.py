"""From a table's understood columns to its episodes."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from brain.core.columns import Column, ColumnSteps
from brain.core.episode import Episode, Step
from brain.core.errors import SchemaError, TraceError
from brain.support.phrases import counted
from brain.traces.line import step_fields
from brain.traces.runs import Runs, joined
from brain.traces.tables.exact import KEYS_COLUMN
from brain.traces.tables.grid import Cells, Grid

log = logging.getLogger(__name__)

type Rows = slice | NDArray[np.intp]


@dataclass
class Columns:
    grid: Grid
    actions: Cells
    episodes: Cells | None
    features: dict[str, Column]
    params: dict[str, NDArray[np.float64]]
    keys: Cells | None
    """In a table that we wrote, the other keys of each step."""


def episodes_of(table: Columns) -> Iterator[Episode]:
    names, codes = table.actions.texts, table.actions.codes
    if "" in names and table.keys is None:
        rows = np.flatnonzero(np.array([not name for name in names])[codes])
        log.warning(
            "%s: there is no action here (%s in all), so the step is history and not an example.",
            *(table.grid.where(int(rows[0])), counted(len(rows), "row")),
        )
    actions = np.array(names, dtype=object).take(codes)
    for name, its in _rows_by_episode(table.episodes, len(codes)):
        steps = ColumnSteps(
            {key: column[its] for key, column in table.features.items()},
            actions[its],
            {key: column[its] for key, column in table.params.items()},
        )
        yield _with_keys(Episode(steps, name, source=table.grid.source), table, its)


def _rows_by_episode(names: Cells | None, count: int) -> Iterator[tuple[str, Rows]]:
    """In the order of their first rows. An empty cell goes on with the episode above it."""
    if not count:
        return
    if names is None:
        yield "", slice(0, count)
        return
    starts = [0, *(np.flatnonzero(names.codes[1:] != names.codes[:-1]) + 1).tolist()]
    stretches: dict[str, list[range]] = {}
    name = ""
    for start, stop in pairwise([*starts, count]):
        name = names.texts[names.codes[start]] or name
        stretches.setdefault(name, []).append(range(start, stop))
    for name, parts in stretches.items():
        if sum(map(len, parts)) == parts[-1].stop - parts[0].start:
            yield name, slice(parts[0].start, parts[-1].stop)
        else:
            yield name, np.fromiter(chain.from_iterable(parts), np.intp)


def _with_keys(episode: Episode, table: Columns, rows: Rows) -> Episode:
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
    cells = step.seen.percept.items()
    percept = {name: value for name, value in cells if value is not None or name not in absent}
    percept |= msgspec.convert(keys.pop("percept", {}), dict[str, Any])
    return step_fields(step) | keys | {"percept": percept, "episode": "", "run": None}
