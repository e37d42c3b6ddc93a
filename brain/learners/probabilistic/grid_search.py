"""Which features, cut at which thresholds, an action's table should have as parents.

The thesis picks them by hand. Here a greedy search adds whatever most shortens the description
of the expert's actions, and stops when nothing pays for its own description.
"""

from collections.abc import Iterator
from math import inf, log, nextafter

import numpy as np

from brain.learners.probabilistic.grid import Grid, Scale
from brain.ml import splits
from brain.ml.arrays import Longs
from brain.ml.dataset import Dataset
from brain.ml.rounding import roundest

_PSEUDO_COUNT = 0.3  # for a whole row: small, since most experts are nearly deterministic
_MOST_ROUNDS = 40
_NO_PARENTS = Grid()


def whole_scales(dataset: Dataset) -> list[Scale]:
    return [Scale.whole(dataset, place) for place in range(len(dataset.schema.features))]


def full_grid(dataset: Dataset, rows: int) -> Grid | None:
    """All features as they are, if all are discrete and a table over them has few enough rows."""
    scales = whole_scales(dataset)
    grid = Grid(tuple(scale for scale in scales if scale.size > 1))
    return grid if all(scale.discrete for scale in scales) and grid.size <= rows else None


def search_grid(
    dataset: Dataset, rows: int, *, start: Grid = _NO_PARENTS, given: Longs | None = None
) -> Grid:
    """A grid of at most so many cells. `given` is a further parent, with a code for each step."""
    search = _Search(dataset, given)
    grid = start
    for _ in range(_MOST_ROUNDS):
        finer = search.best_refinement(grid, rows)
        if finer is None:
            break
        grid = finer
    return search.without_idle_thresholds(grid, start)


class _Search:
    def __init__(self, dataset: Dataset, given: Longs | None) -> None:
        examples = dataset.examples
        self.values = np.asfortranarray(dataset.values[examples])
        self.actions = dataset.lessons.codes[examples].astype(np.int64)
        self.given = np.zeros_like(self.actions) if given is None else given[examples]
        self.choices = len(dataset.schema.actions)
        self.wholes = whole_scales(dataset)
        self.price = log(len(examples) * max(1, len(self.wholes)))  # of naming one threshold
        each = _PSEUDO_COUNT / self.choices
        self.code = splits.dirichlet_code(len(examples).bit_length(), self.choices, each)
        self.orders = {
            scale.place: np.argsort(column)[: np.count_nonzero(~np.isnan(column))].astype(np.int32)
            for scale, column in zip(self.wholes, self.values.T, strict=True)
            if scale.feature.kind == "number" and (not scale.discrete or len(scale.marks) > 2)
        }

    def best_refinement(self, grid: Grid, rows: int) -> Grid | None:
        cells = self._cells(grid)
        best, shortest = None, self._length(cells) - self.price
        for scale in self._refinements(grid, cells):
            finer = grid.replacing(scale)
            if grid.size < finer.size <= rows:
                length = self._length(cells * scale.size + scale.levels(self.values))
                if length < shortest:
                    best, shortest = finer, length
        return best

    def without_idle_thresholds(self, grid: Grid, start: Grid) -> Grid:
        """An early threshold is often a compromise that later, exact ones make needless."""
        fixed = {scale.place: scale.marks for scale in start.scales}
        for scale in [scale for scale in grid.scales if not scale.discrete]:
            for mark in sorted({*scale.marks} - {*fixed.get(scale.place, ())}):
                coarser = scale.but(marks=tuple(each for each in scale.marks if each != mark))
                loss = self._length(self._cells(grid.replacing(coarser)))
                if loss - self._length(self._cells(grid)) < self.price:
                    grid, scale = grid.replacing(coarser), coarser
        return grid

    def _refinements(self, grid: Grid, cells: Longs) -> Iterator[Scale]:
        present = {scale.place: scale for scale in grid.scales}
        for whole in self.wholes:
            scale = present.get(whole.place, whole.but(marks=(), discrete=False))
            if whole.place not in present and whole.missing:
                yield scale
            if whole.discrete:
                yield whole
            order = self.orders.get(whole.place)
            if order is not None and not scale.discrete:
                column = self.values[order, whole.place]
                slots = (cells * (self.choices + 1) + self.actions).astype(np.int32)
                counts = splits.slot_counts(slots[order], int(cells.max()) + 1, self.choices)
                _, at = splits.best_cut(column, order, slots, self.choices, self.code, counts)
                if at >= 0:
                    cut = roundest(nextafter(column[at], inf), float(column[at + 1]))
                    yield scale.but(marks=tuple(sorted({*scale.marks, cut})))

    def _cells(self, grid: Grid) -> Longs:
        cells = self.given * grid.size + grid.numbers(self.values)
        return np.asarray(np.unique(cells, return_inverse=True)[1])

    def _length(self, cells: Longs) -> float:
        """Of the actions in nats, coded cell by cell with a Dirichlet prior."""
        totals = np.unique(cells, return_counts=True)[1]
        counts = np.unique(cells * self.choices + self.actions, return_counts=True)[1]
        return float(self.code[0, counts].sum() + self.code[1, totals].sum())
