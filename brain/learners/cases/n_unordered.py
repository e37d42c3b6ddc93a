"""The n-unordered similarity (Gunaratne 2018, 5.2.3, equation 5.5), with the vote of `knn`.

For each distinct element among the query's newest n, divide the smaller of its counts in the two
runs by the larger; the similarity is the mean of those ratios. Percepts compare as symbols.
"""

from dataclasses import dataclass

import numpy as np

from brain.learners.cases.learner import voters
from brain.learners.cases.model import Knowledge
from brain.learners.cases.retrieval import Allowed, Retrieval
from brain.learners.cases.similarity import Ints
from brain.learners.cases.symbols import OverSymbols, SymbolRuns
from brain.ml.arrays import Floats


@dataclass(frozen=True)
class NUnordered(OverSymbols):
    suits = "An expert that counts what it has lately seen and done, in any order."

    k: int = voters(1)  # as in the example of 5.2.3; counts tie so often that many still vote

    @property
    def method(self) -> str:
        return f"The cases with the most similar counts of the newest {self.n} elements vote."

    def retrieval(self, knowledge: Knowledge) -> Retrieval:
        return _ByCounts(self, knowledge)


class _ByCounts(SymbolRuns):
    def __init__(self, learner: NUnordered, knowledge: Knowledge) -> None:
        super().__init__(learner, knowledge)
        times = np.arange(learner.n + 1)
        self._ratios = np.minimum.outer(times, times) / np.maximum.outer(times, times).clip(1)

    def nearest(self, query: Ints, allowed: Allowed) -> tuple[Ints, Floats]:
        shares = self._ratios / len(set(query.tolist()))
        return self.most_similar(self.overlaps(query, shares), allowed)
