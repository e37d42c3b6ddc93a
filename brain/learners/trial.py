"""A learner on trial: the small expert and the models that the checks in `checks.py` share."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from brain import training
from brain.core.action import Action
from brain.core.episode import Episode, Situation, Step
from brain.core.model import AnyModel
from brain.core.percept import Value
from brain.core.policy import Decision, replay

ACTIONS = ("dash", "left", "right", "wait")


def demonstration(seed: int, steps: int = 30) -> Episode:
    """An expert with memory and a parameter, who sees every kind of feature."""
    chance, turns, played = random.Random(seed), 0, []
    for _ in range(steps):
        gap = round(chance.uniform(0, 10), 2)
        percept: dict[str, Value] = {
            "gap": gap,
            "light": chance.choice(["red", "green", "green", "amber"]),
            "windy": chance.random() < 0.5,
            "goal": chance.choice([None, chance.randint(-40, 40)]),
        }
        if percept["light"] == "red":
            action = Action("wait")
        elif gap < 5:
            action, turns = Action("right" if turns % 2 else "left"), turns + 1
        else:
            action = Action("dash", {"power": 10 * gap})
        played.append(Step(Situation(percept), action))
    return Episode(played)


def retold(episode: Episode, change: Callable[[Situation], Situation]) -> Episode:
    """The same steps, in changed situations."""
    return Episode([replace(step, seen=change(step.seen)) for step in episode.steps])


def answers(model: AnyModel, episode: Episode) -> Iterator[tuple[Decision, Decision]]:
    """What `choose` and `weigh` say at each step, after the episode's own actions."""
    for step, memory in replay(model, episode, seed=7):
        yield model.choose(memory, step.seen), model.weigh(memory, step.seen)


@dataclass(frozen=True)
class Trial:
    """A registered learner and its settings. Checks of one trial share its first model."""

    learner: str
    settings: Mapping[str, object] = field(default_factory=dict)

    @property
    def episodes(self) -> list[Episode]:
        """To train on. They are made anew each time, since a faulty learner may change them."""
        return [demonstration(seed) for seed in range(3)]

    @property
    def unseen(self) -> Episode:
        return demonstration(seed=100, steps=12)

    def fit(self, episodes: Sequence[Episode]) -> AnyModel:
        return training.fit(episodes, self.learner, self.settings, seed=1)

    @cached_property
    def model(self) -> AnyModel:
        return self.fit(self.episodes)

    def agrees_with(self, other: AnyModel) -> bool:
        """Whether another model decides just as this trial's does."""
        return list(answers(other, self.unseen)) == list(answers(self.model, self.unseen))
