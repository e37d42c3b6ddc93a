"""What the case-based learners share: their settings, and the way from episodes to a model."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from brain.core.episode import Episode
from brain.core.model import Learner
from brain.core.schema import Schema
from brain.core.settings import setting
from brain.core.stored import Data
from brain.learners.cases.casebase import Casebase
from brain.learners.cases.model import CaseModel, Knowledge, SavedCases
from brain.learners.cases.retrieval import Retrieval
from brain.learners.cases.similarity import EQUALITY, Similarity, named, ways_to_compare
from brain.learners.cases.thinning import balanced, condensed
from brain.learners.cases.tuning import tuned
from brain.learners.parameters import Parameters
from brain.ml.dataset import Dataset


@dataclass(frozen=True)
class CaseBased(Learner):
    compare: Literal["fitted", "scaled", "absolute", "equality"] = setting(
        "fitted",
        "How numbers compare: fitted (scales and weights learned from the cases), scaled (to each "
        "feature's spread), absolute (1 / (1 + difference)) or equality.",
    )
    similarities: dict[str, str] = setting(
        {},
        "The same for single features, or the difference that halves similarity: x:equality,y:2.",
    )
    weights: dict[str, float] = setting({}, "Fixed feature weights, 1 for usual: ball.*:3,time:0.")
    balance: bool = setting(False, "Thin out the cases of common actions.")
    condense: bool = setting(False, "Keep only the cases that the others would get wrong.")
    learn_weights: bool = setting(False, "Learn the weights of flags and categories too.")

    @property
    @abstractmethod
    def elements(self) -> int:
        """How many elements of a run it compares, percepts and actions alike."""

    @property
    @abstractmethod
    def method(self) -> str:
        """How it decides, in a sentence for `explain`."""

    @abstractmethod
    def retrieval(self, knowledge: Knowledge) -> Retrieval: ...

    def fit(self, episodes: Sequence[Episode], *, seed: int) -> CaseModel:
        dataset, chance = Dataset.of(episodes), np.random.default_rng(seed % 2**64)
        casebase = Casebase.of(dataset)
        ways = ways_to_compare(dataset.schema, self.compare, self.similarities)
        similarity = Similarity.of(dataset.schema, casebase.percepts, ways, self.weights)
        if self.balance:
            casebase = balanced(casebase, chance)
        fitted = np.array([way == "fitted" for way in ways], bool) & (similarity.scales > EQUALITY)
        weighed = (fitted | self.tunes_every_weight) & ~named(dataset.schema, self.weights)
        similarity = tuned(
            casebase, similarity, self.elements, chance, scales_of=fitted, weights_of=weighed
        )
        knowledge = self.study(Knowledge(casebase, similarity), chance).trimmed(self.elements)
        return self._model(dataset.schema, knowledge, Parameters.fit(dataset))

    @property
    def tunes_every_weight(self) -> bool:
        return self.learn_weights

    def study(self, knowledge: Knowledge, chance: np.random.Generator) -> Knowledge:
        """Choose the cases to keep."""
        if self.condense:
            return condensed(knowledge, self.retrieval, self.elements, chance)
        return knowledge

    def load(self, schema: Schema, data: Data) -> CaseModel:
        saved = SavedCases.of_data(data)
        for part in (saved.parameters, saved.knowledge.casebase, saved.knowledge.similarity):
            part.check(schema)
        return self._model(schema, saved.knowledge, saved.parameters)

    def _model(self, schema: Schema, knowledge: Knowledge, parameters: Parameters) -> CaseModel:
        retrieval = self.retrieval(knowledge)
        return CaseModel(schema, knowledge, parameters, retrieval, self.elements, self.method)


def voters(default: int) -> int:
    about = "How many of the nearest cases vote, with all that tie."
    return setting(default, about, at_least=1, at_most=10_000)


@dataclass(frozen=True)
class KNearest(CaseBased):
    k: int = voters(5)


def run_length(default: int, at_most: int = 1001) -> int:
    about = "How many of the newest elements it compares, percepts and actions alike."
    return setting(default, about, at_least=1, at_most=at_most)


@dataclass(frozen=True)
class OverRuns(KNearest):
    n: int = run_length(11)

    @property
    def elements(self) -> int:
        return self.n
