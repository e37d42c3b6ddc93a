"""Columns that are worked out from others, so that one condition can test several."""

from dataclasses import dataclass
from operator import index
from typing import TYPE_CHECKING, Any

from brain.learners.rules.condition import Condition, Row, finite

if TYPE_CHECKING:
    from brain.learners.rules.table import Column, Table


@dataclass(frozen=True, slots=True)
class Sum:
    """A weighted sum. It is not observed where one of its terms is not."""

    column: int
    terms: tuple[tuple[int, float], ...]

    def columns(self) -> set[int]:
        return {column for column, _ in self.terms}

    def value(self, row: Row) -> float:
        total = 0.0
        for column, weight in self.terms:
            total += weight * row[column]
        return total

    def values(self, table: Table) -> Column:
        from brain.learners.rules.table import Column  # serving needs no numpy

        first, *others = (weight * table[column].values for column, weight in self.terms)
        return Column(sum(others, first), familiar=True)

    def to_data(self) -> dict[str, Any]:
        return {"column": self.column, "sum": self.terms}


@dataclass(frozen=True, slots=True)
class Both:
    """1 where two conditions hold, else 0."""

    column: int
    first: Condition
    second: Condition

    def columns(self) -> set[int]:
        return {self.first.column, self.second.column}

    def value(self, row: Row) -> float:
        return self.first.holds(row) and self.second.holds(row)

    def values(self, table: Table) -> Column:
        from brain.learners.rules.table import Column, holds  # serving needs no numpy

        first, second = (holds(c, table[c.column].values) for c in (self.first, self.second))
        return Column((first & second).astype(float), categorical=True, familiar=True)

    def to_data(self) -> dict[str, Any]:
        return {"column": self.column, "both": [self.first.to_data(), self.second.to_data()]}


type Derived = Sum | Both


def derived_from_data(data: Any) -> Derived:
    if "both" in data:
        return Both(index(data["column"]), *map(Condition.from_data, data["both"]))
    return Sum(index(data["column"]), tuple((index(k), finite(w)) for k, w in data["sum"]))
