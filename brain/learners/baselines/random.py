"""The random baseline: any legal action, each as likely as the next."""

from collections.abc import Sequence
from dataclasses import dataclass

from brain.core.action import Action
from brain.core.episode import Episode, Situation
from brain.core.explanation import Explanation
from brain.core.model import Learner
from brain.core.policy import Decision, chance
from brain.core.schema import Schema
from brain.core.stored import Data
from brain.learners.parameters import Parameters
from brain.learners.scoring import Contents, Row, ScoringModel
from brain.ml.dataset import Dataset

SeedAndStep = tuple[int, int]


@dataclass(frozen=True)
class Random(Learner):
    suits = "A baseline: any legal action, by chance."

    def fit(self, episodes: Sequence[Episode], *, seed: int) -> RandomModel:
        dataset = Dataset.of(episodes)
        return RandomModel(dataset.schema, Contents(Parameters.fit(dataset)))

    def load(self, schema: Schema, data: Data) -> RandomModel:
        return RandomModel(schema, Contents.of_data(data))


class RandomModel(ScoringModel[SeedAndStep]):
    def begin(self, seed: int) -> SeedAndStep:
        return seed, 0

    def advance(self, memory: SeedAndStep, seen: Situation, taken: Action | None) -> SeedAndStep:
        seed, step = memory
        return seed, step + 1

    def weigh(self, memory: SeedAndStep, seen: Situation) -> Decision:
        names = seen.legal or self.schema.action_names
        name = names[int(chance(*memory) * len(names))]
        action = self.parameters.action(name, self.schema.encode(seen.percept))
        return Decision(action, dict.fromkeys(names, 1 / len(names)))

    def scores(self, memory: SeedAndStep, row: Row) -> Sequence[float]:
        return [0.0] * len(self.schema.actions)

    def grounds(self, memory: SeedAndStep, row: Row) -> str:
        return "drawn by chance"

    def describe(self) -> Explanation:
        return Explanation((f"Draws evenly from {', '.join(self.schema.actions)}.",))
