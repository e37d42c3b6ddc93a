"""The casebase. A case is a step with a lesson; its run is that step and all before it.

A run is read from its newest element back: percept, the action before it, that action's percept,
and so on. Steps are stored once, however many runs they are part of.
"""

from functools import cached_property

import numpy as np

from brain.core.schema import Schema
from brain.core.stored import Stored, require, within
from brain.learners.cases.similarity import LARGEST, UNOBSERVED, Ints, comparable_rows
from brain.ml.arrays import Floats, Longs
from brain.ml.dataset import NO_ACTION, Dataset

START = -2
"""The percept or action of a time before the episode began."""


class Casebase(Stored, frozen=True, eq=False):
    percepts: Floats
    """The distinct ones. Every other array has an item for each step."""
    seen: Longs
    """Places in `percepts`."""
    taken: Longs
    lessons: Longs
    """`NO_ACTION` where a step is no case, but only part of later runs."""
    episodes: Longs
    steps: Longs
    """Each step's number in its episode."""

    @classmethod
    def of(cls, dataset: Dataset) -> Casebase:
        lengths = np.diff(dataset.bounds)
        return cls(
            *_distinct(comparable_rows(dataset.values)),
            dataset.taken.codes.astype(np.int64),
            dataset.lessons.codes.astype(np.int64),
            np.repeat(np.arange(len(lengths)), lengths),
            dataset.ages.astype(np.int64),
        )

    @cached_property
    def cases(self) -> Ints:
        """The rows that are cases."""
        return np.flatnonzero(self.lessons != NO_ACTION)

    def only(self, cases: Ints) -> Casebase:
        lessons = np.full_like(self.lessons, NO_ACTION)
        lessons[cases] = self.lessons[cases]
        return self.but(lessons=lessons)

    def trimmed(self, n: int, weights: Floats) -> Casebase:
        """Without what is never compared: features of no weight, and steps beyond `n` elements."""
        rows = np.arange(self.cases[-1] + 1)
        next_case = self.cases[np.searchsorted(self.cases, rows)]
        rows = rows[next_case - rows <= np.minimum(n // 2, self.steps[next_case])]
        used, seen = np.unique(self.seen[rows], return_inverse=True)
        percepts, places = _distinct(np.where(weights > 0, self.percepts[used], 0.0))
        by_step = (self.taken, self.lessons, self.episodes, self.steps)
        return Casebase(percepts, places[seen], *(column[rows] for column in by_step))

    def run(self, row: int, n: int) -> Floats:
        """Up to `n` elements of a step's run, end to end, as a live episode would have them."""
        rows = row - np.arange(min(n // 2, self.steps[row]) + 1)
        steps = np.column_stack([self.taken[rows], self.percepts[self.seen[rows]]])
        return steps.ravel()[1 : 1 + width(n, self.percepts.shape[1])]

    def tape(self, margin: int) -> tuple[Ints, Ints]:
        """All elements, newest first, and the place among them where each case's run begins.

        Percepts are at even places and actions at odd ones. `margin` steps of `START` lie before
        each episode, so a run of up to `2 * margin + 2` elements is a plain slice.
        """
        first = self.steps == 0
        first[0] = True
        places = np.arange(len(first)) + margin * np.cumsum(first)
        pairs = np.full((places[-1] + 1, 2), START)
        pairs[places, 0] = self.seen
        pairs[places, 1] = np.where(first, START, np.roll(self.taken, 1))
        return pairs[::-1].flatten(), 2 * (places[-1] - places[self.cases])

    def check(self, schema: Schema) -> None:
        steps, last = len(self.seen), len(schema.actions) - 1
        require(
            within(self.percepts, -LARGEST, UNOBSERVED, None, len(schema.features))
            and within(self.seen, 0, len(self.percepts) - 1, steps)
            and all(within(each, NO_ACTION, last, steps) for each in (self.taken, self.lessons))
            and all(within(each, 0, 2**31, steps) for each in (self.episodes, self.steps))
            and len(self.cases),
            "the cases are missing, or do not fit the features and actions",
        )


def width(n: int, features: int) -> int:
    """How many numbers `n` elements of a run take."""
    return (n + 1) // 2 * features + n // 2


def length(run: Floats, features: int) -> int:
    """How many elements a run has. It ends with a percept, unless it is cut to an even length."""
    steps, rest = divmod(len(run) + 1, features + 1)
    return 2 * steps - 1 + rest


def ranks(tape: Ints, n: int) -> Ints:
    """For each place, the dictionary rank of the `n` elements from there (by prefix doubling)."""
    rank = np.unique(tape, return_inverse=True)[1]
    ranked = 1
    while ranked < n:
        shift = min(ranked, n - ranked)
        following = np.concatenate([rank + 1, np.zeros(shift, np.int64)])[shift:]
        rank = np.unique(rank * (len(tape) + 1) + following, return_inverse=True)[1]
        ranked += shift
    return rank


def group_alike(casebase: Casebase, keys: Ints) -> tuple[Ints, Ints]:
    """Of each group of cases with one key and one lesson: its first case's place, and its size."""
    lessons = casebase.lessons[casebase.cases]
    _, firsts, counts = np.unique(
        keys * (lessons.max() + 1) + lessons, return_index=True, return_counts=True
    )
    return firsts, counts


def _distinct(rows: Floats) -> tuple[Floats, Longs]:
    """The distinct rows, and each row's place among them."""
    if not rows.shape[1]:
        return rows[:1], np.zeros(len(rows), np.int64)
    # As bytes, rows sort several times faster than with `axis=0`. Adding 0 makes -0.0 into 0.0.
    rows = np.ascontiguousarray(rows + 0.0)
    keys = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return rows[firsts], places
