"""The Jaccard similarity of runs (as Gunaratne 2018 describes it in 3.3), with the vote of `knn`.

Each run becomes the set of its elements; the similarity is the size of the sets' intersection over
that of their union. We take the newest n elements, and compare percepts as symbols.
"""

from dataclasses import dataclass

import numpy as np

from brain.learners.cases.model import Knowledge
from brain.learners.cases.retrieval import Allowed, Retrieval
from brain.learners.cases.similarity import Ints
from brain.learners.cases.symbols import OverSymbols, SymbolRuns
from brain.ml.arrays import Floats
from brain.support.compiled import compiled


@dataclass(frozen=True)
class Jaccard(OverSymbols):
    suits = "An expert led by what it has lately seen and done, not by when or how often."

    @property
    def method(self) -> str:
        return (
            f"The {self.k} cases that share most of the set of the newest {self.n} elements vote."
        )

    def retrieval(self, knowledge: Knowledge) -> Retrieval:
        return _BySets(self, knowledge)


class _BySets(SymbolRuns):
    def __init__(self, learner: Jaccard, knowledge: Knowledge) -> None:
        super().__init__(learner, knowledge)
        self._once = np.ones((learner.n + 1, learner.n + 1))

    def nearest(self, query: Ints, allowed: Allowed) -> tuple[Ints, Floats]:
        shared = self.overlaps(query, self._once)
        _divide_by_unions(shared, len(set(query.tolist())), self.distinct)
        return self.most_similar(shared, allowed)


@compiled
def _divide_by_unions(shared: Floats, in_query: int, in_runs: Ints) -> None:
    for entry in range(len(shared)):
        shared[entry] /= in_query + in_runs[entry] - shared[entry]
