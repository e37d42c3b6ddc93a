"""An agent whose steps are also told to a listener: a trace writer, a live view."""

from typing import Protocol

from brain.core.action import Action
from brain.core.episode import Actor, Meta, Step
from brain.core.policy import Decision
from brain.runtime.agent import Agent, LiveEpisode, Turn


class EpisodeListener(Protocol):
    def step(self, step: Step) -> None: ...

    def took(self, action: Action | None) -> None:
        """What really happened at the latest step."""

    def end(self) -> None: ...


class Listener(Protocol):
    def episode(self, *, meta: Meta | None = None, group: str | None = None) -> EpisodeListener: ...

    def close(self) -> None: ...


class ListenedAgent(Agent):
    def __init__(self, agent: Agent, listener: Listener) -> None:
        self._agent = agent
        self._listener = listener
        self.profile = agent.profile
        self.by = agent.by

    def episode(
        self, *, seed: int = 0, meta: Meta | None = None, group: str | None = None
    ) -> LiveEpisode:
        episode = self._agent.episode(seed=seed, meta=meta, group=group)
        return _ListenedEpisode(episode, self._listener.episode(meta=meta, group=group), self.by)

    def close(self) -> None:
        try:
            self._agent.close()
        finally:
            self._listener.close()


class _ListenedEpisode(LiveEpisode):
    def __init__(self, episode: LiveEpisode, listener: EpisodeListener, by: Actor) -> None:
        self._episode = episode
        self._listener = listener
        self._by = by
        self._told = False  # of the latest step

    def decide(self, turn: Turn) -> Decision:
        self._told = False
        decision = self._episode.decide(turn)
        self._tell(turn, decision.action, self._by)
        return decision

    def watch(self, turn: Turn, action: Action) -> None:
        self._told = False
        self._episode.watch(turn, action)
        self._tell(turn, action, "expert")

    def took(self, action: Action | None) -> None:
        self._episode.took(action)
        if self._told:
            self._listener.took(action)

    def end(self) -> None:
        try:
            self._episode.end()
        finally:
            self._listener.end()

    def _tell(self, turn: Turn, action: Action, by: Actor) -> None:
        self._listener.step(Step(turn.seen, action, by, turn.expert, None, turn.tags, turn.scene))
        self._told = True
