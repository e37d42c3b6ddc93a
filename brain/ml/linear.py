"""Weighted sums of a row's columns."""

from math import inf
from typing import Any

from brain.core.stored import Finite, Stored, require
from brain.ml.condition import Row

TOLERANCE = 1e-3
"""How far a number may be from a formula, and still follow it."""

type Terms = tuple[tuple[int, Finite], ...]
"""Columns, each with its weight."""


class Linear(Stored, frozen=True, tag="linear"):
    """A constant, or a weighted sum of columns, kept within limits."""

    offset: Finite
    terms: Terms = ()
    low: float = -inf
    high: float = inf

    def __post_init__(self) -> None:
        require(inf != self.low <= self.high != -inf, "a formula's limits are wrong")

    def columns(self) -> set[int]:
        return {column for column, _ in self.terms}

    def value(self, row: Row) -> float:
        """NaN where an input is not observed."""
        value = self.offset
        for column, slope in self.terms:
            value += slope * row[column]
        return self.low if value < self.low else self.high if value > self.high else value

    def values(self, columns: Any, size: int) -> Any:
        """`value` for a map of whole columns."""
        import numpy as np

        with np.errstate(all="ignore"):
            products = (slope * columns[column] for column, slope in self.terms)
            return sum(products, np.full(size, self.offset)).clip(self.low, self.high)
