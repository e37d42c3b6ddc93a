"""Replaying an expert's episodes to a policy, and noting what each of the two did."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from brain.core.action import Action
from brain.core.episode import Episode, Situation, Step
from brain.core.model import Model
from brain.core.policy import AnyPolicy, Decision, decide, steps_for

LEAST_PROBABILITY = 1e-15  # keeps the log-loss of a confident mistake finite

type Param = tuple[str, str]
"""An action's name, and a parameter's."""


@dataclass
class Moves:
    """An action for each scored step, kept as columns."""

    names: list[str] = field(default_factory=list)
    params: defaultdict[Param, dict[int, Any]] = field(default_factory=lambda: defaultdict(dict))
    """Each value, by its step."""

    def add(self, action: Action) -> None:
        for key, value in action.params.items():
            self.params[action.name, key][len(self.names)] = value
        self.names.append(action.name)

    def extend(self, more: Moves) -> None:
        for param, values in more.params.items():
            self.params[param] |= {len(self.names) + at: value for at, value in values.items()}
        self.names += more.names


@dataclass
class Tally:
    """The scored steps of one fold."""

    expert: Moves = field(default_factory=Moves)
    answers: Moves = field(default_factory=Moves)
    """With memory fed the recorded actions."""
    self_fed: Moves = field(default_factory=Moves)
    """With memory fed the policy's own."""
    starts: list[int] = field(default_factory=list)
    """The first step of each episode."""
    tagged: defaultdict[tuple[str, str], list[int]] = field(
        default_factory=lambda: defaultdict(list)
    )
    exact: int = 0
    surprise: float | None = 0.0
    """The sum of log-losses, or None for a policy that gives no probabilities."""
    decision_seconds: float = 0.0
    fit_seconds: float | None = None

    def __len__(self) -> int:
        return len(self.expert.names)

    def count(self, step: Step, lesson: Action, decision: Decision, self_fed: Action) -> None:
        for tag in (step.tags or {}).items():
            self.tagged[tag].append(len(self))
        self.expert.add(lesson)
        self.answers.add(decision.action)
        self.self_fed.add(self_fed)
        self.exact += lesson.matches(decision.action)
        if decision.probabilities is None or self.surprise is None:
            self.surprise = None
        else:
            probability = decision.probabilities.get(lesson.name, 0.0)
            self.surprise -= math.log(max(probability, LEAST_PROBABILITY))


def tally(
    policy: AnyPolicy, episodes: Iterable[Episode], *, seed: int = 0, warm_up: int = 0
) -> Tally:
    """Ask at each of the expert's steps, but for the first `warm_up` of an episode."""
    counts = Tally()
    for episode in episodes:
        start = len(counts)
        _replay(policy, episode, counts, seed, warm_up)
        if len(counts) > start:
            counts.starts.append(start)
    return counts


def weigher(policy: AnyPolicy) -> Callable[[Any, Situation], Decision]:
    """What gives the answer that is scored: a model's likeliest action, never a draw."""
    return policy.weigh if isinstance(policy, Model) else lambda *now: decide(policy, *now)


def _replay(policy: AnyPolicy, episode: Episode, counts: Tally, seed: int, warm_up: int) -> None:
    weigh = weigher(policy)
    memory = own_memory = policy.begin(seed)
    for number, step in enumerate(steps_for(policy, episode)):
        seen, lesson = step.seen, step.lesson if number >= warm_up else None
        alike, own_action = _are_equal(memory, own_memory), step.action
        started = perf_counter()
        decision = weigh(memory, seen) if lesson else None
        memory = policy.advance(memory, seen, step.action)
        if lesson and decision:
            counts.decision_seconds += perf_counter() - started
            answer = (decision if alike else weigh(own_memory, seen)).action
            counts.count(step, lesson, decision, answer)
            if lesson == step.action:  # else the game went another way than the expert's
                own_action = answer
        stays_alike = alike and own_action == step.action
        own_memory = memory if stays_alike else policy.advance(own_memory, seen, own_action)


def _are_equal(memory: object, other: object) -> bool:
    """It only saves asking twice, so memories that hold arrays may count as different."""
    with suppress(ValueError, RecursionError):
        return memory is other or bool(memory == other)
    return False
