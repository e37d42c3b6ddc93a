"""The search: make the change that most shortens the description, until none does."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from brain.learners.auto.definition import Definition
from brain.learners.auto.kinds import FEATURE_KINDS, MEMORY_KINDS
from brain.learners.auto.search.climb import Climber
from brain.learners.auto.search.hypothesis import Hypothesis
from brain.learners.auto.search.survey import Survey
from brain.ml.cells import Cells

MOST_REGISTERS = 6
_GREAT, _SLIGHT = 0.3, 0.04
"""Shares of the description that a change may save."""

log = logging.getLogger(__name__)

type Move = tuple[Callable[[Search, Hypothesis], Iterator[Hypothesis]], float]
"""A way to change a hypothesis. It is tried unless a quicker one has saved this share."""


@dataclass
class Search:
    start: Hypothesis
    budget: int = 40
    """How many more moves it may try."""
    _surveys: dict[Hypothesis, Survey] = field(default_factory=dict)

    def improve(self, current: Hypothesis, moves: Sequence[Move]) -> Hypothesis:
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
        return map(current.plus, self._leaders(current))

    def add_rewired_register(self, current: Hypothesis) -> Iterator[Hypothesis]:
        for draft in self._leaders(current)[:3]:
            yield current.plus(self.survey(current).quick.rewired(draft))

    def rewire(self, current: Hypothesis) -> Iterator[Hypothesis]:
        for old in () if current.is_settled else current.registers:
            cells = Cells.of(current.tree, current.examples, free=old.column).opening(1500)
            if cells.size:
                climber = Climber(current, cells, self.survey(current).pool.before(old.column))
                yield _replaced(current, old, climber.rewired(old))

    def tune(self, current: Hypothesis) -> Iterator[Hypothesis]:
        yield _tuned(current)

    def start_from_fit(self, current: Hypothesis) -> Iterator[Hypothesis]:
        """Such as from a state machine, which plain registers would only ape."""
        if self._wants_memory(current):
            yield self._best_fit

    def start_from_runner_up(self, current: Hypothesis) -> Iterator[Hypothesis]:
        """The register that explains the most alone need not belong to the best set."""
        if len(current.registers) > 1 and self._wants_memory(current):
            yield from self._runners_up

    def _wants_memory(self, current: Hypothesis) -> bool:
        return not current.is_settled and (
            not current.registers or self.survey(current).is_puzzling
        )

    def _leaders(self, current: Hypothesis) -> list[Definition]:
        full = current.is_settled or len(current.registers) >= MOST_REGISTERS
        return [] if full else self.survey(current).leaders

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

    @cached_property
    def _runners_up(self) -> list[Hypothesis]:
        openings = sorted(self.add_register(self.start))[1:4]
        return [self.improve(each, QUICK) for each in openings if each.cost < 0.8 * self.start.cost]


FEATURES: Sequence[Move] = [(Search.add_feature, 1)]
QUICK: Sequence[Move] = [(Search.add_register, 1)]
REFINED: Sequence[Move] = [(Search.tune, 1), (Search.add_register, _SLIGHT)]
THOROUGH: Sequence[Move] = [
    *QUICK,
    (Search.add_feature, _GREAT),
    (Search.start_from_fit, _GREAT),
    (Search.rewire, _SLIGHT),
    (Search.add_rewired_register, _SLIGHT),
    (Search.start_from_runner_up, _SLIGHT),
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
            cells = Cells.of(best.tree, best.examples, free=column)
            if old in best.definitions and cells.size:
                best = min(best, _replaced(best, old, Climber(best, cells).tuned(old)))
    return best


def _replaced(current: Hypothesis, old: Definition, new: Definition) -> Hypothesis:
    if new is old:
        return current
    return current.having(*(new if each is old else each for each in current.definitions))
