"""`tree`: the rules of `auto`, without its search for memory."""

from collections.abc import Sequence
from dataclasses import dataclass

from brain.episode import Episode
from brain.learners.auto.model import AutoModel
from brain.model import AnyModel, Data, Learner
from brain.schema import Schema


@dataclass(frozen=True)
class Memoryless(Learner):
    suits = "An expert that reacts to the present percept alone; the baseline for memory."

    def fit(self, episodes: Sequence[Episode], *, seed: int) -> AnyModel:
        from brain.learners.auto.fitting import fit_memoryless  # serving needs no compiled code

        return fit_memoryless(episodes)

    def load(self, schema: Schema, data: Data) -> AnyModel:
        return AutoModel.from_data(schema, data)
