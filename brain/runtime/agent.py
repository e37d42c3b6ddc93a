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
from brain.core.percept import flatten
from brain.core.policy import AnyPolicy, Decision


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


@dataclass(slots=True)  # a frozen one takes four times as long to make
class Turn:
    """A situation, with what the trace should keep beside it."""

    seen: Situation
    tags: Mapping[str, str] | None = None
    scene: object = None
    expert: Action | None = None
    actions: Collection[str] | None = None
    """All that the game ever takes, so that a wrong answer is refused before it is recorded."""

    @classmethod
    def of(
        cls,
        percept: object,
        legal: object = None,
        options: object = None,
        tags: object = None,
        scene: object = None,
        expert: object = None,
    ) -> Turn:
        """Checks outside data, be it from a game, a request or a trace."""
        return cls(
            Situation.of(percept, legal, options),
            None if tags is None else _checked_tags(tags),
            scene,
            None if expert is None else Action.of(expert),
        )

    def require_known(self, action: Action) -> None:
        if self.actions is not None and action.name not in self.actions:
            raise PolicyError(
                f"the policy chose {action.name!r:.40}, which this game does not take. "
                f"It must choose among {', '.join(self.actions):.200}."
            )


def _checked_tags(tags: object) -> dict[str, str]:
    return {
        key: str(value).lower() if isinstance(value, bool) else str(value)
        for key, value in flatten(tags, "tags").items()
        if value is not None
    }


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
        return self.decide(Turn.of(percept, legal, options, tags, scene, expert)).action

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
        self.watch(Turn.of(percept, legal, options, tags, scene), Action.of(action))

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
