"""Steps sorted into cells, within which a new column is scored far faster than by a new tree."""

from functools import cached_property
from math import ceil, floor, log, log1p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.ml import splits
from brain.ml.arrays import Codes, Floats, Rows
from brain.ml.table import Column, Examples, sides
from brain.ml.tree import Tree
from brain.support.compiled import compiled

_MOST_CELLS = 200
_MOST_KINDS = 12
_PRIOR = 0.15


def errors_price(errors: float, steps: int) -> float:
    """Nats beyond the labels' own. One error spoils a run, so the last few count the most."""
    few = 0.02 * steps
    return 3 * few * log1p(errors / few)


class Cells:
    """Only the cells with more than one label are kept, since the rest have nothing to gain."""

    def __init__(self, rows: Rows, cells: NDArray[Any], labels: NDArray[Any]) -> None:
        cells = np.unique(cells, return_inverse=True)[1]
        width = int(labels.max(initial=0)) + 1
        size = (cells.max(initial=0) + 1) * width
        counts = np.bincount(cells * width + labels, minlength=size).reshape(-1, width)
        errors = counts.sum(axis=1) - counts.max(axis=1)
        kept = np.argsort(-errors, kind="stable")[: min(_MOST_CELLS, np.count_nonzero(errors))]
        places = np.full(len(counts), -1)
        places[kept] = np.arange(len(kept))
        ranks = np.argsort(np.argsort(-counts, axis=1, kind="stable"), axis=1)
        inside = places[cells] >= 0
        self.rows = rows[inside]
        self.cells = places[cells[inside]]
        self.labels = np.minimum(ranks[cells[inside], labels[inside]], _MOST_KINDS - 1)
        """By rank within the cell, so that 0 is its commonest."""
        self.size, self.kinds = len(kept), int(self.labels.max(initial=0)) + 1
        bins = 256 if self.size * self.kinds <= 160 else 64
        self._steps = np.array([self.rows, self.cells, self.labels], np.int32)
        self._sizes = np.array([self.size, self.kinds, bins], np.int32)
        self._tally = np.zeros((self.size * bins + 2) * (self.kinds + 1), np.int32)
        self._code = splits.dirichlet_code(len(self.rows).bit_length(), self.kinds, _PRIOR)

    @classmethod
    def of(cls, tree: Tree, examples: Examples, free: int | None = None) -> Cells:
        """A cell for each leaf.

        With a `free` column, for each set of leaves that a step could reach if that column had
        any value: the cells in which to look for a better version of it.
        """
        cells, random = np.zeros(len(examples.labels), np.int64), np.random.default_rng(0)

        def visit(node: Tree, rows: Rows) -> None:
            if (condition := node.condition) is None:
                cells[rows] += random.integers(2**40)
                return
            parts = (
                [rows] * 2 if condition.column == free else sides(condition, examples.table, rows)
            )
            for branch, part in zip(node.branches, parts, strict=True):
                visit(branch, part)

        visit(tree, examples.rows)
        return cls(examples.rows, cells[examples.rows], examples.truth)

    @property
    def end(self) -> int:
        """How many steps a column must have, to be scored here."""
        return int(self.rows.max(initial=0)) + 1

    def refined(self, parts: NDArray[Any]) -> Cells:
        """With each cell divided further. `parts` has a small whole number for each row."""
        return Cells(self.rows, self.cells * 1024 + parts, self.labels)

    def first(self, count: int) -> Cells:
        return Cells(self.rows[:count], self.cells[:count], self.labels[:count])

    def opening(self, errors: int) -> Cells:
        """The first steps that hold this many errors: enough to rank candidates by."""
        return self.first(max(2500, int(np.searchsorted(np.cumsum(self.labels > 0), errors))))

    def gain(self, values: Floats) -> float:
        """The nats that a column saves, if each cell may ask one question of it."""
        return _gain(values, self._steps, self._sizes, self._code, self._tally)

    def slots(self, length: int) -> Codes:
        """For `cuts`: each step's cell and label as one number, or -1."""
        slots = np.full(length, -1, np.int32)
        slots[self.rows] = self.cells * (self.kinds + 1) + self.labels
        return slots

    def cuts(self, columns: list[Column], slots: Codes) -> list[tuple[float, int]]:
        """What one threshold on each column saves beyond chance, and the last place below it."""
        counts = splits.slot_counts(slots, self.size, self.kinds)
        how = slots, self.kinds, splits.entropy_code(len(slots).bit_length()), counts
        found = (splits.best_cut(column.rising, column.order, *how) for column in columns)
        return [(saved - self._chance, place) for saved, place in found]

    @cached_property
    def _chance(self) -> float:
        freedom = np.count_nonzero(np.bincount(self.cells * self.kinds + self.labels)) - self.size
        return float(freedom / 2 + 2.5 * np.sqrt(freedom))

    @cached_property
    def earlier(self) -> Rows:
        """For each row, the place of the row before it in the same cell, or -1."""
        order = np.argsort(self.cells.astype(np.int16), kind="stable")
        earlier = np.full(len(order), -1)
        same = self.cells[order[1:]] == self.cells[order[:-1]]
        earlier[order[1:][same]] = order[:-1][same]
        return earlier


@compiled
def _gain(values: Floats, steps: Codes, sizes: Codes, costs: Floats, tally: Codes) -> float:
    """The nats that these values save, over all cells.

    `steps` holds rows, their cells and their labels; `sizes` the numbers of cells, labels and
    bins; `costs` the Dirichlet terms of a count and of a total. Each cell takes the best of no
    split, a threshold, one value against the rest, and a leaf for each value.
    """
    rows, cells, kinds, bins = steps[0], sizes[0], sizes[1], sizes[2]
    low, high, whole = 1e300, -1e300, True
    for row in rows:
        value = values[row]
        low = value if value < low else low
        high = value if value > high else high
        whole &= not value > floor(value if -1e15 < value < 1e15 else 0.0)
    if not low <= high or not high - low < 1e300:
        return 0.0
    scale = 1.0
    if whole and high - low < bins - 1:
        bins = int(high - low) + 2
    elif high - low > 1e-200:
        scale = (bins - 3) / (high - low)
    origin = ceil(low * scale) - 1  # so that no bin holds values on both sides of zero
    width = kinds + 1  # a bin's counts, and then their total
    for at in range((cells * bins + 2) * width):
        tally[at] = 0
    for at in range(len(rows)):
        value = values[rows[at]]
        place = max(0, min(bins - 1, ceil(value * scale) - origin)) if value == value else 0
        place = (2 + steps[1, at] * bins + place) * width
        tally[place + steps[2, at]] += 1
        tally[place + kinds] += 1
    saved = 0.0
    for cell in range(cells):
        first, used = (2 + cell * bins) * width, 0
        for at in range(2 * width):  # the cell's counts, and then those below a threshold
            tally[at] = 0
        for place in range(first, first + bins * width, width):
            if tally[place + kinds]:
                used += 1
                for at in range(width):
                    tally[at] += tally[place + at]
        unsplit = 0.0
        for at in range(width):
            unsplit += costs[at // kinds, tally[at]]
        halves, leaves = unsplit, 0.0
        for place in range(first, first + bins * width, width):
            if tally[place + kinds]:
                own = rest = sides = 0.0
                for at in range(width):
                    table, count = costs[1 if at == kinds else 0], tally[place + at]
                    tally[width + at] += count
                    own += table[count]
                    rest += table[tally[at] - count]
                    sides += table[tally[width + at]] + table[tally[at] - tally[width + at]]
                leaves += own + 1
                sides = own + rest if own + rest < sides else sides
                halves = sides if sides < halves else halves
        halves += 1 + log(used + 1)
        least = halves if halves < leaves else leaves
        saved += unsplit - least if least < unsplit else 0.0
    return saved
