"""The edit similarity of runs (as Gunaratne 2018 describes it in 3.3), with the vote of `knn`.

The distance is the fewest elements to insert, delete or replace to make one run the other. We take
the newest n elements, compare percepts as symbols, and call 1 - distance / n the similarity.
"""

from dataclasses import dataclass

import numpy as np

from brain.learners.cases.learner import run_length
from brain.learners.cases.model import Knowledge
from brain.learners.cases.retrieval import Allowed, Retrieval, admit, within
from brain.learners.cases.similarity import Ints
from brain.learners.cases.symbols import ABSENT, OverSymbols, SymbolRuns
from brain.ml.arrays import Floats
from brain.support.compiled import compiled


@dataclass(frozen=True)
class Edit(OverSymbols):
    suits = "An expert whose routine recurs with a step added or left out here and there."

    n: int = run_length(11, at_most=63)  # a run must fit in the bits of one integer

    @property
    def method(self) -> str:
        return f"The {self.k} cases whose newest {self.n} elements are fewest edits away vote."

    def retrieval(self, knowledge: Knowledge) -> Retrieval:
        return _ByEdits(self, knowledge)


class _ByEdits(SymbolRuns):
    def __init__(self, learner: Edit, knowledge: Knowledge) -> None:
        super().__init__(learner, knowledge)
        times = np.arange(learner.n + 1.0)
        self._in_common = np.minimum.outer(times, times)

    def nearest(self, query: Ints, allowed: Allowed) -> tuple[Ints, Floats]:
        shared = self.overlaps(query, self._in_common)
        return _fewest_edits(
            query, shared, self.k, allowed, self.runs, self.lessons, self.counts, self.size
        )


@compiled
def _fewest_edits(
    query: Ints,
    shared: Floats,
    k: int,
    allowed: Allowed,
    runs: Ints,
    lessons: Ints,
    counts: Ints,
    symbols: int,
) -> tuple[Ints, Floats]:
    """Each query element that a run lacks costs an edit, so most runs need no closer look."""
    places = np.zeros(symbols, np.int64)
    for at, symbol in enumerate(query):
        if symbol != ABSENT:
            places[symbol] |= 1 << at
    best, limit = np.full(k, np.inf), np.inf
    found, edits, size = np.empty(len(runs), np.int64), np.empty(len(runs)), 0
    lacking, likely = 0, np.empty(len(runs) + 1, np.int64)
    while lacking <= min(limit, len(query)):
        count, level = np.uint64(0), float(len(query) - lacking)
        for entry in range(len(runs)):  # without a branch, which would be hard to predict
            likely[count] = entry
            count += np.uint64(shared[entry] == level)
        for entry in likely[:count]:
            if allowed[lessons[entry]]:
                distance = _distance(places, len(query), runs, entry)
                if distance <= limit:
                    found[size], edits[size], size = entry, distance, size + 1
                    limit = admit(best, distance, counts[entry])
        lacking += 1
    nearest, losses = within(found, edits, size, limit)
    for at in range(len(losses)):
        losses[at] /= runs.shape[1]
    return nearest, losses


@compiled
def _distance(places: Ints, length: int, runs: Ints, entry: int) -> int:
    """Levenshtein's table, a column at a time as bits (Myers 1999).

    `places` marks where each symbol is in the query. `up` and `down` mark where a cell is one more
    or less than the cell above it; `more` and `less`, than the cell to its left.
    """
    up, down, distance = -1, 0, length
    for back in range(runs.shape[1]):
        symbol = runs[entry, back]
        if symbol == ABSENT:
            break
        match = places[symbol] | down
        level = (((match & up) + up) ^ up) | match
        more, less = down | ~(level | up), up & level
        distance += ((more >> (length - 1)) & 1) - ((less >> (length - 1)) & 1)
        more, less = (more << 1) | 1, less << 1
        up, down = less | ~(level | more), more & level
    return distance
