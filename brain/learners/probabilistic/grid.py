"""Features as discrete variables, and the grid of their combinations."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from math import isnan, prod

import numpy as np

from brain.core.schema import UNSEEN, Feature, Schema
from brain.core.stored import Finite, Stored, require, within
from brain.learners.scoring import Row
from brain.ml.arrays import Floats, Longs
from brain.ml.dataset import Dataset

UNKNOWN = -1
"""The level of a value that a scale has no place for."""

MOST_WHOLE_NUMBERS = 12
"""A number is discrete if it is always whole, and has at most this many values."""


class Scale(Stored, frozen=True):
    """The levels of one feature: its own values, or the ranges between thresholds."""

    feature: Feature
    place: int
    marks: tuple[Finite, ...]
    """The values of a discrete feature, or else the thresholds, ascending."""
    discrete: bool
    missing: bool
    """Whether *not observed* is a level, the last."""

    @classmethod
    def whole(cls, dataset: Dataset, place: int) -> Scale:
        """A level for each value of a discrete feature, and one for all of a continuous one."""
        feature, column = dataset.schema.features[place], dataset.values[:, place]
        observed = column[~np.isnan(column)]
        values = np.unique(observed)
        discrete = feature.kind != "number" or (
            len(values) <= MOST_WHOLE_NUMBERS and bool((values == values.round()).all())
        )
        marks = tuple(values.tolist()) if discrete else ()
        return cls(feature, place, marks, discrete, len(observed) < len(column))

    @cached_property
    def cuts(self) -> tuple[float, ...]:
        """A new value of a discrete number goes to the nearest that is known."""
        return (
            tuple(a / 2 + b / 2 for a, b in pairwise(self.marks)) if self.discrete else self.marks
        )

    @cached_property
    def size(self) -> int:
        return len(self.cuts) + 1 + self.missing

    def level(self, row: Row) -> int:
        value = row[self.place]
        if isnan(value):
            return self.size - 1 if self.missing else UNKNOWN
        if value == UNSEEN and self.feature.kind == "category" and value not in self.marks:
            return UNKNOWN
        return bisect_right(self.cuts, value)

    def levels(self, values: Floats) -> Longs:
        """`level` for each row of training data."""
        column = values[:, self.place]
        levels = np.searchsorted(np.array(self.cuts), column, side="right")
        return np.where(np.isnan(column), self.size - 1 if self.missing else UNKNOWN, levels)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        marks = [f"{mark:.12g}" for mark in self.marks]
        if self.discrete and self.feature.kind == "category":
            labels = ["other" if x == UNSEEN else self.feature.values[int(x)] for x in self.marks]
        elif self.discrete and self.feature.kind == "flag":
            labels = ["true" if mark else "false" for mark in self.marks]
        elif self.discrete:
            labels = marks
        elif marks:
            between = [f"{low} to {high}" for low, high in pairwise(marks)]
            labels = [f"below {marks[0]}", *between, f"from {marks[-1]}"]
        else:
            labels = ["observed"]
        return (*labels, "not observed") if self.missing else tuple(labels)

    def describe(self, level: int) -> str:
        if level == UNKNOWN:
            return f"{self.feature.name} unknown"
        one_value = self.discrete and level < len(self.marks)
        return f"{self.feature.name}{'=' if one_value else ' '}{self.labels[level]}"

    def check(self, schema: Schema) -> None:
        known = (
            0 <= self.place < len(schema.features) and schema.features[self.place] == self.feature
        )
        rising = all(a < b for a, b in pairwise(self.marks))
        require(known and rising and len(self.labels) == self.size, "levels do not fit a feature")


class Grid(Stored, frozen=True):
    """Every combination of the levels of some features. Each is a cell: a row of a table."""

    scales: tuple[Scale, ...] = ()

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(scale.size for scale in self.scales)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def names(self) -> list[str]:
        return [scale.feature.name for scale in self.scales]

    def cell(self, row: Row) -> tuple[int, ...]:
        return tuple([scale.level(row) for scale in self.scales])

    def numbers(self, values: Floats) -> Longs:
        """The number of each training row's cell, with the last scale counting fastest."""
        numbers = np.zeros(len(values), np.int64)
        for scale in self.scales:
            numbers = numbers * scale.size + scale.levels(values)
        return numbers

    def replacing(self, scale: Scale) -> Grid:
        """With this scale for its feature. A scale of one level tells nothing, and is left out."""
        scales = {each.place: each for each in (*self.scales, scale)}
        return Grid(tuple(scales[place] for place in sorted(scales) if scales[place].size > 1))

    def describe(self, cell: Sequence[int]) -> str:
        parts = (scale.describe(level) for scale, level in zip(self.scales, cell, strict=True))
        return ", ".join(parts) or "any percept"

    def check(self, schema: Schema) -> None:
        for scale in self.scales:
            scale.check(schema)


class Alphabet(Stored, frozen=True, eq=False):
    """The cells that training showed, commonest first. Each is a symbol that a machine reads."""

    grid: Grid
    cells: Longs

    def check(self, schema: Schema) -> None:
        self.grid.check(schema)
        require(is_table(self.cells, list(map(range, self.grid.shape))), "a cell is off its grid")

    @cached_property
    def _symbols(self) -> dict[tuple[int, ...], int]:
        return {tuple(cell): symbol for symbol, cell in enumerate(self.cells.tolist())}

    def __len__(self) -> int:
        return len(self.cells)

    @classmethod
    def of(cls, grid: Grid, values: Floats) -> tuple[Alphabet, Longs]:
        """The alphabet of these rows, and each row's symbol."""
        _, first, found, counts = np.unique(grid.numbers(values), True, True, True)
        order = np.argsort(-counts, kind="stable")
        cells = np.array([grid.cell(row) for row in values[first[order]].tolist()], np.int64)
        return cls(grid, cells), np.argsort(order)[found]

    def symbol(self, row: Row) -> int:
        """A new percept reads as the known one that differs from it in the fewest features."""
        cell = self.grid.cell(row)
        if cell in self._symbols:
            return self._symbols[cell]
        return int((self.cells != cell).sum(axis=1).argmin())

    def describe(self, symbol: int) -> str:
        return self.grid.describe(self.cells[symbol].tolist())


def is_table(codes: Longs, ranges: Sequence[range]) -> bool:
    """Whether it has one row or more, and each column stays within its range."""
    lows, highs = [each.start for each in ranges], [each.stop - 1 for each in ranges]
    return within(codes, lows, highs, None, len(ranges)) and len(codes) > 0
