"""Temporal backtracking (Floyd 2013, as given in Gunaratne 2018, 3.2.2).

Keep the cases whose percept is similar enough to the present one. While they disagree, go one
element further back in every run (action, percept, action...) and keep those that are still
similar enough. If none is, the most similar of that round answer. Our departures:

- A similarity that equals its threshold passes, so that 0 ignores such elements altogether, which
  is how the thesis reads `ppt` = 0 (5.2.5).
- Where cases are left that disagree, they vote; jLOAF takes the first.
- The start of an episode is an element too, which only the start of another matches.
- It goes back at most `window` steps.
"""

from dataclasses import dataclass

import numpy as np

from brain.core.settings import setting
from brain.learners.cases.casebase import START, length, ranks
from brain.learners.cases.index import nearest_percepts
from brain.learners.cases.learner import CaseBased
from brain.learners.cases.model import Knowledge
from brain.learners.cases.retrieval import (
    SLACK,
    Allowed,
    Found,
    Retrieval,
    loss_between,
    rounded,
)
from brain.learners.cases.similarity import Ints
from brain.ml.arrays import Floats
from brain.support.compiled import compiled
from brain.support.phrases import counted


def _threshold(about: str) -> float:
    return setting(0.99, about, at_least=0, at_most=1)


@dataclass(frozen=True)
class TemporalBacktracking(CaseBased):
    suits = "An expert whose recent steps settle what the percept leaves open."

    rpt: float = _threshold("The similarity that a case's own percept needs.")
    ppt: float = _threshold("The similarity that each past percept needs; 0 ignores them.")
    st: float = _threshold("The similarity that each past action needs; 0 ignores them.")
    window: int = setting(100, "The most steps that it goes back.", at_least=1, at_most=10_000)

    @property
    def elements(self) -> int:
        return 2 * self.window + 1

    @property
    def method(self) -> str:
        return (
            f"Temporal backtracking: it goes back through the runs, at most {self.window} steps, "
            f"until the cases still similar agree (rpt {self.rpt}, ppt {self.ppt}, st {self.st})."
        )

    def retrieval(self, knowledge: Knowledge) -> Retrieval:
        return _Backtracking(self, knowledge)


class _Backtracking:
    """Cases are sorted by percept, lesson and then past, like words in a dictionary.

    So those that have matched so far lie in a few spans, and a round splits spans by bisection
    where the definition would visit every case.
    """

    def __init__(self, learner: TemporalBacktracking, knowledge: Knowledge) -> None:
        casebase, similarity = knowledge.casebase, knowledge.similarity
        self._elements, self._features = learner.elements, len(similarity.scales)
        self._reach, self._past_reach = 1 - learner.rpt + SLACK, 1 - learner.ppt + SLACK
        self._first_round = nearest_percepts(casebase, similarity, k=1)

        tape, places = casebase.tape(margin=1)
        compared = np.tile([learner.ppt > 0, learner.st > 0], len(tape) // 2)
        pasts = ranks(np.where(compared, tape, 0), self._elements - 1)[places + 1]
        names = casebase.seen * (casebase.lessons.max() + 1) + casebase.lessons
        order = np.lexsort([pasts, names[casebase.cases]])
        self._rows = casebase.cases[order]
        firsts = np.searchsorted(names[self._rows], names[self._first_round.rows])
        self._spans = np.column_stack([firsts, firsts + self._first_round.counts])
        cases = np.column_stack([places[order], casebase.lessons[self._rows], self._rows])
        self._compared = compared[:2].copy()
        self._stored = (cases, tape, casebase.percepts, similarity.scales, similarity.weights)

    def retrieve(self, run: Floats, allowed: Allowed) -> Found:
        entries, losses = self._first_round.search(run[: self._features], allowed, self._reach)
        whole = length(run, self._features) < self._elements
        rows, counts, losses, back = _backtrack(
            run,
            whole,
            self._spans.take(entries, axis=0),
            losses,
            self._reach,
            self._past_reach,
            self._compared,
            *self._stored,
        )
        note = f" still alike {counted(back, 'element')} back" if back else ""
        return Found.by_similarity(rows, counts, losses, note)


@compiled
def _backtrack(
    run: Floats,
    whole: bool,
    spans: Ints,
    losses: Floats,
    reach: float,
    past_reach: float,
    compared: Allowed,
    cases: Ints,
    tape: Ints,
    percepts: Floats,
    scales: Floats,
    weights: Floats,
) -> tuple[Ints, Ints, Floats, int]:
    """The cases left, their losses in the last round, and how many elements back that was.

    `whole` says that the run reaches back to the start of its episode.
    """
    size, stride = len(spans), len(scales) + 1
    elements = 2 * ((len(run) + 1) // stride) - 1 + whole
    passed = size > 0 and losses[0] <= reach
    reached = 0
    for back in range(1, elements):
        if not passed or _agree(spans, size, cases):
            break
        if not compared[back % 2]:
            continue
        reached, at = back, (back + 1) // 2 * stride
        spans, size = _split(spans, size, cases, tape, back)
        losses, lowest = np.empty(size), np.inf
        for span in range(size):
            element = tape[cases[spans[span, 0], 0] + back]
            if back % 2:
                loss = 1.0 - (element == (run[at - 1] if at <= len(run) else START))
            elif element == START:
                loss = 2.0  # worse than any percept
            else:
                loss = rounded(loss_between(percepts[element], run[at:], scales, weights))
            losses[span], lowest = loss, min(lowest, loss)
        limit = 0.0 if back % 2 else past_reach
        passed, kept = lowest <= limit, 0
        for span in range(size):
            if losses[span] <= max(limit, lowest):
                spans[kept, 0], spans[kept, 1] = spans[span, 0], spans[span, 1]
                losses[kept] = losses[span]
                kept += 1
        size = kept
    rows, counts = np.empty(size, np.int64), np.empty(size, np.int64)
    for span in range(size):
        rows[span], counts[span] = cases[spans[span, 0], 2], spans[span, 1] - spans[span, 0]
    return rows, counts, losses[:size].copy(), reached


@compiled
def _agree(spans: Ints, size: int, cases: Ints) -> bool:
    for span in range(1, size):  # noqa: SIM110 (numba has no generator expressions)
        if cases[spans[span, 0], 1] != cases[spans[0, 0], 1]:
            return False
    return True


@compiled
def _split(spans: Ints, size: int, cases: Ints, tape: Ints, back: int) -> tuple[Ints, int]:
    """Into spans whose cases also share the element that is `back` elements back."""
    most = 0
    for span in range(size):
        most += spans[span, 1] - spans[span, 0]
    parts, made = np.empty((most, 2), np.int64), 0
    for span in range(size):
        first, end = spans[span, 0], spans[span, 1]
        while first < end:
            element, low, high = tape[cases[first, 0] + back], first + 1, end
            while low < high:
                middle = (low + high) // 2
                if tape[cases[middle, 0] + back] == element:
                    low = middle + 1
                else:
                    high = middle
            parts[made, 0], parts[made, 1] = first, low
            first, made = low, made + 1
    return parts, made
