"""`auto`, and `tree`, which is its rules without the search for memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from brain.core.episode import Episode
from brain.core.model import Learner
from brain.core.schema import Schema
from brain.core.settings import setting
from brain.core.stored import Data
from brain.learners.auto.model import AutoModel
from brain.learners.auto.program import Program

type Chance = Literal["auto", "always", "never"]


@dataclass(frozen=True)
class Auto(Learner):
    suits = "Any expert: it finds what the expert remembers, and needs no settings."
    rules_only: ClassVar[bool] = False

    chance: Literal["auto", "always", "never"] = setting(
        "auto",
        "Whether the clone draws by the odds where its rules leave a choice: auto (if the traces "
        "show that the expert does), always or never.",
    )

    def fit(self, episodes: Sequence[Episode], *, seed: int) -> AutoModel:
        # Serving needs none of these, nor the compiled code that they load.
        from brain.learners.auto.pipeline import fit_program
        from brain.ml.dataset import Dataset
        from brain.ml.threads import one_thread

        dataset = Dataset.of(episodes, options=not self.rules_only)
        with one_thread():
            program = fit_program(dataset, seed % 2**31, self.rules_only, self.chance)
        return AutoModel(dataset.schema, program)

    def load(self, schema: Schema, data: Data) -> AutoModel:
        return AutoModel(schema, Program.of_data(data))


@dataclass(frozen=True)
class Memoryless(Auto):
    suits = "An expert that reacts to the present percept alone; the baseline for memory."
    rules_only = True
