"""The majority baseline: always the expert's commonest legal action."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np

from brain.core.action import Action
from brain.core.episode import Episode, Situation
from brain.core.explanation import Explanation
from brain.core.model import Data, Learner
from brain.core.schema import Schema
from brain.learners.dataset import Dataset
from brain.learners.parameters import Parameters
from brain.learners.scoring import Row, ScoringModel, shares, stored


@dataclass(frozen=True)
class Majority(Learner):
    suits = "A baseline: always the commonest legal action."

    def fit(self, episodes: Sequence[Episode], *, seed: int) -> MajorityModel:
        dataset = Dataset.of(episodes)
        counts = np.bincount(dataset.lessons.codes[dataset.examples]).tolist()
        return MajorityModel(dataset.schema, Parameters.fit(dataset), counts)

    def load(self, schema: Schema, data: Data) -> MajorityModel:
        counts = stored(data, "counts", len(schema.actions), at_least=1).tolist()
        return MajorityModel(schema, Parameters.from_data(schema, data["parameters"]), counts)


class MajorityModel(ScoringModel[None]):
    def __init__(self, schema: Schema, parameters: Parameters, counts: list[float]) -> None:
        super().__init__(schema, parameters)
        self.counts = counts

    def begin(self, seed: int) -> None:
        return None

    def advance(self, memory: None, seen: Situation, taken: Action | None) -> None:
        return None

    def scores(self, memory: None, row: Row) -> Sequence[float]:
        return [log(count) for count in self.counts]

    def grounds(self, memory: None, row: Row) -> str:
        return "how often the expert did each, whatever it saw"

    def describe(self) -> Explanation:
        total = sum(self.counts)
        odds = {name: n / total for name, n in zip(self.schema.actions, self.counts, strict=True)}
        return Explanation((f"Always the commonest legal action: {shares(odds, most=10)}.",))

    def contents(self) -> Data:
        return {"counts": self.counts}
