"""The default learner."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from brain.core.episode import Episode
from brain.core.model import AnyModel, Data, Learner
from brain.core.schema import Schema
from brain.learners.auto.model import AutoModel

_SAMPLED_EPISODES = 20
_SAMPLED_STEPS = 100


@dataclass(frozen=True)
class Auto(Learner):
    """Its imports wait until they are needed, since serving a small model needs no numba."""

    suits = "Any expert: it finds what the expert remembers, and needs no settings."

    def fit(self, episodes: Sequence[Episode], *, seed: int) -> AnyModel:
        if _describe_options(episodes):
            from brain.learners.options.fitting import fit_options

            return fit_options(episodes, seed=seed)
        from brain.learners.auto.fitting import fit_auto
        from brain.learners.threads import one_thread

        with one_thread():
            return fit_auto(episodes, seed)

    def load(self, schema: Schema, data: Data) -> AnyModel:
        if "option_kinds" in data:
            from brain.learners.options.model import OptionsModel

            return OptionsModel.from_data(schema, data)
        return AutoModel.from_data(schema, data)


def _describe_options(episodes: Sequence[Episode]) -> bool:
    """Judged from a sample, since a reader may make each step only on demand."""
    spread = episodes[:: len(episodes) // _SAMPLED_EPISODES + 1]
    steps = (step for episode in spread for step in islice(episode.steps, _SAMPLED_STEPS))
    return any(step.seen.options and any(step.seen.options.values()) for step in steps)
