"""Probes: which parts of the past bear on the errors that remain, whatever the memory's kind.

They find the thresholds that matter only through memory, which no tree on the present can see.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from brain.learners.auto.layout import ACTION
from brain.learners.auto.search.hypothesis import Problem
from brain.ml.arrays import Codes, Floats, Mask
from brain.ml.cells import Cells
from brain.ml.condition import Condition
from brain.ml.table import Column

LONGEST_LAG = 64
SIGNIFICANT = 8.0
FEW_LEVELS = 12


@dataclass(frozen=True)
class Clue:
    strength: float
    condition: Condition
    lag: int | None = None


def find_clues(problem: Problem, cells: Cells) -> list[Clue]:
    """The strongest first."""
    ages = problem.steps.ages
    sources = {key: each for key, each in problem.steps.table.items() if len(each.levels)}
    clues = list(_at_lags(sources, cells, ages))
    clues += _between_visits(sources, cells, ages)
    clues.sort(key=lambda clue: -clue.strength)
    # A second look, given the best clue, finds a weaker event or a second threshold.
    for first in [clue for clue in clues if clue.lag and clue.strength > SIGNIFICANT][:2]:
        past = np.maximum(cells.rows - (first.lag or 0), 0)
        key = first.condition.column
        given = cells.refined(first.condition.mask(sources[key].values[past]))
        if given.size and first.lag:
            clues += _at_lags({key: sources[key]}, given, ages, range(first.lag, first.lag + 1))
    return sorted(clues, key=lambda clue: -clue.strength)


def _at_lags(
    sources: dict[int, Column], cells: Cells, ages: Codes, lags: range | None = None
) -> Iterator[Clue]:
    """For each column, the lags at which one threshold on it tells the most."""
    slots = cells.slots(len(ages))
    found: dict[int, list[tuple[float, int, int]]] = {key: [] for key in sources}
    for lag in lags or range(1, min(LONGEST_LAG, int(ages.max())) + 1):
        shifted = np.full(len(slots), -1, np.int32)
        shifted[:-lag] = np.where(ages[lag:] >= lag, slots[lag:], -1)
        for key, cut in zip(sources, cells.cuts(list(sources.values()), shifted), strict=True):
            found[key].append((*cut, lag))
    for key, cuts in found.items():
        column = sources[key]
        for strength, place, lag in sorted(cuts, reverse=True)[:3]:
            if place >= 0:
                yield Clue(strength, _just_above(key, column, column.rising[place]), lag)


def _between_visits(sources: dict[int, Column], cells: Cells, ages: Codes) -> Iterator[Clue]:
    """Where the expert answers one situation differently than last time, something came between.

    So each column's extremes between two visits to a cell should tell whether the label changed.
    """
    rows, earlier = cells.rows, cells.earlier
    paired = (earlier >= 0) & (rows - rows[earlier] <= ages[rows])
    visits = Cells(
        rows[paired],
        (cells.cells * cells.kinds + cells.labels[earlier])[paired],
        cells.labels[paired].astype(np.int32),
    )
    if not visits.size:
        return
    last = np.zeros(len(ages), np.intp)
    last[rows] = rows[earlier]
    spans = np.column_stack([last[visits.rows], visits.rows])
    spans[:, 0] = np.maximum(spans[:, 0], spans[:, 1] - 4 * LONGEST_LAG)
    slots = visits.slots(len(ages))[visits.rows]
    for key, column in sources.items():
        values = np.append(np.nan_to_num(column.values, nan=np.inf), 0)
        for now in (0, 1) if key > ACTION else (0,):
            ends = (spans + now).ravel()
            if column.categorical or len(column.levels) <= 4:
                for level in column.levels[:FEW_LEVELS]:
                    counts = np.append(0.0, np.cumsum(values == level))[ends]
                    came = np.minimum(counts[1::2] - counts[::2], 1)
                    ((strength, _),) = visits.cuts([Column(came)], slots)
                    yield Clue(strength, Condition.among(key, level))
                if not column.hides:
                    continue
            for extreme in (np.maximum, np.minimum):
                extremes = Column(extreme.reduceat(values, ends)[::2].copy())
                ((strength, place),) = visits.cuts([extremes], slots)
                if place >= 0:
                    low, high = extremes.rising[place : place + 2]
                    seen = Condition.seen(key)
                    below = seen if high == np.inf else _below(key, column, low, high)
                    yield Clue(strength, ~below if extreme is np.maximum else below)


def _just_above(key: int, column: Column, value: float) -> Condition:
    place = int(np.searchsorted(column.levels, value, "right"))
    if place == len(column.levels):
        return Condition.seen(key)
    return _below(key, column, value, column.levels[place])


def _below(key: int, column: Column, low: float, high: float) -> Condition:
    if column.categorical:
        return Condition.among(key, low)
    return Condition.below(key, float(low), float(high))


def find_hints(problem: Problem, cells: Cells) -> tuple[list[Condition], Cells]:
    """Conditions on the present that matter only together with the memory, as in exclusive or.

    Memory lasts, so with the right ones a cell's label is the same as at the visit before.
    """
    hints: list[Condition] = []
    while len(hints) < 3 and cells.size:
        sample = cells.opening(1500)
        least, best = _entropy(sample) - 30, None
        for key, column in problem.steps.table.items():
            if key > ACTION:
                for condition in coarse_cuts(key, column, np.arange(1, 4) / 4):
                    entropy_left = _entropy(sample, condition.mask(column.values[sample.rows]))
                    if entropy_left < least:
                        least, best = entropy_left, condition
        if best is None:
            break
        column = problem.steps.table[best.column]
        values = column.values[sample.rows]
        for reach in (0.2, 0.05, 0.012, 0.003) if best.is_threshold else ():
            shares = best.mask(column.values).mean() + np.linspace(-reach, reach, 9)
            near = [best, *coarse_cuts(best.column, column, shares)]
            best = min(near, key=lambda each: _entropy(sample, each.mask(values)))
        hints.append(best)
        cells = cells.refined(best.mask(column.values[cells.rows]))
    return hints, cells


def coarse_cuts(key: int, column: Column, shares: Floats, few: int = 4) -> list[Condition]:
    """Tests for each of a few values, or else thresholds with these shares of the steps below."""
    cuts = [Condition.seen(key)] if column.hides else []
    if column.categorical or len(column.levels) <= few:
        levels = column.levels[: FEW_LEVELS if len(column.levels) > 2 else 1]
        return cuts + [Condition.among(key, level) for level in levels]
    places = (shares[(shares > 0) & (shares < 1)] * len(column.order)).astype(int)
    values = np.unique(column.rising[places])
    return cuts + [_just_above(key, column, value) for value in values if value == value]


def _entropy(cells: Cells, parts: Mask | None = None) -> float:
    """The nats of each label, given its cell and part and the label that those had before."""
    finer = cells.cells * 2 + (0 if parts is None else parts)
    order = np.argsort(finer.astype(np.int16), kind="stable")
    labels, kinds = cells.labels[order], cells.kinds
    given = finer[order] * kinds + np.roll(labels, 1)
    joint, totals = np.bincount(given * kinds + labels), np.bincount(given)
    joint, totals = joint[joint > 0], totals[totals > 0]
    nats = totals @ np.log(totals) - joint @ np.log(joint)
    return float(nats + 2 * len(joint))
