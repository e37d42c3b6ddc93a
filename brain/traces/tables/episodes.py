"""Which rows of a table make an episode, and in what order."""

import logging
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brain.core.columns import Column
from brain.core.errors import TraceError
from brain.traces.spellings import name_key
from brain.traces.tables.table import Cells, Table
from brain.traces.tables.values import written_name

log = logging.getLogger(__name__)

_NUMBERED = r"(_?(id|name|no|num|number|index))?"
_CLOCK = re.compile(rf"(step|time_?step|frame|tick|cycle|turn|t|time|time_?stamp){_NUMBERED}")
_PLAYER = re.compile(
    r"(player|agent|actor|bot|robot|npc|user|subject|participant|driver|car|vehicle|drone|unit"
    rf"|who|id|name|env|game|match|session|run|trial|episode){_NUMBERED}"
)


class Stretch(NamedTuple):
    source: str
    name: str
    rows: slice | NDArray[np.intp]


def take_episodes(table: Table, wanted: Sequence[str]) -> list[Stretch]:
    """Takes out the columns that name episodes. Names are local to a file."""
    found = filter(None, map(table.find, wanted or ["episode"]))
    keys = [_names(Cells.of(table.columns.pop(name)), table) for name in found]
    stretches = list(_split(table, keys))
    if table.exact:
        return stretches
    if not wanted and (player := _players(table, stretches, has_episodes=bool(keys))):
        stretches = list(_split(table, [*keys, _names(Cells.of(table.columns[player]), table)]))
    for name, column in table.columns.items():
        if _CLOCK.fullmatch(name_key(name)) and not isinstance(column, Cells):
            stretches = _in_order(stretches, name, column)
    return stretches


def _names(cells: Cells, table: Table) -> Cells:
    """An empty cell goes on with the episode above it."""
    merged = Cells.of(np.array([written_name(text, table) for text in cells.texts], object))
    codes = merged.codes[cells.codes] if len(merged.texts) < len(cells.texts) else cells.codes
    if "" in merged.texts:
        is_named = codes != merged.texts.index("")
        is_named[[0, *accumulate(table.lengths.values())][:-1]] = True
        codes = codes[np.maximum.accumulate(np.where(is_named, np.arange(len(codes)), 0))]
    return Cells(merged.texts, codes)


def _split(table: Table, keys: Sequence[Cells]) -> Iterator[Stretch]:
    """In the order of their first rows."""
    bounds = pairwise([0, *accumulate(table.lengths.values())])
    for source, (start, stop) in zip(table.lengths, bounds, strict=True):
        is_new = np.zeros(stop - start - 1, np.bool_)
        for key in keys:
            is_new |= key.codes[start + 1 : stop] != key.codes[start : stop - 1]
        episodes: dict[tuple[str, ...], list[slice]] = {}
        for first, end in pairwise([start, *(start + 1 + np.flatnonzero(is_new)).tolist(), stop]):
            names = tuple(key.texts[key.codes[first]] for key in keys)
            episodes.setdefault(names, []).append(slice(first, end))
        for names, parts in episodes.items():
            yield Stretch(source, "/".join(names), np.r_[*parts] if parts[1:] else parts[0])


def _players(table: Table, stretches: Sequence[Stretch], *, has_episodes: bool) -> str | None:
    """The column that names players whose rows are mixed, so that memory would mix them too."""
    for name in (name for name in table.columns if _PLAYER.fullmatch(name_key(name))):
        raw = table.columns[name]
        longest = max((Cells.of(raw).codes[it.rows] for it in stretches[:20]), key=len)
        players = len(np.unique(longest))
        if not 2 <= players <= len(longest) / 4 or np.mean(longest[1:] != longest[:-1]) < 0.4:
            continue
        if np.mean(longest[players:] == longest[:-players]) > 0.8:
            log.info("%s: rows take turns by %.60r, so each has its episode.", table.source, name)
            return name
        if isinstance(raw, Cells) or re.search("id$", name, re.IGNORECASE):
            own = "episode," * has_episodes
            raise TraceError(
                f"{table.source}: the rows of each {name!r:.60} are mixed with the others'. If "
                f"each plays its own episode, use --read episode={shlex.quote(own + name):.80}. "
                f"If it is only a feature, use --read episode={own[:-1] or 'none'}."
            )
    return None


def _in_order(stretches: list[Stretch], name: str, clock: Column) -> list[Stretch]:
    """Sorted by a column that numbers the steps, or as they are if it turns out not to."""
    ordered, numbers = [], np.arange(len(clock))
    for stretch in stretches:
        times = clock[stretch.rows].astype(np.float64)
        rises = np.diff(times)
        # A clock may also show the time that is left.
        if not ((rises >= 0).all() or ((rises <= 0).all() and "step" not in name_key(name))):
            order = np.argsort(times)
            gaps = np.diff(times[order])
            is_even = len(gaps) > 2 and gaps.max() <= 2 * np.median(gaps)
            if not (gaps > 0).all() or not (is_even or not (times % 1).any()):
                return stretches
            stretch = stretch._replace(rows=numbers[stretch.rows][order])
        ordered.append(stretch)
    if any(old is not new for old, new in zip(stretches, ordered, strict=True)):
        log.info("%s: sorted the rows by %.60r.", stretches[0].source, name)
    return ordered
