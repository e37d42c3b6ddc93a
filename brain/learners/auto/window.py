"""The last resort: the last few steps as they were, for an expert that no small memory explains."""

from brain.learners.auto.registers import Delay
from brain.learners.auto.search.problem import Guess
from brain.learners.auto.search.survey import Survey

_STEPS = 9
_MOST_SOURCES = 4
_MANY_ERRORS = 0.04


def window(guess: Guess) -> list[Delay]:
    """Over the columns whose past bears on the guess's errors. Empty where they are only slips."""
    if not guess.registers or guess.error_rate < _MANY_ERRORS:
        return []
    survey = Survey.of(guess)
    if not survey.is_puzzling:
        return []
    lags = [(key, n) for key in survey.pool.sources[:_MOST_SOURCES] for n in range(1, _STEPS + 1)]
    return [Delay(column, *lag) for column, lag in enumerate(lags, guess.free_column)]
