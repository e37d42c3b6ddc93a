"""Conditions on one column of a row."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from math import ceil, floor, isfinite, log, log10
from typing import Any, Protocol


class Row(Protocol):
    """Numbers by column, with NaN for not observed."""

    def __getitem__(self, column: int, /) -> float: ...


COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MIRRORED = {"<": operator.gt, "<=": operator.ge, ">": operator.lt, ">=": operator.le}
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "in": "not in", "not in": "in"}


@dataclass(frozen=True, slots=True)
class Condition:
    column: int
    op: str
    operand: Any
    """A threshold, or the tuple of values for `in` and `not in`."""
    unseen: bool = False
    """Whether it holds where the column is not observed."""
    test: Callable[[float], bool] = field(init=False, repr=False, compare=False)
    """Whether it holds of an observed value. A built-in, since every decision calls several."""

    def __post_init__(self) -> None:
        if self.op == "in":
            test = frozenset(self.operand).__contains__
        elif self.op != "not in":
            test = partial(_MIRRORED[self.op], self.operand)
        elif len(self.operand) < 2:
            test = partial(operator.ne, *self.operand or [None])
        else:
            test = partial(_is_outside, self.operand)
        object.__setattr__(self, "test", test)

    @classmethod
    def seen(cls, column: int) -> Condition:
        return cls(column, "not in", ())

    @classmethod
    def among(cls, column: int, *values: float) -> Condition:
        return cls(column, "in", tuple(sorted(map(float, values))))

    @classmethod
    def below(cls, column: int, low: float, high: float, unseen: bool = False) -> Condition:
        """Holds for `low` and not for `high`, with the threshold at the roundest number."""
        threshold = roundest(low, high)
        return cls(column, "<" if threshold == high else "<=", threshold, unseen)

    @property
    def is_threshold(self) -> bool:
        return not self.op.endswith("in")

    def holds(self, row: Row) -> bool:
        value = row[self.column]
        return self.test(value) if value == value else self.unseen

    def __invert__(self) -> Condition:
        return replace(self, op=_OPPOSITES[self.op], unseen=not self.unseen)

    def to_data(self) -> list[Any]:
        return [self.column, self.op, self.operand, self.unseen]

    @classmethod
    def from_data(cls, data: Any) -> Condition:
        column, op, operand, unseen = data
        operand = tuple(map(finite, operand)) if op.endswith("in") else finite(operand)
        return cls(operator.index(column), op, operand, bool(unseen))


def _is_outside(values: tuple[float, ...], value: float) -> bool:
    return value not in values


def finite(value: Any) -> float:
    """A stored number, checked."""
    if not isfinite(value):
        raise ValueError(f"{value} is not a finite number")
    return float(value)


def significant_digits(number: float) -> str:
    return f"{abs(number):.9e}"[:11].replace(".", "").rstrip("0")


def digits_cost(number: float) -> float:
    """Nats to write a number's digits."""
    digits = significant_digits(number)
    return 0.0 if digits == "1" else log(10) * len(digits)


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` to `high`; of several, the most central.

    Experts are written with round numbers, so this beats the midpoint on unseen data.
    """
    if low <= 0 <= high:
        return 0.0
    top = floor(log10(max(abs(low), abs(high))))
    for exponent in range(top, max(top - 16, -300), -1):
        for unit in (10.0**exponent, 10.0**exponent / 2):
            first, last = ceil(low / unit - 1e-9), floor(high / unit + 1e-9)
            number = round((first + last) // 2 * unit, 1 - exponent)
            if first <= last and low <= number <= high:
                return number
    return low
