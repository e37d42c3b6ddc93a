"""The model of every case-based learner: retrieve cases for the run so far, and let them vote."""

from dataclasses import dataclass, field, replace

import numpy as np

from brain.action import Action
from brain.episode import Situation
from brain.explanation import Explanation
from brain.learners.cases.casebase import Casebase, width
from brain.learners.cases.retrieval import Found, Retrieval
from brain.learners.cases.similarity import UNOBSERVED, Floats, Ints, Similarity, comparable
from brain.learners.dataset import NO_ACTION
from brain.learners.parameters import Parameters
from brain.model import Data, Model, legal_probabilities, likeliest
from brain.policy import Decision
from brain.schema import Feature, Schema

_CASES_SHOWN = 5
_FEATURES_SHOWN = 6


@dataclass(frozen=True)
class Knowledge:
    """All that a case-based model stores. Its index is built anew whenever it is loaded."""

    casebase: Casebase
    similarity: Similarity
    extras: Data = field(default_factory=dict)
    """What a learner works out in training beyond these two."""

    def only(self, cases: Ints) -> "Knowledge":
        return replace(self, casebase=self.casebase.only(cases))

    def trimmed(self, n: int) -> "Knowledge":
        return replace(self, casebase=self.casebase.trimmed(n, self.similarity.weights))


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
        self._parameters, self._retrieval, self._method = parameters, retrieval, method
        self._lessons = knowledge.casebase.lessons
        self._remembered = width(n, len(schema.features)) - len(schema.features)
        self._everything = np.ones(len(schema.actions), np.bool_)
        used = {*np.flatnonzero(knowledge.similarity.weights).tolist(), *parameters.columns()}
        self._features = tuple(schema.feature_names[place] for place in sorted(used))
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

    def weigh(self, memory: Floats, seen: Situation) -> Decision:
        row = self.schema.encode(seen.percept)
        probabilities = self._shares(self._retrieve(memory, row, seen), seen)
        return Decision(self._parameters.action(likeliest(probabilities), row), probabilities)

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

    def _shares(self, found: Found, seen: Situation) -> dict[str, float]:
        names = self.schema.action_names
        votes = np.bincount(self._lessons[found.rows], found.votes, len(names)).tolist()
        return legal_probabilities(dict(zip(names, votes, strict=True)), seen)

    def reason(self, memory: Floats, seen: Situation) -> str:
        found = self.retrieve(memory, seen)
        shares = self._shares(found, seen)
        name = likeliest(shares)
        if not len(found.rows):
            return (
                f"{name}: no case has an action that is legal now, and this is the first that is."
            )
        nearest = np.lexsort([found.rows, -found.counts, -found.similarities])[:_CASES_SHOWN]
        cases = "; ".join(self._describe(found, at) for at in nearest)
        total = int(found.counts.sum())
        return (
            f"{name} has {shares[name]:.0%} of the vote of {total:,} case{'s' * (total > 1)}"
            f"{found.note}. Nearest: {cases}."
        )

    def _describe(self, found: Found, at: int) -> str:
        casebase, weights = self.knowledge.casebase, self.knowledge.similarity.weights
        row, others = found.rows[at], found.counts[at] - 1
        percept = casebase.percepts[casebase.seen[row]]
        weightiest = np.argsort(-weights, kind="stable")[:_FEATURES_SHOWN]
        facts = [_fact(self.schema.features[f], percept[f]) for f in weightiest if weights[f]]
        return (
            f"{self.schema.action_names[casebase.lessons[row]]} "
            f"at step {casebase.steps[row]} of episode {casebase.episodes[row] + 1}"
            f"{f' and {others:,} more like it' if others else ''} "
            f"({', '.join([f'similarity {found.similarities[at]:.3f}', *facts])})"
        )

    def explain(self) -> Explanation:
        casebase, names = self.knowledge.casebase, self.schema.action_names
        counts = np.bincount(casebase.lessons[casebase.cases], minlength=len(names))
        by_action = (f"{names[code]} {counts[code]:,}" for code in np.argsort(-counts, stable=True))
        return Explanation(
            (
                self._method,
                f"Cases: {len(casebase.cases):,} ({', '.join(by_action)}).",
                "Features:",
                *(f"  {line}" for line in self.knowledge.similarity.describe(self.schema)),
            )
        )

    def to_data(self) -> Data:
        return {
            "casebase": self.knowledge.casebase.to_data(),
            "similarity": self.knowledge.similarity.to_data(),
            "extras": self.knowledge.extras,
            "parameters": self._parameters.to_data(),
        }


def _fact(feature: Feature, value: float) -> str:
    if value == UNOBSERVED:
        return f"{feature.name} not observed"
    if feature.kind == "category" and 0 <= value < len(feature.values):
        return f"{feature.name}={feature.values[int(value)]}"
    return (
        f"{feature.name}={str(bool(value)).lower() if feature.kind == 'flag' else f'{value:.4g}'}"
    )
