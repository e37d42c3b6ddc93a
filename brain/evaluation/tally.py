"""Replaying an expert's episodes to a policy, and counting where the two agree."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from time import perf_counter

from brain.core.action import Action
from brain.core.episode import Episode, Step
from brain.core.model import Model
from brain.core.policy import AnyPolicy, Decision, decide, steps_for

LEAST_PROBABILITY = 1e-15  # keeps the log-loss of a confident mistake finite


@dataclass
class Tally:
    """The counts of one fold."""

    confusion: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By the expert's action, then the policy's."""
    tagged: Counter[tuple[str, str]] = field(default_factory=Counter)
    tagged_right: Counter[tuple[str, str]] = field(default_factory=Counter)
    exact: int = 0
    surprise: float | None = 0.0
    """The sum of log-losses, or None for a policy that gives no probabilities."""
    decision_seconds: float = 0.0
    fit_seconds: float | None = None

    def count(self, step: Step, lesson: Action, decision: Decision) -> None:
        right = decision.action.name == lesson.name
        self.confusion[lesson.name, decision.action.name] += 1
        self.exact += lesson.matches(decision.action)
        for tag in (step.tags or {}).items():
            self.tagged[tag] += 1
            self.tagged_right[tag] += right
        if decision.probabilities is None or self.surprise is None:
            self.surprise = None
        else:
            probability = decision.probabilities.get(lesson.name, 0.0)
            self.surprise -= math.log(max(probability, LEAST_PROBABILITY))


def tally(
    policy: AnyPolicy, episodes: Iterable[Episode], *, seed: int = 0, warm_up: int = 0
) -> Tally:
    """Ask at each of the expert's steps, then let memory follow what the trace says happened."""
    counts = Tally()
    weigh = policy.weigh if isinstance(policy, Model) else lambda *now: decide(policy, *now)
    for episode in episodes:
        memory = policy.begin(seed)
        for number, step in enumerate(steps_for(policy, episode)):
            seen, lesson = step.seen, step.lesson if number >= warm_up else None
            started = perf_counter()
            decision = weigh(memory, seen) if lesson else None
            memory = policy.advance(memory, seen, step.action)
            if lesson and decision:
                counts.decision_seconds += perf_counter() - started
                counts.count(step, lesson, decision)
    return counts
