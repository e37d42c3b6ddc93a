"""The search: make the change that most shortens the description, until none does."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from brain.learners.auto.definition import Definition
from brain.learners.auto.kinds import FEATURE_KINDS, MEMORY_KINDS
from brain.learners.auto.layout import ACTION
from brain.learners.auto.memory.delay import Delay
from brain.learners.auto.runner import Runner
from brain.learners.auto.search.climb import Climber
from brain.learners.auto.search.hypothesis import Hypothesis
from brain.learners.auto.search.probes import FEW_LEVELS
from brain.learners.auto.search.survey import Survey
from brain.ml.cells import Cells

MOST_REGISTERS = 6
BUDGET = 60
_GREAT, _SLIGHT = 0.3, 0.04
"""Shares of the description that a change may save."""
_FAR_BETTER = 0.3
_DOUBT = 5.0
"""Nats by which a draft's quick score may fall short, for a tree still to be grown with it."""

log = logging.getLogger(__name__)

type Move = tuple[Callable[[Search, Hypothesis], Iterator[Hypothesis]], float]
"""A way to change a hypothesis. It is tried unless a quicker one has saved this share."""


@dataclass
class Search:
    start: Hypothesis
    budget: int = BUDGET
    """How many more moves it may try."""
    _surveys: dict[Hypothesis, Survey] = field(default_factory=dict)

    def improve(self, current: Hypothesis, moves: Sequence[Move]) -> Hypothesis:
        if current.is_crumbled and not self.survey(current).is_puzzling:
            return current
        while True:
            best = current
            for move, enough in moves:
                if self.budget and best.cost > (1 - enough) * current.cost:
                    self.budget -= 1
                    found = min(move(self, current), default=current)
                    best = min(best, _tuned(found)) if _pays(found, current) else best
            if best is current:
                return current
            log.debug("%.0f nats and %d errors with %s", best.cost, best.errors, best.definitions)
            current = best

    def survey(self, hypothesis: Hypothesis) -> Survey:
        return self._surveys.setdefault(hypothesis, Survey(hypothesis))

    def add_feature(self, current: Hypothesis) -> Iterator[Hypothesis]:
        groups = (group for kind in FEATURE_KINDS for group in kind.fits(self.survey(current)))
        return (current.plus(*group) for group in groups if group)

    def add_register(self, current: Hypothesis) -> Iterator[Hypothesis]:
        survey = self.survey(current)
        return (current.plus(x) for x in self._leaders(current) if survey.full.score(x) > -_DOUBT)

    def add_rewired_register(self, current: Hypothesis) -> Iterator[Hypothesis]:
        for draft in self._leaders(current)[:3]:
            survey = self.survey(current)
            if survey.full.score(rewired := survey.quick.rewired(draft)) > -_DOUBT:
                yield current.plus(rewired)

    def rewire(self, current: Hypothesis) -> Iterator[Hypothesis]:
        for old in () if current.is_settled else current.registers:
            cells = Cells.of(current.tree, current.examples, free=old.column).opening(1500)
            if cells.size:
                climber = Climber(current, cells, self.survey(current).pool.before(old.column))
                yield _replaced(current, old, climber.rewired(old))

    def tune(self, current: Hypothesis) -> Iterator[Hypothesis]:
        yield _tuned(current)

    def add_solution(self, current: Hypothesis) -> Iterator[Hypothesis]:
        if current.registers and not current.is_settled:
            yield from self._solved(current)

    def add_register_on_last_action(self, current: Hypothesis) -> Iterator[Hypothesis]:
        """What it did last may tell nothing alone, and yet be a part of what it counts."""
        lacks = all(each.copied != ACTION for each in current.registers)
        lacks &= len(current.table[ACTION].levels) <= FEW_LEVELS
        if lacks and not current.is_settled and self.survey(current).is_puzzling:
            last = Delay(self.survey(current).column, ACTION, 1)
            yield from self.add_register(current.holding(last))

    def start_from_solution(self, current: Hypothesis) -> Iterator[Hypothesis]:
        """Such as from a state machine, which plain registers would only ape."""
        yield self._best_solution

    def start_from_far_better(self, current: Hypothesis) -> Iterator[Hypothesis]:
        """A machine that is only a little better may itself ape a counter that is yet to come."""
        if self._best_solution.cost < _FAR_BETTER * current.cost:
            yield self._best_solution

    def start_from_fit(self, current: Hypothesis) -> Iterator[Hypothesis]:
        if self._wants_memory(current):
            yield self._best_fit

    def _wants_memory(self, current: Hypothesis) -> bool:
        return not current.is_settled and (
            not current.registers or self.survey(current).is_puzzling
        )

    def _leaders(self, current: Hypothesis) -> list[Definition]:
        full = current.is_settled or len(current.registers) >= MOST_REGISTERS
        return [] if full else self.survey(current).leaders

    def _solved(self, current: Hypothesis) -> Iterator[Hypothesis]:
        groups = (group for kind in MEMORY_KINDS for group in kind.solutions(self.survey(current)))
        return (current.plus(*group) for group in groups)

    @cached_property
    def _best_solution(self) -> Hypothesis:
        bare = self.start.having() if self.start.definitions else self.start
        return min(self._solved(bare), default=bare)

    @cached_property
    def _best_fit(self) -> Hypothesis:
        best = self.start
        for group in (
            group for kind in MEMORY_KINDS for group in kind.fits(self.survey(self.start))
        ):
            best = min(best, _tuned(self.start.plus(*group)))
            if best.registers and (best.errors < 5 or not self.survey(best).is_puzzling):
                break
        return best


FEATURES: Sequence[Move] = [(Search.add_feature, 1)]
QUICK: Sequence[Move] = [(Search.add_register, 1)]
REFINED: Sequence[Move] = [
    (Search.tune, 1),
    (Search.add_register, _SLIGHT),
    (Search.start_from_solution, _SLIGHT),
]
THOROUGH: Sequence[Move] = [
    (Search.add_register, 1),
    (Search.add_feature, _GREAT),
    (Search.start_from_far_better, _GREAT),
    (Search.start_from_fit, _GREAT),
    (Search.rewire, _SLIGHT),
    (Search.add_rewired_register, _SLIGHT),
    (Search.add_register_on_last_action, _SLIGHT),
    (Search.add_solution, _SLIGHT),
    (Search.start_from_solution, _SLIGHT),
]


def _pays(new: Hypothesis, old: Hypothesis) -> bool:
    """Memory must mend errors, or much improve the odds. Merely hinting at slips is not enough."""
    saved, mended = old.cost - new.cost, old.errors - new.errors
    if len(new.registers) <= len(old.registers):
        return saved > 1
    return saved > 0 and (
        mended > 0.02 * old.errors or saved > max(0.05 * old.cost, 0.005 * old.tree.size)
    )


def _tuned(best: Hypothesis) -> Hypothesis:
    """With each register dropped, or tuned in the light of the others."""
    for column in [each.column for each in reversed(best.registers)]:
        for old in [each for each in best.registers if each.column == column]:
            others = [each for each in best.definitions if each is not old]
            if others and not any(column in each.inputs for each in others):
                best = min(best, best.having(*others))
            if old in best.definitions:
                cells = Cells.of(best.tree, best.examples, free=column)
                tuned = Climber(best, cells).tuned(old) if cells.size else old
                best = min(best, _replaced(best, old, tuned))
    return best


def simplified(best: Hypothesis) -> Hypothesis:
    """Without the parts of definitions that made no difference at any step."""
    runner = Runner(best.steps)

    def simplest(definition: Definition) -> Definition:
        values = best.table[definition.column].values
        for simpler in definition.simplifications():
            if simpler != definition and np.array_equal(runner.run(simpler), values, True):
                return simplest(simpler)
        return definition

    definitions = tuple(map(simplest, best.definitions))
    return best if definitions == best.definitions else best.having(*definitions)


def _replaced(current: Hypothesis, old: Definition, new: Definition) -> Hypothesis:
    if new is old:
        return current
    return current.having(*(new if each is old else each for each in current.definitions))
