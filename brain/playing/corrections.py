"""Corrections: the clone drives, and an expert says what it would have done.

This is DAgger (Ross, Gordon and Bagnell, 2011), with the clone in sole control.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from brain.core.action import Action
from brain.core.episode import Episode, Meta
from brain.core.model import AnyModel
from brain.core.policy import Decision, chance
from brain.playing.keyboard import Keyboard, play_until_quit
from brain.runtime.agent import Agent, LiveEpisode, Turn
from brain.runtime.client import Client, Options, Outcome
from brain.runtime.listening import ListenedAgent
from brain.runtime.local import LocalAgent
from brain.traces.writer import TraceWriter


class CorrectedAgent(Agent):
    """`agent` plays, and each turn that it gets carries the expert's choice in `expert`.

    Wrap it around whatever records. Closing it closes neither of the two.
    """

    def __init__(self, agent: Agent, expert: Agent) -> None:
        self._agent = agent
        self._expert = expert
        self.profile = agent.profile
        self.by = agent.by

    def episode(
        self, *, seed: int = 0, meta: Meta | None = None, group: str | None = None
    ) -> LiveEpisode:
        return _CorrectedEpisode(
            self._agent.episode(seed=seed, meta=meta, group=group),
            self._expert.episode(seed=seed, meta=meta, group=group),
        )


class _CorrectedEpisode(LiveEpisode):
    def __init__(self, driver: LiveEpisode, expert: LiveEpisode) -> None:
        self._driver = driver
        self._expert = expert

    def decide(self, turn: Turn) -> Decision:
        advice = self._expert.decide(turn).action
        # Nothing has happened yet, and nothing will if the driver's answer comes too late.
        self._expert.took(None)
        decision = self._driver.decide(replace(turn, expert=advice))
        self._expert.took(decision.action)
        return decision

    def watch(self, turn: Turn, action: Action) -> None:
        self._driver.watch(turn, action)
        self._expert.watch(turn, action)

    def took(self, action: Action | None) -> None:
        self._driver.took(action)
        self._expert.took(action)

    def end(self) -> None:
        with self._expert:
            self._driver.end()


@dataclass(frozen=True)
class Round:
    number: int
    """Round 0 is the first training, before any correction."""
    outcome: Outcome | None
    """How play went: the expert's in round 0 (None if traces were given), then the clone's."""
    labels: int
    """The expert's actions so far, in all rounds."""
    corrected: int
    """The steps of this round at which the expert would have acted otherwise."""
    model: AnyModel
    """Trained on all the labels so far."""


def correct(
    client: Client,
    expert: Agent,
    folder: str | os.PathLike[str],
    *,
    episodes: Iterable[Episode] = (),
    rounds: int = 5,
    options: Options | None = None,
    learner: str = "auto",
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
) -> Iterator[Round]:
    """Train on `episodes`, or else on the expert's own play; then play, label and train again.

    Each round meets new worlds, and is recorded as a trace in `folder`.
    """
    from brain.traces.reading import read
    from brain.training import count_lessons, train

    known = list(episodes)
    model = None
    for number in range(rounds + 1):
        outcome, new = None, []
        if model is not None or not known:
            # By the episodes so far, so that carrying on from old rounds meets new worlds too.
            round_seed = int(chance(seed, len(known)) * 2**31)
            outcome, trace = _play_round(client, model, expert, folder, options or {}, round_seed)
            new = read(trace) if trace.exists() else []
        known += new
        model = train(known, learner, settings, seed=seed)
        steps = (step for episode in new for step in episode.steps)
        corrected = sum(1 for step in steps if step.expert and not step.expert.matches(step.action))
        yield Round(number, outcome, count_lessons(known).total(), corrected, model)
        if isinstance(expert, Keyboard) and expert.has_quit:
            return


def _play_round(
    client: Client,
    model: AnyModel | None,
    expert: Agent,
    folder: str | os.PathLike[str],
    options: Options,
    seed: int,
) -> tuple[Outcome, Path]:
    with closing(TraceWriter(folder)) as writer:
        agent: Agent = ListenedAgent(expert if model is None else LocalAgent(model), writer)
        if model is not None:
            agent = CorrectedAgent(agent, expert)
        return play_until_quit(client, agent, options, seed), writer.path
