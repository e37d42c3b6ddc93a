"""A clone beside its expert in live play, where errors compound."""

from dataclasses import asdict, dataclass, replace

from brain.core.action import Action
from brain.core.episode import Meta
from brain.core.policy import Decision
from brain.playing.corrections import CorrectedAgent
from brain.runtime.agent import Agent, LiveEpisode, Turn
from brain.runtime.client import Client, Options, Outcome
from brain.runtime.listening import ListenedAgent, Listener


def compare(
    client: Client,
    clone: Agent,
    expert: Agent,
    options: Options | None = None,
    *,
    seed: int = 0,
    listener: Listener | None = None,
) -> Outcome:
    """The clone's outcome, with a `comparison`: where it first left the expert, and who did better.

    The expert first follows the clone's play, and then plays the same seed itself. Up to their
    first difference, the two runs of a seeded game are the same. A `listener` is told the clone's
    steps, each with the expert's choice.
    """
    judged = _JudgedAgent(clone)
    driver = judged if listener is None else ListenedAgent(judged, listener)
    outcome = client.play(CorrectedAgent(driver, expert), options or {}, seed=seed)

    # A client sets the game up from the model's meta, and the expert must meet the same game.
    own_profile = expert.profile
    expert.profile = replace(own_profile, meta={**own_profile.meta, **clone.profile.meta})
    try:
        experts_outcome = client.play(expert, options or {}, seed=seed)
    finally:
        expert.profile = own_profile

    played = [episode for episode in judged.episodes if episode.decisions]
    decisions = sum(episode.decisions for episode in played)
    divergences = [asdict(episode.first) for episode in played if episode.first]
    return {
        **outcome,
        "comparison": {
            "episodes": len(played),
            "identical": len(played) - len(divergences),
            "agreement": sum(e.agreed for e in played) / decisions if decisions else None,
            "divergences": divergences,
            "expert": experts_outcome,
        },
    }


@dataclass(frozen=True)
class _Divergence:
    episode: int
    seed: int
    step: int
    clone: str
    expert: str


class _JudgedAgent(Agent):
    """Checks each decision against the turn's `expert`, which it keeps out of any recording."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self.profile = agent.profile
        self.by = agent.by
        self.episodes: list[_JudgedEpisode] = []

    def episode(
        self, *, seed: int = 0, meta: Meta | None = None, group: str | None = None
    ) -> LiveEpisode:
        inner = self._agent.episode(seed=seed, meta=meta, group=group)
        episode = _JudgedEpisode(inner, len(self.episodes), seed)
        self.episodes.append(episode)
        return episode


@dataclass
class _JudgedEpisode(LiveEpisode):
    inner: LiveEpisode
    number: int
    seed: int
    steps: int = 0
    decisions: int = 0
    agreed: int = 0
    first: _Divergence | None = None

    def decide(self, turn: Turn) -> Decision:
        assert turn.expert is not None
        decision = self.inner.decide(replace(turn, expert=None))
        if turn.expert.matches(decision.action):
            self.agreed += 1
        elif self.first is None:
            actions = str(decision.action), str(turn.expert)
            self.first = _Divergence(self.number, self.seed, self.steps, *actions)
        self.decisions += 1
        self.steps += 1
        return decision

    def watch(self, turn: Turn, action: Action) -> None:
        self.inner.watch(turn, action)
        self.steps += 1

    def took(self, action: Action | None) -> None:
        self.inner.took(action)

    def end(self) -> None:
        self.inner.end()
