"""Scoring registers within a context, and hill-climbing from one to a better one."""

from collections.abc import Iterable

import numpy as np

from brain.learners.auto.registers import Register
from brain.learners.auto.search.context import Context
from brain.learners.auto.search.edits import rewirings, tunings
from brain.learners.auto.search.events import Pool
from brain.learners.auto.search.prices import price
from brain.learners.auto.search.problem import Guess
from brain.learners.auto.search.running import Runner
from brain.learners.rules.condition import roundest

_MOST_TUNINGS = 12


class Scorer:
    def __init__(self, guess: Guess, context: Context) -> None:
        self.table, self.context = guess.table, context
        self.runner = Runner(guess.table, guess.problem.ages[: context.end])
        self._scores: dict[Register, float] = {}

    def score(self, register: Register) -> float:
        """The nats that it would save, less its price."""
        score = self._scores.get(register)
        if score is None:
            gain = self.context.gain(self.runner.run(register))
            score = self._scores[register] = gain - price(register, self.table)
        return score

    def tuned(self, register: Register) -> Register:
        for _ in range(_MOST_TUNINGS):
            better = self._best(register, tunings(register, self.table, self.runner.run(register)))
            if better is register:
                break
            register = better
        return register

    def climbed(self, register: Register, pool: Pool, steps: int) -> Register:
        register = self.tuned(register)
        for _ in range(steps):
            edits = rewirings(register, pool, self.table, self._marks(register))
            # A new part may pay only once its numbers are right, so a few are tuned.
            leading = sorted(dict.fromkeys(edits), key=self.score, reverse=True)[:2]
            better = self._best(register, map(self.tuned, leading))
            if better is register:
                break
            register = better
        return register

    def _best(self, register: Register, others: Iterable[Register]) -> Register:
        best = max(others, key=self.score, default=register)
        return best if self.score(best) > self.score(register) + 0.05 else register

    def _marks(self, register: Register) -> list[float]:
        values = self.runner.run(register)
        order = np.argsort(values).astype(np.int32)
        _, place = self.context.cut(values, order, self.context.slots(len(values)))
        if place < 0 or not np.isfinite(low := float(values[order[place]])):
            return [0.0]
        return list({0.0, low, roundest(low - abs(low) * 0.02, low + abs(low) * 0.02)})
