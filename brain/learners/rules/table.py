"""Training steps as columns, and conditions applied to whole columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.learners.dataset import Dataset
from brain.learners.rules.condition import COMPARISONS, Condition
from brain.learners.rules.tree import Tree

type Floats = NDArray[np.float64]
type Codes = NDArray[np.int32]
type Mask = NDArray[np.bool_]
type Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Column:
    values: Floats
    categorical: bool = False
    familiar: bool = False
    """Known to matter to the expert, and so preferred where several columns explain as much."""

    @cached_property
    def order(self) -> Codes:
        """The rows by rising value, with the unobserved ones last."""
        return np.argsort(self.values).astype(np.int32)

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
        return self.hides or bool((self.values != self.values[0]).any())


type Table = Mapping[int, Column]


@dataclass(frozen=True)
class Targets:
    """What to predict at each step: a number if `width` is 1, else one of so many labels."""

    values: NDArray[Any]
    width: int


def feature_table(dataset: Dataset) -> dict[int, Column]:
    """A column for each feature, under its place in the schema."""
    return {
        place: Column(np.ascontiguousarray(dataset.values[:, place]), feature.kind != "number")
        for place, feature in enumerate(dataset.schema.features)
    }


def holds(condition: Condition, values: Floats) -> Mask:
    """`Condition.holds` for each of its column's values."""
    mask: Mask
    if condition.is_threshold:
        mask = COMPARISONS[condition.op](values, condition.operand)
    else:
        mask = np.zeros(len(values), np.bool_)
        for value in condition.operand:
            mask |= values == value
        if condition.op == "not in":
            mask = ~mask & (values == values)
    return mask | np.isnan(values) if condition.unseen else mask


def sides(condition: Condition, table: Table, rows: Rows) -> tuple[Rows, Rows]:
    """The rows at which it holds, and the others."""
    mask = holds(condition, table[condition.column].values[rows])
    return rows[mask], rows[~mask]


def leaf_rows(tree: Tree, table: Table, rows: Rows) -> list[tuple[Tree, Rows]]:
    """Each leaf, with those of the rows that reach it."""
    if tree.condition is None:
        return [(tree, rows)]
    yes, no = sides(tree.condition, table, rows)
    return leaf_rows(tree.branches[0], table, yes) + leaf_rows(tree.branches[1], table, no)


def predicted(tree: Tree, table: Table, rows: Rows) -> Codes:
    """The tree's label for each of the rows."""
    labels = np.empty(rows.max(initial=0) + 1, np.int32)
    for leaf, reached in leaf_rows(tree, table, rows):
        labels[reached] = leaf.label
    return labels[rows]
