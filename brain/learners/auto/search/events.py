"""The pool of events from which registers are built."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from brain.learners.auto.layout import ACTION
from brain.learners.auto.runner import Runner
from brain.learners.auto.search.hypothesis import Hypothesis
from brain.learners.auto.search.probes import FEW_LEVELS, SIGNIFICANT, Clue
from brain.ml.condition import Condition, Event

_MOST_ACTIONS = 10


@dataclass(frozen=True)
class Pool:
    sensed: list[Event]
    """Events of the present step's percept or registers, the most promising first."""
    acted: list[Event]
    """The expert took one action, or one variant."""
    groups: list[Event]
    """It took one of several."""
    sources: list[int]
    """Columns that are worth storing or adding up, the most promising first."""

    def before(self, column: int) -> Pool:
        """What a register in this column may read."""
        sensed = [event for event in self.sensed if all(c.column < column for c in event)]
        return replace(self, sensed=sensed, sources=[key for key in self.sources if key < column])

    def variations(self, event: Event) -> Iterator[Event]:
        """The event with a condition less or more, or another event in its place."""
        yield from (event[:at] + event[at + 1 :] for at in range(len(event)))
        others = self.sensed + self.acted
        yield from others + self.groups
        if 0 < len(event) < 3:
            yield from (event + each for each in others if len(each) == 1 and each[0] not in event)


def make_pool(hypothesis: Hypothesis, clues: list[Clue], hints: list[Condition]) -> Pool:
    runner = Runner(hypothesis.steps)
    sensed = [clue for clue in clues if clue.condition.column > ACTION]
    strong = [clue.condition for clue in sensed if clue.strength > SIGNIFICANT]
    weak = [clue.condition for clue in sensed if clue.strength <= SIGNIFICANT]
    tested = hypothesis.tree.conditions()
    leading = _spread(strong, 2)[:6]
    conditions = [*leading, *hints, *_spread(tested, 3)[:8], *_spread(strong, 4)[:10]]
    conditions += _spread(weak, 1)[:2]
    singles = [(side,) for each in conditions for side in _sides(each, runner)]
    levels = [
        (Condition.among(key, level),)
        for key in dict.fromkeys(each.column for each in conditions)
        if len(hypothesis.table[key].levels) <= FEW_LEVELS and key in hypothesis.problem.steps.table
        for level in hypothesis.table[key].levels
    ]
    paths = sorted(hypothesis.tree.paths(), key=lambda path: -path[1].errors)
    leaves = [path for path, _ in paths if 2 <= len(path) <= 3][:4]
    rare = [event for event in singles[:8] if runner.happens(event).mean() <= 0.6]
    pairs = [a + b for a, b in combinations(rare, 2) if a[0].column != b[0].column]
    events = distinct([*singles[:12], *levels[:8], *singles[12:], *levels[8:]], runner)[:26]
    events = distinct([*_restarts(hypothesis), *events, *leaves, *pairs[:4]], runner)
    acted = distinct(_action_events(hypothesis), runner)
    sources = [*(clue.condition.column for clue in clues), *hypothesis.table]
    return Pool(
        events, acted, distinct(_action_groups(hypothesis), runner), list(dict.fromkeys(sources))
    )


def _restarts(hypothesis: Hypothesis) -> Iterator[Event]:
    """A timer has just begun, which is when an expert picks what to do while it runs."""
    for each in hypothesis.definitions:
        column = hypothesis.table[each.column]
        if each.remembers and not column.categorical and np.mean(np.diff(column.values) == 1) > 0.3:
            yield from ((Condition.among(each.column, level),) for level in column.levels[:2])


def _spread(conditions: Iterable[Condition], each: int) -> list[Condition]:
    """The first few on each column, with every column's first before any column's second."""
    by_column: dict[int, list[Condition]] = {}
    for condition in conditions:
        kept = by_column.setdefault(condition.column, [])
        if condition not in kept and ~condition not in kept:
            kept.append(condition)
    return [kept[at] for at in range(each) for kept in by_column.values() if at < len(kept)]


def _sides(condition: Condition, runner: Runner) -> list[Condition]:
    """A condition and its opposite, the rarer first. Neither holds of what is not observed."""
    sides = [condition, ~condition]
    if not condition.is_presence:
        sides = [side.but(unseen=False) for side in sides]
    return sorted(sides, key=lambda side: runner.happens((side,)).sum())


def _common_actions(hypothesis: Hypothesis) -> list[float]:
    taken = hypothesis.table[ACTION].values
    codes, counts = np.unique(taken[~np.isnan(taken)], return_counts=True)
    common: list[float] = codes[np.argsort(-counts, kind="stable")].tolist()
    return common[:_MOST_ACTIONS]


def _action_events(hypothesis: Hypothesis) -> Iterator[Event]:
    for code in _common_actions(hypothesis):
        yield (Condition.among(ACTION, code),)
    for key in hypothesis.problem.layout.params:
        values = hypothesis.table[key].values
        levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        for at in np.argsort(-counts, kind="stable")[:4]:
            if counts[at] > 0.08 * counts.sum() or len(levels) <= 4:  # such as a button
                yield (Condition.among(key, levels[at]),)


def _action_groups(hypothesis: Hypothesis) -> Iterator[Event]:
    """The actions between which some leaf cannot choose, and those other than each one."""
    codes = _common_actions(hypothesis)
    if len(codes) <= 6:
        yield from ((Condition.among(ACTION, *pair),) for pair in combinations(codes, 2))
    taken = hypothesis.table[ACTION].values[hypothesis.problem.rows]
    labels = hypothesis.problem.labels[hypothesis.problem.rows]
    action_of = dict(zip(labels.tolist(), taken.tolist(), strict=True))
    for leaf in sorted(hypothesis.tree.leaves(), key=lambda leaf: -leaf.errors)[:4]:
        mixed = {action_of[label] for label, n in leaf.counts.items() if n > 0.08 * leaf.size}
        yield (Condition.among(ACTION, *(code for code in mixed if code == code)),)
    yield from ((~Condition.among(ACTION, code),) for code in codes[:5])


def distinct(events: Iterable[Event], runner: Runner) -> list[Event]:
    """Without those that never or always happen, or happen just when an earlier one does."""
    by_steps: dict[bytes, Event] = {}
    for event in events:
        happens = runner.happens(event)
        if happens.any() and not happens.all():
            by_steps.setdefault(np.packbits(happens).tobytes(), event)
    return list(by_steps.values())
