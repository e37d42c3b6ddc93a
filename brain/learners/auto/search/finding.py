"""The search: add the register that most shortens the description, until none does."""

import logging
from dataclasses import dataclass

from brain.learners.auto.registers import Delay, Machine, Register
from brain.learners.auto.search.climbing import Scorer
from brain.learners.auto.search.context import Context
from brain.learners.auto.search.events import Pool, make_pool
from brain.learners.auto.search.machines import alphabets, learn_machine
from brain.learners.auto.search.probes import (
    SIGNIFICANT,
    Clue,
    find_clues,
    find_hints,
    interacting_lags,
)
from brain.learners.auto.search.problem import Guess
from brain.learners.auto.search.templates import drafts
from brain.learners.rules.condition import Condition

MOST_REGISTERS = 6
_ROUNDS_BEFORE_MACHINE = 2

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Survey:
    """What the probes tell of one guess's errors."""

    guess: Guess
    context: Context
    hints: list[Condition]
    clues: list[Clue]
    pool: Pool

    @classmethod
    def of(cls, guess: Guess) -> "_Survey":
        context, hints = Context.of(guess), list[Condition]()
        if guess.errors > 0.03 * guess.tree.size:
            hints, context = find_hints(guess.problem, context)
        clues = find_clues(guess, context) if context.size else []
        return cls(guess, context, hints, clues, make_pool(guess, clues, hints))

    @property
    def strength(self) -> float:
        return max((clue.strength for clue in self.clues), default=0.0)


def find_memory(start: Guess, seed: int) -> Guess:
    if _is_settled(start):
        return start
    first = _Survey.of(start)
    best, survey = _add_registers(first, _ROUNDS_BEFORE_MACHINE)
    unfinished = survey.guess is not best
    if unfinished and not _is_settled(best):
        survey = _Survey.of(best)
    puzzling = survey.guess is best and survey.strength > SIGNIFICANT
    if (
        best.errors > 0.01 * best.tree.size
        and (puzzling or not best.registers)
        or len(best.registers) > 1
        and puzzling
    ):
        machine = _with_machine(first, best, seed)
        if machine.cost < best.cost and _pays(machine, start):
            best, unfinished = machine, True
    if unfinished and not _is_settled(best):
        survey = survey if survey.guess is best else _Survey.of(best)
        best, _ = _add_registers(survey, MOST_REGISTERS - _ROUNDS_BEFORE_MACHINE)
    return best


def _is_settled(guess: Guess) -> bool:
    """Whether too little is left to explain for any register to be worth its price."""
    return (
        guess.errors < 2
        and len(guess.tree.leaves()) <= 8
        or guess.errors == 0
        and not guess.registers
        and len(guess.tree.leaves()) < 60
    )


def _add_registers(survey: _Survey, rounds: int) -> tuple[Guess, _Survey]:
    """The best guess after some rounds, and the last survey made on the way."""
    best = survey.guess
    for _ in range(rounds):
        if _is_settled(best) or best.errors == 0:
            break
        survey = survey if survey.guess is best else _Survey.of(best)
        found = _with_register(survey)
        found = _revised(found, survey.pool) if found is not best else best
        log.debug("%.0f nats and %d errors with %s", found.cost, found.errors, found.registers)
        if not _pays(found, best):
            break
        best = found
    return best, survey


def _pays(new: Guess, old: Guess) -> bool:
    """Memory must mend errors, or much improve the odds. Merely hinting at slips is not enough."""
    saved, mended = old.cost - new.cost, old.errors - new.errors
    if len(new.registers) <= len(old.registers):
        return saved > 1
    return saved > 0 and (
        mended > 0.02 * old.errors or saved > max(0.05 * old.cost, 0.005 * old.tree.size)
    )


def _with_register(survey: _Survey) -> Guess:
    guess = survey.guess
    if not survey.context.size:
        return guess
    quick, full = Scorer(guess, survey.context.opening(700)), Scorer(guess, survey.context)
    kinds: dict[str, list[Register]] = {}
    for kind, register in drafts(guess, survey.pool, survey.clues):
        kinds.setdefault(kind, []).append(register)
    leaders = [max(sorted(some, key=quick.score)[-4:], key=full.score) for some in kinds.values()]
    leaders.sort(key=full.score, reverse=True)
    leaders = [each for each in leaders[:5] if full.score(each) > -12]
    candidates = sorted(map(quick.tuned, leaders), key=full.score, reverse=True)
    if candidates and full.score(candidates[0]) < 0.9 * survey.context.cost:
        candidates[:3] = [quick.climbed(each, survey.pool, 2) for each in candidates[:3]]
    guesses = [guess.having(*guess.registers, each) for each in candidates if full.score(each) > -5]
    if guess.errors > 0.1 * guess.tree.size:
        for source, lag in interacting_lags(guess.problem, quick.context):
            guesses.append(guess.having(*guess.registers, Delay(guess.free_column, source, lag)))
    return min([guess, *guesses], key=lambda each: each.cost)


def _revised(guess: Guess, pool: Pool) -> Guess:
    """With each register improved in the light of the others, or dropped."""
    for column in [register.column for register in reversed(guess.registers)]:
        for _ in range(3):
            better = min(guess, *_alternatives(guess, column, pool), key=lambda each: each.cost)
            if better is guess:
                break
            guess = better
    return guess


def _alternatives(guess: Guess, column: int, pool: Pool) -> list[Guess]:
    others = [register for register in guess.registers if register.column != column]
    if len(others) == len(guess.registers):
        return [guess]
    options = [guess]
    needed = any(column in register.columns() for register in others)
    if not needed and others:
        options.append(guess.having(*others))
    context = Context.of(guess, free=column)
    if context.size and options[-1].cost >= guess.cost:
        (register,) = (each for each in guess.registers if each.column == column)
        usable = pool.within({key for key in guess.table if key < column})
        better = Scorer(guess, context).climbed(register, usable, 2 if guess.errors else 1)
        if better is not register:
            options.append(guess.having(*(better if r is register else r for r in guess.registers)))
    return options


def _with_machine(survey: _Survey, rival: Guess, seed: int) -> Guess:
    guess = best = survey.guess
    for tests in alphabets(guess, survey.clues, survey.hints):
        for attempt in range(3):
            machine = learn_machine(guess, survey.context, tests, seed + attempt)
            if machine.size < 2:
                break
            found = guess.having(*guess.registers, machine)
            log.debug(
                "%.0f nats, %d errors, %d states on %s",
                found.cost,
                found.errors,
                machine.size,
                tests,
            )
            promising = guess.cost - found.cost > 0.4 * (guess.cost - rival.cost)
            if found.cost < rival.cost:
                found = _revised(found, survey.pool)
            best = min(best, found, key=lambda each: each.cost)
            if best.cost < rival.cost and (
                best.errors < 5 or _Survey.of(best).strength < SIGNIFICANT
            ):
                return best
            if not promising:
                break
    return best
