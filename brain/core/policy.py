"""Policies: whatever decides in a situation."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

from brain.core.action import Action
from brain.core.episode import Episode, Situation, Step
from brain.core.errors import PolicyError
from brain.core.percept import Percept
from brain.core.schema import with_features

_64_BITS = 2**64 - 1


@dataclass(frozen=True, slots=True)
class Decision:
    action: Action
    probabilities: Mapping[str, float] | None = None
    reason: str | None = None
    unseen: Percept | None = None
    """In live play, the features whose words training never showed."""


@runtime_checkable
class Policy[Memory](Protocol):
    """One policy serves many episodes, so no method changes it, or the memory passed in."""

    def begin(self, seed: int) -> Memory:
        """The memory with which an episode starts."""

    def choose(self, memory: Memory, seen: Situation) -> Decision:
        """What to do now."""

    def advance(self, memory: Memory, seen: Situation, taken: Action | None) -> Memory:
        """The memory after a step. `taken` is what really happened, which may not be our choice."""


type AnyPolicy = Policy[Any]


@dataclass(frozen=True)
class Reactive:
    """A policy without memory, from a function of the percept.

    The function returns a name, a `(name, params)` pair or an `Action`.
    """

    rule: Callable[[Percept], object]

    def begin(self, seed: int) -> None:
        return None

    def choose(self, memory: None, seen: Situation) -> Decision:
        return Decision(Action.of(self.rule(seen.percept)))

    def advance(self, memory: None, seen: Situation, taken: Action | None) -> None:
        return None


def decide[Memory](policy: Policy[Memory], memory: Memory, seen: Situation) -> Decision:
    """`policy.choose`, held to the promise that the answer is a legal action."""
    decision: object = policy.choose(memory, seen)
    if not isinstance(decision, Decision):
        decision = Decision(Action.of(decision))
    if seen.legal is not None and decision.action.name not in seen.legal:
        raise PolicyError(
            f"the policy chose {decision.action.name!r}, which is not legal now. "
            f"It must choose among {', '.join(seen.legal):.200}."
        )
    return decision


def replay[Memory](
    policy: Policy[Memory], episode: Episode, *, seed: int = 0
) -> Iterator[tuple[Step, Memory]]:
    """Each step, with the memory that the policy has there after the recorded actions."""
    memory = policy.begin(seed)
    for step in steps_for(policy, episode):
        yield step, memory
        memory = policy.advance(memory, step.seen, step.action)


def steps_for(policy: AnyPolicy, episode: Episode) -> Iterator[Step]:
    """With the features that a model uses under its own spelling, as in live play."""
    needed = frozenset(getattr(policy, "features", ()))
    for step in episode.steps:
        if step.seen.percept.keys() >= needed:
            yield step
        else:
            percept = with_features(step.seen.percept, needed, required=False)
            yield replace(step, seen=replace(step.seen, percept=percept))


def chance(seed: int, step: int) -> float:
    """A number in [0, 1) that depends only on an episode's seed and the step (SplitMix64)."""
    mixed = (seed * 0xD1342543DE82EF95 + (step + 1) * 0x9E3779B97F4A7C15) & _64_BITS
    mixed = ((mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9) & _64_BITS
    mixed = ((mixed ^ (mixed >> 27)) * 0x94D049BB133111EB) & _64_BITS
    return ((mixed ^ (mixed >> 31)) >> 11) / 2**53
