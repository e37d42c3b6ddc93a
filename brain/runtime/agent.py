"""Agents: what a game's client talks to, whether the policy is in this process or on a server."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Self

from brain.core.action import Action
from brain.core.episode import Actor, Meta, Situation
from brain.core.errors import PolicyError
from brain.core.model import Model
from brain.core.percept import Percept
from brain.core.policy import AnyPolicy, Decision, decide
from brain.core.schema import with_features


@dataclass(frozen=True)
class Profile:
    """What `hello` tells of a policy. Only a trained model has anything to tell."""

    features: tuple[str, ...] = ()
    actions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    learner: str = ""
    meta: Meta = field(default_factory=dict)

    @classmethod
    def of(cls, policy: AnyPolicy | None) -> Profile:
        if isinstance(policy, str | PathLike):
            raise PolicyError(f"give a model and not its name, as in brain.load({str(policy)!r}).")
        if not isinstance(policy, Model):
            return cls()
        return cls(
            policy.features, policy.schema.actions, policy.origin.learner, policy.origin.meta
        )


@dataclass(frozen=True, slots=True)
class Turn:
    """A situation, with what the trace should keep beside it."""

    seen: Situation
    tags: Mapping[str, str] | None = None
    scene: object = None
    expert: Action | None = None
    actions: Collection[str] | None = None
    """All that the game ever takes, so that a wrong answer is refused before it is recorded."""

    def require_known(self, action: Action) -> None:
        if self.actions is not None and action.name not in self.actions:
            raise PolicyError(
                f"the policy chose {action.name!r:.40}, which this game does not take. "
                f"It must choose among {', '.join(self.actions):.200}."
            )


class StopPlaying(Exception):  # noqa: N818 (a request, like StopIteration)
    """Raised by an agent that wants no more turns. What it has played still counts."""


class LiveEpisode(ABC):
    """One run of a game, with a memory of its own. Use each from one thread at a time."""

    @abstractmethod
    def decide(self, turn: Turn) -> Decision:
        """Ask the policy."""

    @abstractmethod
    def watch(self, turn: Turn, action: Action) -> None:
        """An expert took this step, and the policy is not asked."""

    @abstractmethod
    def took(self, action: Action | None) -> None:
        """What really happened at the latest step, if not its action. None is for nothing.

        A step that was refused with an error never happened, so this then does nothing.
        """

    @abstractmethod
    def end(self) -> None: ...

    def act(
        self,
        percept: object,
        *,
        legal: object = None,
        options: object = None,
        tags: Mapping[str, str] | None = None,
        scene: object = None,
        expert: object = None,
    ) -> Action:
        """`decide`, from plain values."""
        advice = None if expert is None else Action.of(expert)
        return self.decide(Turn(Situation.of(percept, legal, options), tags, scene, advice)).action

    def observe(
        self,
        percept: object,
        action: object,
        *,
        legal: object = None,
        options: object = None,
        tags: Mapping[str, str] | None = None,
        scene: object = None,
    ) -> None:
        """`watch`, from plain values."""
        self.watch(Turn(Situation.of(percept, legal, options), tags, scene), Action.of(action))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()


class Agent(ABC):
    """Any number of episodes may be open at once, each on a thread of its own."""

    profile: Profile
    by: Actor = "model"
    """Whether its decisions are examples to learn from."""

    @abstractmethod
    def episode(
        self, *, seed: int = 0, meta: Meta | None = None, group: str | None = None
    ) -> LiveEpisode: ...

    def close(self) -> None:  # noqa: B027 (most agents hold nothing open)
        """Let go of sockets and files."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class LocalAgent(Agent):
    """A policy in this process. Without one, its episodes can only `watch`."""

    def __init__(self, policy: AnyPolicy | None = None, *, by: Actor = "model") -> None:
        self.policy = policy
        self.profile = Profile.of(policy)
        self.by = by

    def episode(
        self, *, seed: int = 0, meta: Meta | None = None, group: str | None = None
    ) -> LiveEpisode:
        return _LocalEpisode(self.policy, self.profile.features, seed)


class _LocalEpisode(LiveEpisode):
    def __init__(self, policy: AnyPolicy | None, features: tuple[str, ...], seed: int) -> None:
        self._policy = policy
        self._features = features
        self._memory = None if policy is None else policy.begin(seed)
        # Memory moves past a step only when the next begins, since `took` may still correct it.
        self._seen: Situation | None = None
        self._taken: Action | None = None
        self._refused = False

    def decide(self, turn: Turn) -> Decision:
        self._refused = True
        if self._policy is None:
            raise PolicyError("there is no model or expert to ask: this agent only records.")
        seen, memory = self._complete(turn.seen), self._memory_now()
        decision = decide(self._policy, memory, seen)
        turn.require_known(decision.action)
        self._memory, self._seen, self._taken = memory, seen, decision.action
        self._refused = False
        return decision

    def watch(self, turn: Turn, action: Action) -> None:
        self._refused = True
        seen = self._complete(turn.seen)
        self._memory, self._seen, self._taken = self._memory_now(), seen, action
        self._refused = False

    def took(self, action: Action | None) -> None:
        if not self._refused:
            self._taken = action

    def end(self) -> None:
        pass

    def _memory_now(self) -> object:
        if self._policy is None or self._seen is None:
            return self._memory
        return self._policy.advance(self._memory, self._seen, self._taken)

    def _complete(self, seen: Situation) -> Situation:
        percept: Percept = with_features(seen.percept, self._features)
        return seen if percept is seen.percept else Situation(percept, seen.legal, seen.options)
