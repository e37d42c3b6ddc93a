"""When a policy's action counts as the expert's: the same name, and every parameter near."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from statistics import median_low, pstdev
from typing import Any

import numpy as np

from brain.core.action import EXACT_WITHIN, Action
from brain.evaluation.tally import Moves, Param
from brain.ml.arrays import Mask

NEAR = 0.25
"""Two numbers are near if they differ by no more than this many of the expert's deviations."""


@dataclass(frozen=True)
class ParamScore:
    """Over the steps at which both took the action."""

    error: float | None
    """The mean absolute error, or the share wrong. None if the policy never took it there."""
    constant_error: float


class Yardstick:
    """An expert's moves, against which others are measured."""

    def __init__(self, expert: Moves) -> None:
        self._expert = expert
        self._names = np.array(expert.names, object)
        self._tolerances = {
            param: NEAR * pstdev(values.values()) + EXACT_WITHIN
            for param, values in expert.params.items()
            if are_numbers(values.values())
        }

    def same_name(self, moves: Moves) -> Mask:
        same: Mask = self._names == np.array(moves.names, object)
        return same

    def agree(self, expected: Action, answer: Action) -> bool:
        return expected.name == answer.name and not any(
            self._far((expected.name, key), value, answer.params.get(key))
            for key, value in expected.params.items()
        )

    def agrees(self, moves: Moves) -> Mask:
        agreed = self.same_name(moves)
        for param, values in self._expert.params.items():
            given = moves.params.get(param, {})
            agreed[[at for at, x in values.items() if self._far(param, x, given.get(at))]] = False
        return agreed

    def changes(self) -> Mask:
        """Where doing as at the step before would not agree."""
        repeated = Moves(self._expert.names[:1] + self._expert.names[:-1])
        for param, values in self._expert.params.items():
            repeated.params[param] = {at + 1: value for at, value in values.items()}
        return ~self.agrees(repeated)

    def param_scores(self, moves: Moves) -> dict[Param, ParamScore]:
        scores = {}
        for param, values in sorted(self._expert.params.items()):
            given, numeric = moves.params.get(param, {}), param in self._tolerances
            shared = {at: x for at, x in values.items() if moves.names[at] == param[0]}
            errors = [_error(x, given.get(at), numeric) for at, x in shared.items()]
            constant = _constant_error((shared or values).values())
            scores[param] = ParamScore(_mean(errors) if errors else None, constant)
        return scores

    def _far(self, param: Param, value: Any, answer: object) -> bool:
        numeric = param in self._tolerances
        return answer is None or _error(value, answer, numeric) > self._tolerances.get(param, 0)


def are_numbers(values: Collection[object]) -> bool:
    return not any(isinstance(value, bool | str) for value in values)


def _error(value: Any, answer: object, numeric: bool) -> float:
    """A number that is not given counts as zero."""
    if numeric:
        return float(abs(value - (answer if isinstance(answer, int | float) else 0.0)))
    return float(value != answer)


def _constant_error(values: Collection[Any]) -> float:
    """Of the median, or of the commonest value."""
    numeric = are_numbers(values)
    best = median_low(values) if numeric else Counter(values).most_common(1)[0][0]
    return _mean([_error(value, best, numeric) for value in values])


def _mean(errors: list[float]) -> float:
    return sum(error / len(errors) for error in errors)  # the plain sum may overflow
