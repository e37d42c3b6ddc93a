"""The majority baseline: always the expert's commonest legal action."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np

from brain.core.episode import Episode
from brain.core.explanation import Explanation
from brain.core.model import Learner
from brain.core.schema import Schema
from brain.core.stored import Count, Data, require
from brain.learners.parameters import Parameters
from brain.learners.scoring import Contents, Row, ScoringModel, shares
from brain.ml.dataset import Dataset


@dataclass(frozen=True)
class Majority(Learner):
    suits = "A baseline: always the commonest legal action."

    def fit(self, episodes: Sequence[Episode], *, seed: int) -> MajorityModel:
        dataset = Dataset.of(episodes)
        counts = np.bincount(dataset.lessons.codes[dataset.examples]).tolist()
        return MajorityModel(dataset.schema, Counts(Parameters.fit(dataset), counts))

    def load(self, schema: Schema, data: Data) -> MajorityModel:
        return MajorityModel(schema, Counts.of_data(data))


class Counts(Contents, frozen=True):
    counts: list[Count]


class MajorityModel(ScoringModel[None]):
    def __init__(self, schema: Schema, contents: Counts) -> None:
        super().__init__(schema, contents)
        self.counts = contents.counts
        require(len(self.counts) == len(schema.actions), "the counts do not fit the actions")

    def scores(self, memory: None, row: Row) -> Sequence[float]:
        return [log(count) for count in self.counts]

    def grounds(self, memory: None, row: Row) -> str:
        return "how often the expert did each, whatever it saw"

    def describe(self) -> Explanation:
        total = sum(self.counts)
        odds = {name: n / total for name, n in zip(self.schema.actions, self.counts, strict=True)}
        return Explanation((f"Always the commonest legal action: {shares(odds, most=10)}.",))
