"""Conditions on one column of a row."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, Protocol

from brain.core.stored import Finite, Stored
from brain.ml.rounding import roundest


class Row(Protocol):
    """Numbers by column, with NaN for not observed."""

    def __getitem__(self, column: int, /) -> float: ...


type Comparison = Literal["<", "<=", ">", ">=", "in", "not in"]

_MIRRORED = {"<": operator.gt, "<=": operator.ge, ">": operator.lt, ">=": operator.le}
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "in": "not in", "not in": "in"}


class Condition(Stored, frozen=True, array_like=True, cache_hash=True):
    column: int
    op: Comparison
    threshold: Finite = 0.0
    values: tuple[Finite, ...] = ()
    """For `in` and `not in`."""
    unseen: bool = False
    """Whether it holds where the column is not observed."""

    @classmethod
    def seen(cls, column: int) -> Condition:
        return cls(column, "not in")

    @classmethod
    def among(cls, column: int, *values: float) -> Condition:
        return cls(column, "in", values=tuple(sorted(map(float, values))))

    @classmethod
    def below(cls, column: int, low: float, high: float, unseen: bool = False) -> Condition:
        """Holds for `low` and not for `high`, with the threshold at the roundest number."""
        threshold = roundest(low, high)
        return cls(column, "<" if threshold == high else "<=", threshold, unseen=unseen)

    @property
    def is_threshold(self) -> bool:
        return self.op in _MIRRORED

    @property
    def is_presence(self) -> bool:
        """Whether it only asks if the column is observed."""
        return not (self.values or self.is_threshold)

    def __invert__(self) -> Condition:
        return self.but(op=_OPPOSITES[self.op], unseen=not self.unseen)

    def test(self) -> Callable[[float], bool]:
        """Whether it holds of an observed value. A built-in, since every decision calls several."""
        values = self.values
        if self.is_threshold:
            return partial(_MIRRORED[self.op], self.threshold)
        if self.op == "in":
            return frozenset(values).__contains__
        return (
            partial(_is_outside, values) if values[1:] else partial(operator.ne, *values or [None])
        )

    def holds(self, row: Row) -> bool:
        value = row[self.column]
        return self.test()(value) if value == value else self.unseen

    def mask(self, values: Any) -> Any:
        """`holds` for an array of its column's values."""
        if self.is_threshold:
            mask = _MIRRORED[self.op](self.threshold, values)
        else:
            mask = values < values
            for value in self.values:
                mask |= values == value
            if self.op == "not in":
                mask = ~mask & (values == values)
        return mask | (values != values) if self.unseen else mask


type Event = tuple[Condition, ...]
"""Conditions that must all hold. With none, it happens at every step."""


def _is_outside(values: tuple[float, ...], value: float) -> bool:
    return value not in values
