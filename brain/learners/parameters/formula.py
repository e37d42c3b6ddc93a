"""Formulas: how one parameter of an action follows from a row."""

from dataclasses import dataclass
from math import inf
from operator import index
from typing import TYPE_CHECKING, Any

from brain.learners.rules.condition import Row, finite
from brain.learners.rules.wording import Words, number

if TYPE_CHECKING:
    from brain.learners.rules.estimator import Estimator

TOLERANCE = 1e-3
"""How far a parameter may be from its formula, and still follow it."""


@dataclass(frozen=True, slots=True)
class Linear:
    """A constant, or a weighted sum of columns, kept within limits."""

    offset: float
    terms: tuple[tuple[int, float], ...] = ()
    low: float = -inf
    high: float = inf

    def columns(self) -> set[int]:
        return {column for column, _ in self.terms}

    def value(self, row: Row) -> float:
        """NaN where an input is not observed."""
        value = self.offset
        for column, slope in self.terms:
            value += slope * row[column]
        return self.low if value < self.low else self.high if value > self.high else value

    def describe(self, words: Words) -> str:
        text, low, high = words.sum([*self.terms, (None, self.offset)]), self.low, self.high
        if not self.terms or (low, high) == (-inf, inf):
            return text
        if -inf < low and high < inf:
            return f"clip({text}, {number(low)}, {number(high)})"
        return f"min({text}, {number(high)})" if high < inf else f"max({text}, {number(low)})"

    def to_data(self) -> dict[str, Any]:
        return {"offset": self.offset, "terms": self.terms, "limits": [self.low, self.high]}


@dataclass(frozen=True, slots=True, eq=False)
class Regression:
    """An estimate, for a parameter that follows no formula."""

    estimator: Estimator
    low: float
    high: float

    def columns(self) -> set[int]:
        return self.estimator.columns()

    def value(self, row: Row) -> float:
        return max(self.low, min(self.high, self.estimator.outputs(row)[0]))

    def describe(self, words: Words) -> str:
        return f"an estimate from {words.columns(self.columns())}"

    def to_data(self) -> dict[str, Any]:
        return {"estimator": self.estimator.to_data(), "limits": [self.low, self.high]}


type Formula = Linear | Regression


def formula_from_data(data: Any) -> Formula:
    low, high = map(float, data["limits"])
    if not low <= high or low == inf or high == -inf:
        raise ValueError("a formula's limits are wrong")
    if "estimator" in data:
        from brain.learners.rules.estimator import Estimator  # formulas alone need no numpy

        return Regression(Estimator.from_data(data["estimator"], 1), finite(low), finite(high))
    terms = tuple((index(column), finite(slope)) for column, slope in data["terms"])
    return Linear(finite(data["offset"]), terms, low, high)
