"""Scoring definitions within cells, and hill-climbing from one to a better one."""

from collections.abc import Iterable, Iterator
from math import isfinite

import numpy as np

from brain.learners.auto.definition import Definition
from brain.learners.auto.runner import Runner
from brain.learners.auto.search.events import Pool
from brain.learners.auto.search.hypothesis import Hypothesis
from brain.ml.cells import Cells
from brain.ml.condition import Condition
from brain.ml.rounding import rounded, roundest_near
from brain.ml.table import Column

_MOST_TUNINGS = 12
_SHIFTS = (1, 2, 3, 4, 6, 9, 14, 22, 40, 80, 160, 400, 1000)
_NO_EVENTS = Pool([], [], [], [])


class Climber:
    def __init__(self, hypothesis: Hypothesis, cells: Cells, pool: Pool = _NO_EVENTS) -> None:
        self.table, self.cells, self.pool = hypothesis.table, cells, pool
        self.runner = Runner(hypothesis.steps, cells.end)
        self._scores: dict[Definition, float] = {}

    def score(self, definition: Definition) -> float:
        """The nats that it would save, less its price."""
        score = self._scores.get(definition)
        if score is None:
            gain = self.cells.gain(self.runner.run(definition))
            score = self._scores[definition] = gain - definition.price(self.table)
        return score

    def tuned(self, definition: Definition) -> Definition:
        for _ in range(_MOST_TUNINGS):
            others = [*self._shifted(definition), *definition.tunings(self)]
            better = self._best(definition, [*definition.simplifications(), *others])
            if better is definition:
                break
            definition = better
        return definition

    def rewired(self, definition: Definition, steps: int = 2) -> Definition:
        definition = self.tuned(definition)
        for _ in range(steps):
            # A new part may pay only once its numbers are right, so a few are tuned.
            edits = sorted(dict.fromkeys(definition.rewirings(self)), key=self.score, reverse=True)
            better = self._best(definition, map(self.tuned, edits[:2]))
            if better is definition:
                break
            definition = better
        return definition

    def marks(self, definition: Definition) -> list[float]:
        """Its values at which the expert's behaviour changes."""
        column = Column(self.runner.run(definition))
        ((_, place),) = self.cells.cuts([column], self.cells.slots(len(column.values)))
        if place < 0 or not isfinite(low := float(column.rising[place])):
            return [0.0]
        return list({0.0, low, roundest_near(low, 0.02)})

    def _best(self, definition: Definition, others: Iterable[Definition]) -> Definition:
        best = max(others, key=self.score, default=definition)
        return best if self.score(best) > self.score(definition) + 0.05 else definition

    def _shifted(self, definition: Definition) -> Iterator[Definition]:
        """With one of its conditions moved."""
        for old in definition.conditions():
            own = old.column == definition.column
            column = Column(self.runner.run(definition)) if own else self.table[old.column]
            others = list(_moved(old, column, own)) if old.is_threshold else []
            others += [old.but(unseen=not old.unseen)] * (column.hides and not own)
            yield from (definition.swapped(old, new) for new in others)


def _moved(condition: Condition, column: Column, own: bool) -> Iterator[Condition]:
    levels, upward, threshold = column.levels, condition.op.startswith(">"), condition.threshold
    levels = levels[np.isfinite(levels)]
    place = int(levels.searchsorted(threshold, "right" if condition.op in ("<=", ">") else "left"))
    for shifted in (place + sign * shift for shift in _SHIFTS for sign in (-1, 1)):
        if 0 < shifted < len(levels):
            below = Condition.below(condition.column, *levels[shifted - 1 : shifted + 1].tolist())
            yield (~below if upward else below).but(unseen=condition.unseen)
    rounder = {rounded(threshold, digits) for digits in (1, 2, 3, 4)}
    for number in rounder | (near(threshold) if own else set()):
        for op in (">", ">=") if upward else ("<", "<="):
            yield condition.but(op=op, threshold=number)


def near(number: float, coarse: bool = True) -> set[float]:
    """Round numbers to try in its place. Without `coarse`, only close ones between 0 and 1."""
    found = {number + 1, number - 1, number * 2, number / 2, -number} if coarse else set()
    for change in (0.3, 0.1, 0.03, 0.01, 0.003) if number else ():
        found |= {roundest_near(number * (1 + sign * change), change / 2) for sign in (-1, 1)}
    return {each for each in found if isfinite(each) and (coarse or 0 < each < 1)} - {number}
