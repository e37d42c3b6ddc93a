"""Reactive retrieval: the k cases with the most similar percept vote (Gunaratne 2018, 3.2.1).

As in the authors' jLOAF, a case's vote is its similarity squared, and a feature that is observed on
one side only counts 0. Our departures:

- Numbers get a scale and a weight fitted to the cases; `compare=absolute` is the thesis's way.
- Every case that ties with the k-th votes too, so the order of the traces does not matter.
- A feature that is observed on neither side counts 1, where jLOAF leaves it out of the mean.
"""

from dataclasses import dataclass

from brain.learners.cases.index import nearest_percepts
from brain.learners.cases.learner import KNearest
from brain.learners.cases.model import Knowledge
from brain.learners.cases.retrieval import Retrieval


@dataclass(frozen=True)
class Knn(KNearest):
    suits = "An expert without memory, whose similar percepts get the same action."

    @property
    def elements(self) -> int:
        return 1

    @property
    def method(self) -> str:
        return f"The {self.k} cases with the most similar percept vote."

    def retrieval(self, knowledge: Knowledge) -> Retrieval:
        return nearest_percepts(knowledge.casebase, knowledge.similarity, self.k)
