"""The live episode that holds a policy's memory, behind local, served and recorded play."""

from dataclasses import replace
from typing import Any, Protocol

from msgspec import UNSET, UnsetType

from brain.core.action import Action
from brain.core.episode import Actor, Meta, Situation, Step
from brain.core.errors import PolicyError
from brain.core.model import Model
from brain.core.policy import AnyPolicy, Decision, decide
from brain.runtime.agent import Agent, LiveEpisode, Profile, Turn
from brain.runtime.intake import Intake

type Correction = Action | UnsetType | None
"""What really happened at a step: an action, None for nothing, or `UNSET` for what was chosen."""


class EpisodeListener(Protocol):
    def step(self, step: Step) -> None: ...

    def took(self, action: Action | None) -> None:
        """What really happened at the latest step. It is told again before the next, or the end."""

    def end(self) -> None: ...


class LocalAgent(Agent):
    """A policy in this process. Without one, its episodes can only `watch`."""

    def __init__(
        self,
        policy: AnyPolicy | None = None,
        *,
        by: Actor = "model",
        profile: Profile | None = None,
    ) -> None:
        self.policy = policy
        self.profile = profile or Profile.of(policy)
        self.by = by
        schema = policy.schema if isinstance(policy, Model) else None
        self.intake = Intake(self.profile.features, schema)

    def episode(
        self, *, seed: int = 0, meta: Meta | None = None, group: str | None = None
    ) -> LiveEpisode:
        return LocalEpisode(self, seed)


class LocalEpisode(LiveEpisode):
    """A step changes the episode last, after all that can fail, so a refusal changes nothing."""

    def __init__(
        self, agent: LocalAgent, seed: int = 0, listener: EpisodeListener | None = None
    ) -> None:
        self.listener = listener
        self.steps = 0
        self.correction: Correction = UNSET
        """Of the latest step. A server sets it afresh from each request."""
        self._policy, self._admit, self._by = agent.policy, agent.intake.admit, agent.by
        self._memory = None if agent.policy is None else agent.policy.begin(seed)
        self._latest: tuple[Any, Situation, Action | None] | None = None  # with the memory before
        self._latest_counts = False  # whether the game's latest step is that one, or was refused

    def decide(self, turn: Turn, explain: bool = False) -> Decision:
        self._latest_counts = False
        policy = self._policy
        if policy is None:
            raise PolicyError("there is no model or expert to ask: this agent only records.")
        seen, unseen = self._admit(_copied(turn.seen) if self.listener else turn.seen)
        memory = self._memory if self.correction is UNSET else self._corrected_memory()
        decision = decide(policy, memory, seen)
        if turn.actions is not None:
            turn.require_known(decision.action)
        if explain and isinstance(policy, Model):
            probabilities = policy.weigh(memory, seen).probabilities
            decision = Decision(decision.action, probabilities, policy.reason(memory, seen))
        self._take(turn, seen, memory, decision.action, self._by)
        return replace(decision, unseen=unseen) if unseen else decision

    def watch(self, turn: Turn, action: Action) -> None:
        self.follow(turn, action, "expert")

    def follow(self, turn: Turn, action: Action | None, by: Actor) -> None:
        """Move past a step that was decided elsewhere."""
        self._latest_counts = False
        seen, _ = self._admit(_copied(turn.seen) if self.listener else turn.seen)
        self._take(turn, seen, self._corrected_memory(), action, by)

    def took(self, action: Action | None) -> None:
        if self._latest_counts:
            self.correction = action
            self._tell_correction()

    def end(self) -> None:
        if self.listener:
            self._tell_correction()
            self.listener.end()
        self.correction = UNSET

    def _tell_correction(self) -> None:
        if self.listener and self._latest and self.correction is not UNSET:
            self.listener.took(self.correction)

    def _corrected_memory(self) -> Any:
        if self._policy is None or self._latest is None or self.correction is UNSET:
            return self._memory
        before, seen, chosen = self._latest
        if self.correction == chosen:
            return self._memory
        return self._policy.advance(before, seen, self.correction)

    def _take(
        self, turn: Turn, seen: Situation, memory: Any, action: Action | None, by: Actor
    ) -> None:
        after = None if self._policy is None else self._policy.advance(memory, seen, action)
        if self.listener:
            self._tell_correction()
            self.listener.step(
                Step(turn.seen, action, by, turn.expert, None, turn.tags, turn.scene)
            )
        self._memory, self._latest = after, (memory, seen, action)
        self.correction, self._latest_counts = UNSET, True
        self.steps += 1


def _copied(seen: Situation) -> Situation:
    """For a policy, which may scribble on its percept. The trace must not show that."""
    return Situation({**seen.percept}, seen.legal, seen.options)
