"""Training steps as numbered columns, which is how trees and programs see them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from brain.core.schema import Feature
from brain.ml.arrays import Codes, Floats, Mask, Reals, Rows
from brain.ml.condition import Condition


@dataclass(frozen=True, eq=False)
class Column:
    values: Floats
    categorical: bool = False
    familiar: bool = False
    """Known to matter to the expert, and so preferred where several columns explain as much."""

    def at(self, rows: Rows | slice) -> Column:
        return replace(self, values=self.values[rows])

    @cached_property
    def order(self) -> Codes:
        """The rows by rising value, with the unobserved ones last."""
        return np.argsort(self.values).astype(np.int32)

    @cached_property
    def rising(self) -> Floats:
        return self.values[self.order]

    @cached_property
    def levels(self) -> Floats:
        """The distinct observed values, rising."""
        return np.unique(self.values[~np.isnan(self.values)])

    @cached_property
    def places(self) -> Rows:
        """Each value's place in `levels`, or one past them where it is not observed."""
        return np.searchsorted(self.levels, self.values)

    @cached_property
    def hides(self) -> bool:
        return bool(np.isnan(self.values).any())

    @property
    def varies(self) -> bool:
        """Whether it tells any step from another."""
        first = self.values[0]
        return bool((self.values != first if first == first else self.values == self.values).any())


type Table = Mapping[int, Column]


def feature_column(feature: Feature, values: Reals) -> Column:
    return Column(np.ascontiguousarray(values, np.float64), feature.kind != "number")


def holds(condition: Condition, table: Table, rows: Rows | slice = slice(None)) -> Mask:
    mask: Mask = condition.mask(table[condition.column].values[rows])
    return mask


def sides(condition: Condition, table: Table, rows: Rows) -> tuple[Rows, Rows]:
    """The rows at which it holds, and the others."""
    mask = holds(condition, table, rows)
    return rows[mask], rows[~mask]


def matrix(table: Table, keys: tuple[int, ...], rows: Rows) -> Floats:
    return np.array([table[key].values[rows] for key in keys]).reshape(len(keys), len(rows)).T


@dataclass(frozen=True)
class Examples:
    """Steps to learn a label from."""

    table: Table
    labels: Codes
    """For every row of the table. Each is under `kinds`."""
    kinds: int
    rows: Rows

    def at(self, rows: Rows) -> Examples:
        return Examples(self.table, self.labels, self.kinds, rows)

    def reading(self, table: Table) -> Examples:
        return Examples(table, self.labels, self.kinds, self.rows)

    def sides(self, condition: Condition) -> list[Examples]:
        return list(map(self.at, sides(condition, self.table, self.rows)))

    @property
    def truth(self) -> Codes:
        return self.labels[self.rows]
