"""JSON that other tools write, which has no `percept`: flat rows, transitions, or columns."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from brain.traces.arrays import ACTIONS, ENDS, OBSERVATIONS, ArrayReader
from brain.traces.episode_lines import lines_of

_NO_FEATURES = {"episode", "step", "action", "params", "legal", "reward", "info", *ENDS}

type Lines = Iterable[tuple[int, Any]]


def as_steps(lines: Lines, source: str) -> Lines:
    """A file's first line says how all are laid out."""
    lines = iter(lines)
    opening = list(islice(lines, 2))
    whole, first = chain(opening, lines), opening[0][1] if opening else None
    if not isinstance(first, dict) or "percept" in first or first.get("end") is True:
        return whole
    if "action" not in first and any(key in first for key in ACTIONS):
        return _from_arrays(whole, source)
    return _from_rows(_transposed(first) if len(opening) == 1 and _is_columns(first) else whole)


def _is_columns(line: dict[str, Any]) -> bool:
    lengths = {len(value) if isinstance(value, list) else 0 for value in line.values()}
    return "action" in line and len(lengths) == 1 and 0 not in lengths


def _transposed(columns: dict[str, Any]) -> Lines:
    rows = zip(*columns.values(), strict=True)
    return ((1, dict(zip(columns, row, strict=True))) for row in rows)


def _from_arrays(lines: Lines, source: str) -> Iterator[tuple[int, Any]]:
    episodes = (
        (number, episode)
        for number, arrays in lines
        for episode in ArrayReader().episodes(arrays if isinstance(arrays, dict) else {}, source)
    )
    for name, (number, episode) in enumerate(episodes):
        for line in lines_of(episode):
            yield number, line | {"episode": name}


def _from_rows(rows: Lines) -> Iterator[tuple[int, Any]]:
    """All but the action and what came of it is the percept."""
    ended = 0
    for number, row in rows:
        if not isinstance(row, dict) or "percept" in row:
            yield number, row
            continue
        line = {key: row[key] for key in row if key in _NO_FEATURES or key.startswith("next_")}
        percept = {key: value for key, value in row.items() if key not in line}
        for key in OBSERVATIONS:
            if len(percept) == 1 and isinstance(percept.get(key), dict):
                percept = percept[key]
        if ends := [line.pop(key) for key in ENDS if key in line]:
            line.setdefault("episode", ended)
            ended += any(ends)
        yield number, line | {"percept": percept}
