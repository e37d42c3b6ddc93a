"""The pool of events from which registers are built."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from brain.learners.auto.layout import ACTION
from brain.learners.auto.registers import Event, Update, Variable
from brain.learners.auto.search.probes import FEW_LEVELS, SIGNIFICANT, Clue
from brain.learners.auto.search.problem import Guess
from brain.learners.auto.search.running import Runner
from brain.learners.rules.condition import Condition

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

    def within(self, columns: set[int]) -> Pool:
        sensed = [event for event in self.sensed if all(c.column in columns for c in event)]
        return replace(self, sensed=sensed)


def is_sensed(event: Event) -> bool:
    return all(condition.column > ACTION for condition in event)


def make_pool(guess: Guess, clues: list[Clue], hints: list[Condition]) -> Pool:
    runner = Runner(guess.table, guess.problem.ages)
    sensed = [clue for clue in clues if clue.condition.column > ACTION]
    strong = [clue.condition for clue in sensed if clue.strength > SIGNIFICANT]
    weak = [clue.condition for clue in sensed if clue.strength <= SIGNIFICANT]
    nodes = sorted(guess.tree.nodes(), key=lambda node: -node.size)
    tested = [node.condition for node in nodes if node.condition]
    leading = _spread(strong, 2)[:6]
    conditions = [*leading, *hints, *_spread(tested, 3)[:8], *_spread(strong, 4)[:10]]
    conditions += _spread(weak, 1)[:2]
    singles = [(side,) for each in conditions for side in _sides(each, guess)]
    levels = [
        (Condition.among(key, level),)
        for key in dict.fromkeys(each.column for each in conditions)
        if len(guess.table[key].levels) <= FEW_LEVELS and key in guess.problem.table
        for level in guess.table[key].levels
    ]
    paths = sorted(
        guess.tree.paths(), key=lambda path: path[1].counts[path[1].label] - path[1].size
    )
    leaves = [path for path, _ in paths if 2 <= len(path) <= 3][:4]
    rare = [event for event in singles[:8] if runner.happens(event).mean() <= 0.6]
    pairs = [a + b for a, b in combinations(rare, 2) if a[0].column != b[0].column]
    events = distinct([*singles[:12], *levels[:8], *singles[12:], *levels[8:]], runner)[:26]
    events = distinct([*_restarts(guess), *events, *leaves, *pairs[:4]], runner)
    acted = distinct(_action_events(guess), runner)
    sources = [*(clue.condition.column for clue in clues), *guess.problem.table]
    return Pool(
        events, acted, distinct(_action_groups(guess), runner), list(dict.fromkeys(sources))
    )


def _restarts(guess: Guess) -> Iterator[Event]:
    """A timer has just begun, which is when an expert picks what to do while it runs."""
    for register in guess.registers:
        if isinstance(register, Variable) and Update((), "add") in register.updates:
            for level in guess.table[register.column].levels[:2].tolist():
                yield (Condition.among(register.column, level),)


def _spread(conditions: Iterable[Condition], each: int) -> list[Condition]:
    """The first few on each column, with every column's first before any column's second."""
    by_column: dict[int, list[Condition]] = {}
    for condition in conditions:
        kept = by_column.setdefault(condition.column, [])
        if condition not in kept and ~condition not in kept:
            kept.append(condition)
    return [kept[at] for at in range(each) for kept in by_column.values() if at < len(kept)]


def _sides(condition: Condition, guess: Guess) -> list[Condition]:
    """A condition and its opposite, the rarer first. Neither holds of what is not observed."""
    sides = [condition, ~condition]
    if condition.operand != ():
        sides = [replace(side, unseen=False) for side in sides]
    runner = Runner(guess.table, guess.problem.ages)
    return sorted(sides, key=lambda side: runner.happens((side,)).sum())


def _common_actions(guess: Guess) -> list[float]:
    taken = guess.table[ACTION].values
    codes, counts = np.unique(taken[~np.isnan(taken)], return_counts=True)
    common: list[float] = codes[np.argsort(-counts, kind="stable")].tolist()
    return common[:_MOST_ACTIONS]


def _action_events(guess: Guess) -> Iterator[Event]:
    for code in _common_actions(guess):
        yield (Condition.among(ACTION, code),)
    for key in guess.problem.layout.params:
        values = guess.table[key].values
        levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        for at in np.argsort(-counts, kind="stable")[:4]:
            if counts[at] > 0.08 * counts.sum():
                yield (Condition.among(key, levels[at]),)


def _action_groups(guess: Guess) -> Iterator[Event]:
    """The actions between which some leaf cannot choose, and those other than each one."""
    codes = _common_actions(guess)
    if len(codes) <= 6:
        yield from ((Condition.among(ACTION, *pair),) for pair in combinations(codes, 2))
    taken = guess.table[ACTION].values[guess.problem.rows]
    labels = guess.problem.labels[guess.problem.rows]
    action_of = dict(zip(labels.tolist(), taken.tolist(), strict=True))
    for leaf in sorted(guess.tree.leaves(), key=lambda leaf: leaf.counts[leaf.label] - leaf.size)[
        :4
    ]:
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
