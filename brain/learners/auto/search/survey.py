"""What can be told of one guess's errors, and the registers that would best mend them."""

from dataclasses import dataclass
from functools import cached_property

from brain.learners.auto.registers import Delay, Register
from brain.learners.auto.search.climbing import Scorer
from brain.learners.auto.search.context import Context
from brain.learners.auto.search.events import Pool, make_pool
from brain.learners.auto.search.probes import (
    SIGNIFICANT,
    Clue,
    find_clues,
    find_hints,
    interacting_lags,
)
from brain.learners.auto.search.problem import Guess
from brain.learners.auto.search.quantities import sums, tallies, tanks
from brain.learners.auto.search.templates import drafts
from brain.learners.rules.condition import Condition


@dataclass(frozen=True)
class Survey:
    guess: Guess
    context: Context
    hints: list[Condition]
    clues: list[Clue]
    pool: Pool

    @classmethod
    def of(cls, guess: Guess) -> Survey:
        context, hints = Context.of(guess), list[Condition]()
        if guess.error_rate > 0.03:
            hints, context = find_hints(guess.problem, context)
        clues = find_clues(guess, context) if context.size else []
        return cls(guess, context, hints, clues, make_pool(guess, clues, hints))

    @property
    def is_puzzling(self) -> bool:
        """Whether the past bears on the errors, which it does not on mere slips."""
        return any(clue.strength > SIGNIFICANT for clue in self.clues)

    @cached_property
    def plain(self) -> list[Guess]:
        """The guess with one more register of a common kind, the cheapest first."""
        guess, found = self.guess, list(self._leaders)
        if found and guess.error_rate > 0.1:
            lags = interacting_lags(guess.problem, self._quick.context)
            found += [Delay(guess.free_column, source, lag) for source, lag in lags]
        return self._with_each(found)

    @cached_property
    def bold(self) -> list[Guess]:
        """The same, where the register may have any updates that a climb reaches."""
        climbed = [self._quick.climbed(each, self.pool, 2) for each in self._leaders[:3]]
        found = self._with_each([each for each in climbed if each not in self._leaders])
        return sorted(self.plain + found, key=lambda each: each.cost)

    def _with_each(self, registers: list[Register]) -> list[Guess]:
        guesses = [self.guess.having(*self.guess.registers, each) for each in registers]
        return sorted(guesses, key=lambda each: each.cost)

    @cached_property
    def _quick(self) -> Scorer:
        return Scorer(self.guess, self.context.opening(700))

    @cached_property
    def _leaders(self) -> list[Register]:
        """The best draft of each of the best few kinds, with its numbers tuned."""
        if not self.context.size:
            return []
        quick, full = self._quick, Scorer(self.guess, self.context)
        given = self.guess.free_column, self.pool, self.guess
        kinds = drafts(self.guess, self.pool, self.clues)
        kinds += [sums(*given), tanks(*given), tallies(*given, quick.context)]
        shortlists = [sorted(kind, key=quick.score)[-4:] for kind in kinds]
        best = [max(some, key=full.score) for some in shortlists if some]
        best = sorted(best, key=full.score, reverse=True)[:5]
        tuned = [max(each, quick.tuned(each), key=full.score) for each in best]
        return sorted(tuned, key=full.score, reverse=True)
