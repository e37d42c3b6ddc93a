"""An agent whose steps are also told to a listener: a trace writer, a live view."""

from typing import Protocol

from brain.core.action import Action
from brain.core.episode import Actor, Meta
from brain.core.policy import Decision
from brain.runtime.agent import Agent, LiveEpisode, Turn
from brain.runtime.local import EpisodeListener, LocalAgent, LocalEpisode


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


class _ListenedEpisode(LocalEpisode):
    """Follows another episode's steps, without a policy of its own."""

    def __init__(self, played: LiveEpisode, listener: EpisodeListener, by: Actor) -> None:
        super().__init__(LocalAgent(by=by), listener=listener)
        self._played = played

    def decide(self, turn: Turn, explain: bool = False) -> Decision:
        self._latest_counts = False
        decision = self._played.decide(turn)
        self.follow(turn, decision.action, self._by)
        return decision

    def watch(self, turn: Turn, action: Action) -> None:
        self._latest_counts = False
        self._played.watch(turn, action)
        super().watch(turn, action)

    def took(self, action: Action | None) -> None:
        self._played.took(action)
        super().took(action)

    def end(self) -> None:
        try:
            self._played.end()
        finally:
            super().end()
