"""What `n-ordered` and `weighted` share: runs compared element by element, newest first."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from brain.core.settings import setting
from brain.learners.cases.index import Nearest, Runs
from brain.learners.cases.learner import OverRuns
from brain.learners.cases.model import Knowledge
from brain.learners.cases.retrieval import Allowed, Found, Retrieval
from brain.learners.cases.similarity import EQUALITY, Similarity
from brain.ml.arrays import Floats


@dataclass(frozen=True)
class Ordered(OverRuns):
    whole_percepts: bool = setting(False, "Two percepts are equal or not, with nothing between.")

    @abstractmethod
    def importance(self) -> Floats:
        """The weight of each element of a run, newest first."""

    def retrieval(self, knowledge: Knowledge) -> Retrieval:
        if not self.whole_percepts:
            return self._nearest(knowledge)
        percepts = knowledge.casebase.percepts
        numbered = knowledge.casebase.but(percepts=np.arange(len(percepts), dtype=float)[:, None])
        by_number = Similarity(np.array([EQUALITY]), np.ones(1))
        return _WholePercepts(knowledge, self._nearest(Knowledge(numbered, by_number)))

    def _nearest(self, knowledge: Knowledge) -> Nearest:
        runs = Runs(knowledge.casebase, knowledge.similarity, self.n)
        weights = runs.weights * self.importance()[runs.elements]
        return Nearest(knowledge.casebase, runs, weights, self.k)


class _WholePercepts:
    """Puts each percept's place in the casebase for all its features."""

    def __init__(self, knowledge: Knowledge, nearest: Nearest) -> None:
        self._nearest, self._used = nearest, knowledge.similarity.weights > 0
        percepts = knowledge.casebase.percepts[:, self._used].tolist()
        self._places = {tuple(percept): place for place, percept in enumerate(percepts)}

    def retrieve(self, run: Floats, allowed: Allowed) -> Found:
        features, numbered = len(self._used), []
        for at in range(0, len(run) - features + 1, features + 1):
            percept = tuple(run[at : at + features][self._used].tolist())
            numbered += [self._places.get(percept, -1), *run[at + features : at + features + 1]]
        return self._nearest.retrieve(np.array(numbered, dtype=np.float64), allowed)
