"""What `n-unordered`, `jaccard` and `edit` share: runs as strings of symbols, equal or not.

Where features compare by equality and there are few distinct percepts, each is a symbol, as in the
thesis. But measurements are never exactly equal, so otherwise a percept counts as the nearest of a
few prototypes.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from brain.core.settings import setting
from brain.learners.cases.casebase import START, group_alike, ranks
from brain.learners.cases.learner import OverRuns
from brain.learners.cases.model import Knowledge
from brain.learners.cases.retrieval import (
    SLACK,
    Allowed,
    Found,
    admit,
    loss_between,
    rounded,
    within,
)
from brain.learners.cases.similarity import EQUALITY, Ints
from brain.ml.arrays import Floats
from brain.support.compiled import compiled

ABSENT = -1
"""The symbol before an episode's start, and that of all which no stored run holds."""


@dataclass(frozen=True)
class OverSymbols(OverRuns):
    symbols: int = setting(
        256, "The most percepts that it tells apart; others count as the nearest.", at_least=1
    )


class SymbolRuns(ABC):
    """The distinct runs of a casebase, and for each symbol those that hold it (an inverted index).

    Percepts are the symbols from 0 up, then comes the lack of an action, and then the actions.
    """

    def __init__(self, learner: OverSymbols, knowledge: Knowledge) -> None:
        casebase, similarity = knowledge.casebase, knowledge.similarity
        self.k = learner.k
        prototypes = _prototypes(knowledge, learner.symbols)
        self.size = len(prototypes) + 2 + int(casebase.taken.max())
        discrete = (similarity.scales[similarity.weights > 0] == EQUALITY).all()
        reach = SLACK if discrete and len(prototypes) == len(casebase.percepts) else np.inf
        self._spelling = (prototypes, similarity.scales, similarity.weights, reach)

        tape, places = casebase.tape(learner.n // 2)
        symbols = tape + len(prototypes) + 1
        symbols[0::2] = _nearest_each(casebase.percepts, *self._spelling)[tape[0::2].clip(0)]
        symbols[tape == START] = ABSENT
        firsts, self.counts = group_alike(casebase, ranks(symbols, learner.n)[places])
        self.rows = casebase.cases[firsts]
        self.lessons = casebase.lessons[self.rows]
        self.runs = sliding_window_view(symbols.astype(np.int32), learner.n)[places[firsts]]

        holders = np.arange(len(firsts))[:, None]
        pairs = (self.runs.astype(np.int64) * len(firsts) + holders)[self.runs != ABSENT]
        pairs, times = np.unique(pairs, return_counts=True)
        self._postings = (
            np.searchsorted(pairs, np.arange(self.size + 1) * len(firsts)),
            (pairs % len(firsts)).astype(np.uint32),
            times.astype(np.uint16),
        )
        self.distinct: Ints = np.bincount(pairs % len(firsts))
        """How many different symbols each run has."""

    @abstractmethod
    def nearest(self, query: Ints, allowed: Allowed) -> tuple[Ints, Floats]:
        """The k nearest of `runs` with all that tie, and their losses."""

    def retrieve(self, run: Floats, allowed: Allowed) -> Found:
        entries, losses = self.nearest(_spelled(run, self.size, *self._spelling), allowed)
        return Found.by_similarity(self.rows[entries], self.counts[entries], losses)

    def overlaps(self, query: Ints, worth: Floats) -> Floats:
        """For each run, the sum over shared symbols of `worth[times in query, times in run]`."""
        return _overlaps(query, worth, len(self.runs), *self._postings)

    def most_similar(self, similarities: Floats, allowed: Allowed) -> tuple[Ints, Floats]:
        return _most_similar(similarities, self.k, allowed, self.lessons, self.counts)


def _prototypes(knowledge: Knowledge, most: int) -> Floats:
    """Spread evenly over the steps, so that they are dense where percepts are."""
    casebase = knowledge.casebase
    if len(casebase.percepts) <= most:
        return casebase.percepts
    weightiest_last = np.argsort(knowledge.similarity.weights, stable=True)
    order = np.lexsort(casebase.percepts.T[weightiest_last])
    # By square roots, lest a very common percept take most of the places.
    ends = np.cumsum(np.sqrt(np.bincount(casebase.seen, minlength=len(order)))[order])
    chosen = np.searchsorted(ends, (np.arange(most) + 0.5) * ends[-1] / most)
    prototypes: Floats = casebase.percepts[order[np.unique(chosen)]]
    return prototypes


@compiled
def _nearest(
    percept: Floats, prototypes: Floats, scales: Floats, weights: Floats, reach: float
) -> int:
    nearest, lowest = ABSENT, reach
    for at in range(len(prototypes)):
        loss = loss_between(prototypes[at], percept, scales, weights)
        if loss < lowest:
            nearest, lowest = at, loss
    return nearest


@compiled
def _nearest_each(
    percepts: Floats, prototypes: Floats, scales: Floats, weights: Floats, reach: float
) -> Ints:
    symbols = np.empty(len(percepts), np.int64)
    for at in range(len(percepts)):
        symbols[at] = _nearest(percepts[at], prototypes, scales, weights, reach)
    return symbols


@compiled
def _spelled(
    run: Floats, size: int, prototypes: Floats, scales: Floats, weights: Floats, reach: float
) -> Ints:
    stride = len(scales) + 1
    symbols = np.empty(2 * ((len(run) + 1) // stride) - 1 + (len(run) + 1) % stride, np.int64)
    for back in range(len(symbols)):
        at = (back + 1) // 2 * stride
        if back % 2:
            action = len(prototypes) + 1 + int(run[at - 1])
            symbols[back] = action if action < size else ABSENT
        else:
            symbols[back] = _nearest(run[at:], prototypes, scales, weights, reach)
    return symbols


@compiled
def _overlaps(
    query: Ints, worth: Floats, runs: int, edges: Ints, holders: Ints, times: Ints
) -> Floats:
    overlaps = np.zeros(runs)
    for at, symbol in enumerate(query):
        earlier = asked = 0
        for other in range(len(query)):
            asked += query[other] == symbol
            earlier += other < at and query[other] == symbol
        if symbol != ABSENT and not earlier:
            first, end = edges[symbol], edges[symbol + 1]
            theirs, by_times = times[first:end], worth[asked]
            for posting, holder in enumerate(holders[first:end]):
                overlaps[holder] += by_times[theirs[posting]]
    return overlaps


@compiled
def _most_similar(
    similarities: Floats, k: int, allowed: Allowed, lessons: Ints, counts: Ints
) -> tuple[Ints, Floats]:
    best, limit = np.full(k, np.inf), np.inf
    found, losses, size = np.empty(len(counts), np.int64), np.empty(len(counts)), 0
    floor = -np.inf
    for entry in range(len(counts)):
        if similarities[entry] >= floor and allowed[lessons[entry]]:
            found[size], losses[size] = entry, rounded(1 - similarities[entry])
            limit = admit(best, losses[size], counts[entry])
            floor, size = 1 - limit - SLACK, size + 1
    return within(found, losses, size, limit)
