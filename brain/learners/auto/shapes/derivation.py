"""The stage that derives features from the shapes of the percept."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from brain.core.columns import Column
from brain.learners.auto.definition import Definition
from brain.learners.auto.features.geometry import Towards
from brain.learners.auto.features.pick import Pick
from brain.learners.auto.layout import Layout
from brain.learners.auto.preparation import item_lists
from brain.learners.auto.program import ItemText
from brain.learners.auto.runner import Steps
from brain.learners.auto.shapes.candidates import Candidates
from brain.learners.auto.shapes.targets import in_line, pointed_picks, sticks
from brain.learners.auto.shapes.waypoints import add_waypoints
from brain.ml.arrays import Rows, starts_of
from brain.ml.dataset import Dataset


class Derivation(NamedTuple):
    steps: Steps
    definitions: tuple[Definition, ...]
    texts: dict[ItemText, Column]
    """The text in each picked item, which a parameter may repeat."""


def derive(dataset: Dataset, rows: Rows, steps: Steps, *, remember: bool) -> Derivation:
    candidates = Candidates(Layout(dataset.schema), steps, remember=remember)
    lessons, texts = dataset.lessons.at(rows), {}
    lists = list(zip(item_lists(dataset)[len(dataset.options) :], dataset.things, strict=True))
    for items, things in lists:
        for pick in list(pointed_picks(candidates, items, things, lessons, rows)):
            candidates.pick(items, pick, keyed=True)
    candidates.relate_points()
    for items, things in lists:
        candidates.survey(items)
        worded = [f for f, own in things.sheet.patches.items() if own[0].values.dtype == object]
        for field in worded if lessons.texts else ():
            raw, starts = np.array([*things.sheet.raw(field), None]), starts_of(things.sizes)[rows]
            for pick, column in candidates.picks.items():
                if pick.among.items == items.column:
                    places = np.nan_to_num(starts + candidates.steps.table[column].values, nan=-1)
                    texts[ItemText(items.column, column, field)] = raw[places.astype(np.intp)]
    for stick in sticks(lessons) if remember else ():
        table, unexplained = candidates.steps.table, ~np.isnan(stick[0] + stick[1])
        towards = {
            (x.start, x.end, x.axis): x.column
            for x in candidates.definitions
            if isinstance(x, Towards)
        }
        for (start, end, axis), column in towards.items():
            if axis == 0 and (up := towards.get((start, end, 1))):
                unexplained &= ~in_line(table[column].values, table[up].values, stick)
        for position in [p for p in candidates.points if len(p) == 2 and not table[p[0]].hides][:2]:
            add_waypoints(candidates, position, stick, unexplained)
    # Where an item stands in its list means nothing, and a constant tells nothing.
    table = candidates.steps.table
    idle = {
        x.column
        for x in candidates.definitions
        if isinstance(x, Pick) or not table[x.column].varies
    }
    idle -= {at for x in candidates.definitions if isinstance(x, Pick) for at in x.inputs}
    return Derivation(without(candidates.steps, idle), tuple(candidates.definitions), texts)


def without(steps: Steps, columns: set[int]) -> Steps:
    """The last column always stays, so that a new one gets a number of its own."""
    last = max(steps.table)
    return replace(
        steps, table={k: x for k, x in steps.table.items() if k not in columns or k == last}
    )
