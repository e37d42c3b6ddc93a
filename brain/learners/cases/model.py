"""The model of every case-based learner: retrieve cases for the run so far, and let them vote."""

import numpy as np

from brain.core.action import Action
from brain.core.episode import Situation
from brain.core.explanation import Explanation
from brain.core.model import Model, legal_probabilities, likeliest
from brain.core.policy import Decision
from brain.core.schema import Schema
from brain.core.stored import Data, Stored
from brain.learners.cases.casebase import Casebase, width
from brain.learners.cases.describing import Describer
from brain.learners.cases.retrieval import Found, Retrieval
from brain.learners.cases.similarity import Ints, Similarity, comparable
from brain.learners.parameters import Parameters
from brain.learners.scoring import Contents
from brain.ml.arrays import Floats
from brain.ml.dataset import NO_ACTION
from brain.support.phrases import counted


class Knowledge(Stored, frozen=True, eq=False):
    """All that a case-based model stores. Its index is built anew whenever it is loaded."""

    casebase: Casebase
    similarity: Similarity
    extras: dict[str, Floats] = {}  # noqa: RUF012 (msgspec copies it)
    """What a learner works out in training beyond these two."""

    def only(self, cases: Ints) -> Knowledge:
        return self.but(casebase=self.casebase.only(cases))

    def trimmed(self, n: int) -> Knowledge:
        return self.but(casebase=self.casebase.trimmed(n, self.similarity.weights))


class SavedCases(Contents, frozen=True):
    knowledge: Knowledge


class CaseModel(Model[Floats]):
    """Its memory is the run up to the latest action, cut to the `n` elements that it compares."""

    def __init__(
        self,
        schema: Schema,
        knowledge: Knowledge,
        parameters: Parameters,
        retrieval: Retrieval,
        n: int,
        method: str,
    ) -> None:
        self.schema, self.knowledge = schema, knowledge
        self.parameters, self._retrieval, self._method = parameters, retrieval, method
        self._lessons = knowledge.casebase.lessons
        self._words = Describer(schema, knowledge.casebase, knowledge.similarity, n)
        self._remembered = width(n, len(schema.features)) - len(schema.features)
        self._everything = np.ones(len(schema.actions), np.bool_)
        used = {*np.flatnonzero(knowledge.similarity.weights).tolist(), *parameters.columns()}
        self._features = schema.required(used)
        # Compile, or load what was compiled, now: a game is waiting for the first decision.
        self.weigh(self.begin(0), Situation({}))

    @property
    def features(self) -> tuple[str, ...]:
        return self._features

    def begin(self, seed: int) -> Floats:
        return np.empty(0)

    def advance(self, memory: Floats, seen: Situation, taken: Action | None) -> Floats:
        if not self._remembered:
            return memory
        code = NO_ACTION if taken is None else self.schema.action_codes.get(taken.name, NO_ACTION)
        step = [code, *comparable(self.schema.encode(seen.percept))]
        return np.concatenate([step, memory])[: self._remembered]

    def choose(self, memory: Floats, seen: Situation) -> Decision:
        if seen.legal is not None:
            return self.weigh(memory, seen)
        row = self.schema.encode(seen.percept)
        winner = self._votes(self._retrieve(memory, row, seen)).argmax()
        return Decision(self.parameters.action(self.schema.action_names[winner], row))

    def weigh(self, memory: Floats, seen: Situation) -> Decision:
        row = self.schema.encode(seen.percept)
        probabilities = self._shares(self._retrieve(memory, row, seen), seen)
        return Decision(self.parameters.action(likeliest(probabilities), row), probabilities)

    def retrieve(self, memory: Floats, seen: Situation) -> Found:
        """The cases that vote here."""
        return self._retrieve(memory, self.schema.encode(seen.percept), seen)

    def _retrieve(self, memory: Floats, row: list[float], seen: Situation) -> Found:
        percept = np.array(comparable(row))
        run = np.concatenate([percept, memory]) if len(memory) else percept
        if seen.legal is None:
            return self._retrieval.retrieve(run, self._everything)
        codes, allowed = self.schema.action_codes, ~self._everything
        allowed[[codes[name] for name in seen.legal if name in codes]] = True
        return self._retrieval.retrieve(run, allowed)

    def _votes(self, found: Found) -> Floats:
        votes = np.bincount(self._lessons[found.rows], found.votes, len(self._everything))
        return np.asarray(votes, np.float64)

    def _shares(self, found: Found, seen: Situation) -> dict[str, float]:
        votes = zip(self.schema.action_names, self._votes(found).tolist(), strict=True)
        return legal_probabilities(dict(votes), seen)

    def reason(self, memory: Floats, seen: Situation) -> str:
        found = self.retrieve(memory, seen)
        shares = self._shares(found, seen)
        name, voters = likeliest(shares), int(found.counts.sum())
        if not voters:
            return f"{name}: no case has an action that is legal now, and it is the first that is."
        return (
            f"{name} has {shares[name]:.0%} of the vote of {counted(voters, 'case')}{found.note}. "
            f"Nearest: {self._words.nearest(found)}."
        )

    def explain(self) -> Explanation:
        cases = self._words.actions() + self._words.features()
        return Explanation((self._method, *cases, *self.parameters.describe(self.schema)))

    def to_data(self) -> Data:
        return SavedCases(self.parameters, self.knowledge).to_data()
