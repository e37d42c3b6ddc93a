"""`tree`: the rules of `auto`, without its search for memory."""

from collections.abc import Sequence
from dataclasses import dataclass

from brain.core.episode import Episode
from brain.core.model import AnyModel, Data, Learner
from brain.core.schema import Schema
from brain.learners.auto.model import AutoModel


@dataclass(frozen=True)
class Memoryless(Learner):
    suits = "An expert that reacts to the present percept alone; the baseline for memory."

    def fit(self, episodes: Sequence[Episode], *, seed: int) -> AnyModel:
        # Serving needs none of these, nor the compiled code that they load.
        from brain.learners.auto.finishing import finish
        from brain.learners.auto.preparing import problem_of
        from brain.learners.auto.search.problem import visible
        from brain.learners.dataset import Dataset

        dataset = Dataset.of(episodes)
        table = visible(problem_of(dataset).table)
        return finish(dataset.schema, table, dataset.lessons, (), seed, rules_only=True)

    def load(self, schema: Schema, data: Data) -> AnyModel:
        return AutoModel.from_data(schema, data)
