"""Picks that the action points at: by an item's id, or by a stick in line with the item."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from brain.core.percept import KEY
from brain.learners.auto.features.pick import Among, Pick
from brain.learners.auto.layout import ItemList
from brain.learners.auto.runner import Runner
from brain.learners.auto.shapes.candidates import Candidates
from brain.ml.arrays import Floats, Mask, Rows, members_of, starts_of
from brain.ml.dataset import Actions
from brain.ml.growth import best_condition
from brain.ml.table import Column
from brain.ml.things import Things

_MOST_PICKS = 3
_MOST_CONDITIONS = 2
_LEAST_SHARE = 0.05
_FEWEST_STEPS = 20
_FEW_VALUES = 4
_IN_LINE = 2e-3  # radians


def sticks(lessons: Actions) -> Iterator[tuple[Floats, Floats]]:
    """The pairs of parameters that may be a direction."""
    smooth = [each for each in lessons.params.values() if len(np.unique(each[:2000])) > 12]
    return combinations(smooth[:4], 2)


def in_line(across: Floats, up: Floats, stick: tuple[Floats, Floats]) -> Mask:
    """Whether offsets point the way of a stick, or just the other way."""
    x, y = stick
    with np.errstate(all="ignore"):
        return np.asarray(
            abs(across * y - up * x) < _IN_LINE * np.hypot(across, up) * np.hypot(x, y)
        )


def pointed_picks(
    candidates: Candidates, items: ItemList, things: Things, lessons: Actions, rows: Rows
) -> Iterator[Pick]:
    frames = candidates.frames(items)
    inner = Runner(candidates.steps).over(items.column)
    fields, sizes = inner.steps.table, inner.sizes
    pointers = [
        each.values == values.repeat(sizes)
        for key, values in lessons.params.items()
        for at, each in fields.items()
        if key not in lessons.texts and not each.categorical
        if len(np.unique(values)) > (2 if items.by_column[at].name == KEY else _FEW_VALUES)
    ]
    for texts in lessons.texts.values():
        members, named = members_of(things.sizes, rows), texts.repeat(sizes)
        raw = (things.sheet.raw(field)[members] for field in things.sheet.patches)
        pointers += [(each == named) & named.astype(bool) for each in raw]
    for among in frames:
        across, up, *_ = map(inner.values, among.place)
        if among.origin:
            across, up = across - inner.values(among.origin[0]), up - inner.values(among.origin[1])
        pointers += [
            in_line(across, up, (x.repeat(sizes), y.repeat(sizes))) for x, y in sticks(lessons)
        ]
    keys = [Pick(0, among) for among in frames]
    keys += [Pick(0, Among(items.column), at) for at in candidates.comparable(items)]
    keys += [each.but(greatest=True) for each in keys]
    owners = np.arange(len(sizes)).repeat(sizes)
    for pointed in pointers:
        left = (np.bincount(owners, pointed, len(sizes)) == 1) & (sizes > 1)
        least = max(_FEWEST_STEPS, _LEAST_SHARE * np.count_nonzero(sizes > 1))
        for _ in range(_MOST_PICKS):
            if left.sum() < least or not keys:
                break
            chosen = np.full(len(sizes), np.nan)
            chosen[owners[pointed]] = np.flatnonzero(pointed) - starts_of(sizes)[owners[pointed]]
            chosen[~left] = np.nan
            fitted = (_filtered(each, items, frames, chosen, candidates) for each in keys)
            _, pick, right = max(fitted, key=lambda each: each[0])
            if right.sum() < max(least, 0.5 * left.sum()):
                break
            left &= ~right
            yield pick


def _filtered(
    pick: Pick, items: ItemList, frames: list[Among], chosen: Floats, candidates: Candidates
) -> tuple[float, Pick, Mask]:
    """With the tests that rule out the items which would else come before the chosen one."""
    runner = Runner(candidates.steps)
    inner, known = runner.over(pick.among.items), ~np.isnan(chosen)
    starts = starts_of(inner.sizes)
    tests = {at: x for at, x in inner.steps.table.items() if items.by_column[at].name != KEY}
    near = pick.among if pick.field is None else next(iter(frames), None)
    if near is not None:
        tests[-1] = Column(inner.evaluate(near.distance))
    best, wrong = (-1.0, pick, known), np.zeros(0, np.intp)
    for conditions in range(_MOST_CONDITIONS + 1):
        places = runner.run(pick)
        right = places == chosen
        best = max(
            best, (right.sum() * (1 - 0.01 * conditions), pick, right), key=lambda each: each[0]
        )
        mistaken = known & ~right & ~np.isnan(places)
        wrong = (starts[mistaken] + places[mistaken]).astype(np.intp)
        if not len(wrong):
            break
        rows = np.concatenate([(starts[known] + chosen[known]).astype(np.intp), wrong])
        wanted = np.arange(len(rows)) < known.sum()
        found = [c for key, each in tests.items() if (c := best_condition(key, each, rows, wanted))]
        sides = [side for c in found for side in (c, ~c) if side.column >= 0 or side.op[0] == "<"]
        if not sides:
            break
        test = max(sides, key=lambda c: (c.mask(tests[c.column].values[rows]) == wanted).sum())
        if test.column < 0 and near is not None:
            among = near.but(when=pick.among.when, within=test.threshold)
        else:
            among = pick.among.but(
                when=(*pick.among.when, test.but(unseen=test.is_presence and test.unseen))
            )
        pick = pick.but(among=among)
    return best
