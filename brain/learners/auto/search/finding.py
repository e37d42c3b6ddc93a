"""The search: add the register that most shortens the description, until none does.

It tries three ways, and keeps the shortest description. Plain registers come first, since a
greedy climb would cram two simple memories into one contorted register.
"""

import logging

from brain.learners.auto.registers import Machine
from brain.learners.auto.search.climbing import Scorer
from brain.learners.auto.search.context import Context
from brain.learners.auto.search.events import Pool
from brain.learners.auto.search.machines import alphabets, learn_machine, without_test
from brain.learners.auto.search.problem import Guess
from brain.learners.auto.search.survey import Survey

MOST_REGISTERS = 6
_FEW_REGISTERS = 3
_NEARLY_THERE = 0.005, 0.12
"""Error rates at which other first registers are worth their time."""
_PLAIN_PROGRESS, _BOLD_PROGRESS = 0.04, 0.15
"""The share of the description that a round must save, for another to be worth its time."""

log = logging.getLogger(__name__)


def find_memory(start: Guess, seed: int) -> Guess:
    if _is_settled(start):
        return start
    search = _Search()
    best = search.grown(start, bold=False, most=_FEW_REGISTERS)
    tangled = len(best.registers) == _FEW_REGISTERS  # as when registers ape a state machine
    if tangled:
        best = search.with_machine(start, best, seed)
        if len(best.registers) == 1 and (_is_settled(best) or not search.of(best).is_puzzling):
            return best
        best = search.grown(best, bold=False)
    if len(best.registers) > 1 and _NEARLY_THERE[0] < best.error_rate < _NEARLY_THERE[1]:
        # The register that explains the most alone need not belong to the best set.
        others = [each for each in search.of(start).plain[1:4] if each.cost < 0.8 * start.cost]
        best = _cheapest(best, *(search.grown(each, bold=False) for each in others))
    if len(best.registers) > 1 or not _is_settled(best):
        best = _cheapest(search.grown(best, bold=True), search.grown(start, bold=True))
    if (
        not tangled
        and not _is_settled(best)
        and (not best.registers or search.of(best).is_puzzling)
    ):
        machine = search.with_machine(start, best, seed)
        best = best if machine is best else search.grown(machine, bold=False)
    return best


def extend_memory(guess: Guess) -> Guess:
    """Fit memory that was found in a sample to more steps, which may show some that is rarer."""
    return _Search().grown(guess, bold=False)


class _Search:
    def __init__(self) -> None:
        self._surveys: dict[Guess, Survey] = {}

    def of(self, guess: Guess) -> Survey:
        if guess not in self._surveys:
            self._surveys[guess] = Survey.of(guess)
        return self._surveys[guess]

    def grown(self, guess: Guess, *, bold: bool, most: int = MOST_REGISTERS) -> Guess:
        if guess.registers and not _is_settled(guess):
            guess = _revised(guess, self.of(guess).pool if bold else None)
        while len(guess.registers) < most and not _is_settled(guess):
            survey = self.of(guess)
            options = survey.bold if bold else survey.plain
            if not options or options[0].cost >= guess.cost:
                break
            found = _revised(options[0], survey.pool if bold else None)
            log.debug("%.0f nats and %d errors with %s", found.cost, found.errors, found.registers)
            if not _pays(found, guess):
                break
            guess, saved = found, 1 - found.cost / guess.cost
            if saved < (_BOLD_PROGRESS if bold else _PLAIN_PROGRESS):
                break
        return guess

    def with_machine(self, start: Guess, rival: Guess, seed: int) -> Guess:
        """The best guess with one state machine, or else the rival."""
        survey, best = self.of(start), rival
        for tests in alphabets(start, survey.clues, survey.hints) if survey.context.size else ():
            for attempt in range(3):
                machine = learn_machine(start, survey.context, tests, seed + attempt)
                if machine.size < 2:
                    break
                found = _with_fewer_tests(start, machine)
                log.debug("%.0f nats and %d errors with %s", found.cost, found.errors, machine)
                if found.cost < best.cost and _pays(found, start):
                    best = _revised(found, None)
                    if best.errors < 5 or not self.of(best).is_puzzling:
                        return best
                if start.cost - found.cost < max(0.2 * start.cost, 0.4 * (start.cost - rival.cost)):
                    break  # other starts do better only where this one got well on the way
        return best


def _with_fewer_tests(start: Guess, machine: Machine) -> Guess:
    best = start.having(machine)
    for test in reversed(machine.tests):
        if len(machine.tests) > 1:
            simpler = without_test(start, machine, test)
            if (found := start.having(simpler)).cost < best.cost:
                best, machine = found, simpler
    return best


def _cheapest(*guesses: Guess) -> Guess:
    return min(guesses, key=lambda each: each.cost)


def _is_settled(guess: Guess) -> bool:
    """Whether too little is left to explain for any register to be worth its price."""
    leaves = len(guess.tree.leaves())
    return (guess.errors < 2 and leaves <= 8) or (guess.errors == 0 and leaves < 60)


def _pays(new: Guess, old: Guess) -> bool:
    """Memory must mend errors, or much improve the odds. Merely hinting at slips is not enough."""
    saved, mended = old.cost - new.cost, old.errors - new.errors
    if len(new.registers) <= len(old.registers):
        return saved > 1
    return saved > 0 and (
        mended > 0.02 * old.errors or saved > max(0.05 * old.cost, 0.005 * old.tree.size)
    )


def _revised(guess: Guess, pool: Pool | None) -> Guess:
    """With each register dropped, or tuned in the light of the others. A pool rewires it too."""
    for column in [register.column for register in reversed(guess.registers)]:
        for _ in range(3):
            before, guess = guess, _cheapest(guess, *_alternatives(guess, column, pool))
            if guess.cost > (1 - _PLAIN_PROGRESS) * before.cost:
                break
    return guess


def _alternatives(guess: Guess, column: int, pool: Pool | None) -> list[Guess]:
    others = [register for register in guess.registers if register.column != column]
    if len(others) == len(guess.registers):
        return []
    if others and not any(column in register.columns() for register in others):
        without = guess.having(*others)
        if without.cost < guess.cost:
            return [without]
    context = Context.of(guess, free=column)
    if not context.size:
        return []
    (register,) = (each for each in guess.registers if each.column == column)
    if pool is None:
        better = Scorer(guess, context).tuned(register)
    else:
        usable = pool.within({key for key in guess.table if key < column})
        scorer = Scorer(guess, context.opening(1500))
        better = scorer.climbed(register, usable, 2 if guess.errors else 1)
    if better is register:
        return []
    return [guess.having(*(better if each is register else each for each in guess.registers))]
