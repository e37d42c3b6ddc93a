"""Counts of the items that pass a threshold: "three or more are within 25".

That is the same as "the third nearest is within 25", so a tree over such ranks finds the threshold.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from brain.learners.auto.definition import Definition
from brain.learners.auto.features.pick import Among, Count, Pick
from brain.learners.auto.runner import Runner, Steps
from brain.ml.arrays import starts_of
from brain.ml.condition import Condition
from brain.ml.growth import grow
from brain.ml.table import Column, Examples

_RANKS = range(1, 6)
_MOST_PICKS = 8
_MOST_COUNTS = 3
_MOST_ITEMS = 1_000_000


def telling_counts(
    definitions: Iterable[Definition], steps: Steps, examples: Examples, column: int
) -> Iterator[Count]:
    """`definitions` has the picks whose keys are worth a threshold."""
    runner, ranked = Runner(steps), dict[int, Pick]()
    table = dict(examples.table)
    for pick in [each for each in definitions if isinstance(each, Pick)][:_MOST_PICKS]:
        inner = runner.over(pick.among.items)
        if len(inner.ages) <= _MOST_ITEMS and not (pick.greatest and pick.field is None):
            keys = inner.only(pick.key, pick.among.test)
            owners = np.arange(len(inner.sizes)).repeat(inner.sizes)
            rising = np.append(keys[np.lexsort((keys, owners))], np.nan)
            for rank in _RANKS:
                places = np.where(inner.sizes > rank, starts_of(inner.sizes) + rank, -1)
                ranked[column + len(ranked)] = pick
                table[max(ranked)] = Column(rising[places])
    tests = grow(examples.reading(table)).tree.conditions(len(examples.rows) / 20) if ranked else []
    found = (
        _among(ranked[each.column], each)
        for each in tests
        if each.column in ranked and each.is_threshold
    )
    for at, among in enumerate(list(dict.fromkeys(found))[:_MOST_COUNTS], column):
        yield Count(at, among)


def _among(pick: Pick, test: Condition) -> Among:
    if pick.field is None:
        return pick.among.but(within=test.threshold)
    below = (test if test.op.startswith("<") else ~test).but(column=pick.field, unseen=False)
    if pick.greatest:  # its keys were negated
        below = below.but(op=below.op.replace("<", ">"), threshold=-below.threshold)
    return pick.among.but(when=(*pick.among.when, below))
