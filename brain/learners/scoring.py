"""What the models that give each action a score have in common."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import exp, inf

import numpy as np

from brain.core.action import Action
from brain.core.episode import Situation
from brain.core.explanation import Explanation
from brain.core.model import Model, legal_probabilities, likeliest
from brain.core.policy import Decision
from brain.core.schema import Schema
from brain.core.stored import Data, Stored
from brain.learners.parameters import Parameters
from brain.ml.arrays import Floats
from brain.ml.dataset import NO_ACTION

Row = list[float]
"""A percept as `Schema.encode` gives it."""

LARGEST = 1e50
"""Values are clipped to this before any arithmetic, so that squares stay finite."""


class Contents(Stored, frozen=True, eq=False):
    """What a model saves. Each learner adds its own fields."""

    parameters: Parameters


class ScoringModel[Memory](Model[Memory]):
    """Plays the legal action of the highest score, with learned parameters."""

    def __init__(self, schema: Schema, contents: Contents, scored: Iterable[str] = ()) -> None:
        """`scored` names the features that the scores depend on."""
        self.schema, self._contents, self.parameters = schema, contents, contents.parameters
        self.parameters.check(schema)
        used = {*scored, *(schema.feature_names[at] for at in self.parameters.columns())}
        self._features = schema.required(
            at for at, f in enumerate(schema.features) if f.name in used
        )

    @property
    def features(self) -> tuple[str, ...]:
        return self._features

    def begin(self, seed: int) -> Memory:
        """A model without memory leaves this and `advance` as they are."""
        return None  # type: ignore[return-value]

    def advance(self, memory: Memory, seen: Situation, taken: Action | None) -> Memory:
        return memory

    @abstractmethod
    def scores(self, memory: Memory, row: Row) -> Sequence[float]:
        """The logarithm of each action's probability, give or take a constant."""

    @abstractmethod
    def grounds(self, memory: Memory, row: Row) -> str:
        """What the scores rest on, in a few words."""

    @abstractmethod
    def describe(self) -> Explanation:
        """How it chooses an action's name."""

    def weigh(self, memory: Memory, seen: Situation) -> Decision:
        row = self.schema.encode(seen.percept)
        scores = dict(zip(self.schema.action_names, self.scores(memory, row), strict=True))
        if seen.legal is not None:
            scores = {name: scores[name] for name in seen.legal if name in scores}
        top = max(scores.values(), default=-inf)
        odds = {name: exp(score - top) if top > -inf else 0.0 for name, score in scores.items()}
        probabilities = legal_probabilities(odds, seen)
        return Decision(self.parameters.action(likeliest(probabilities), row), probabilities)

    def reason(self, memory: Memory, seen: Situation) -> str:
        odds = shares(self.weigh(memory, seen).probabilities or {})
        return f"{odds}: {self.grounds(memory, self.schema.encode(seen.percept))}"

    def explain(self) -> Explanation:
        names = self.describe()
        return replace(names, lines=(*names.lines, *self.parameters.describe(self.schema)))

    def to_data(self) -> Data:
        return self._contents.to_data()

    def code(self, taken: Action | None) -> int:
        """An action's place in the schema, or `NO_ACTION` for none and for a new one."""
        return NO_ACTION if taken is None else self.schema.action_codes.get(taken.name, NO_ACTION)


def logarithm(probabilities: Floats) -> Floats:
    """Minus infinity for zero, without numpy's warning."""
    logs: Floats = np.log(
        probabilities, out=np.full(probabilities.shape, -inf), where=probabilities > 0
    )
    return logs


def shares(probabilities: Mapping[str, float], most: int = 3) -> str:
    """The likeliest few, as `dash 81%, turn 19%`."""
    first, *others = sorted(probabilities.items(), key=lambda pair: -pair[1])[:most]
    shown = [first, *(pair for pair in others if pair[1] >= 0.005)]
    return ", ".join(f"{name} {share:.0%}" for name, share in shown)
