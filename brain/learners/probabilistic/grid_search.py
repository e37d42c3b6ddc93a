"""Which features, cut at which thresholds, an action's table should have as parents.

The thesis picks them by hand. Here a greedy search adds whatever most shortens the description
of the expert's actions, and stops when nothing pays for its own description.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import floor, log, log10

import numba
import numpy as np
from scipy.special import gammaln

from brain.learners.dataset import Dataset
from brain.learners.probabilistic.grid import Codes, Grid, Scale
from brain.learners.scoring import Floats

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
    dataset: Dataset, rows: int, *, start: Grid = _NO_PARENTS, given: Codes | None = None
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
    def __init__(self, dataset: Dataset, given: Codes | None) -> None:
        examples = dataset.examples
        self.values = np.asfortranarray(dataset.values[examples])
        self.actions = dataset.lessons.codes[examples].astype(np.int64)
        self.given = np.zeros_like(self.actions) if given is None else given[examples]
        self.choices = len(dataset.schema.actions)
        self.wholes = whole_scales(dataset)
        self.price = log(len(examples) * max(1, len(self.wholes)))  # of naming one threshold
        self.orders = {
            scale.place: np.argsort(column)[: np.count_nonzero(~np.isnan(column))]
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
                coarser = replace(scale, marks=tuple(each for each in scale.marks if each != mark))
                loss = self._length(self._cells(grid.replacing(coarser)))
                if loss - self._length(self._cells(grid)) < self.price:
                    grid, scale = grid.replacing(coarser), coarser
        return grid

    def _refinements(self, grid: Grid, cells: Codes) -> Iterator[Scale]:
        present = {scale.place: scale for scale in grid.scales}
        for whole in self.wholes:
            scale = present.get(whole.place, replace(whole, marks=(), discrete=False))
            if whole.place not in present and whole.missing:
                yield scale
            if whole.discrete:
                yield whole
            order = self.orders.get(whole.place)
            if order is not None and not scale.discrete:
                column = self.values[order, whole.place]
                at = _best_cut(column, cells[order], self.actions[order], self.choices)
                if at:
                    cut = _roundest_between(float(column[at - 1]), float(column[at]))
                    yield replace(scale, marks=tuple(sorted({*scale.marks, cut})))

    def _cells(self, grid: Grid) -> Codes:
        return np.unique(self.given * grid.size + grid.numbers(self.values), return_inverse=True)[1]

    def _length(self, cells: Codes) -> float:
        """Of the actions in nats, coded cell by cell with a Dirichlet prior."""
        each = _PSEUDO_COUNT / self.choices
        totals = np.unique(cells, return_counts=True)[1]
        counts = np.unique(cells * self.choices + self.actions, return_counts=True)[1]
        whole_rows = gammaln(totals + _PSEUDO_COUNT) - gammaln(_PSEUDO_COUNT)
        return float(whole_rows.sum() - (gammaln(counts + each) - gammaln(each)).sum())


@numba.njit(cache=True)
def _best_cut(column: Floats, cells: Codes, actions: Codes, choices: int) -> int:
    """How many of these sorted rows to put below a threshold, or 0 if none helps.

    Rows cross over one at a time, and each changes the code length by one term on either side.
    """
    if len(column) == 0:
        return 0
    each = _PSEUDO_COUNT / choices
    above = np.zeros((cells.max() + 1, choices), np.int32)
    for row in range(len(column)):
        above[cells[row], actions[row]] += 1
    all_above = above.sum(axis=1)
    below, all_below = np.zeros_like(above), np.zeros_like(all_above)
    saved, most_saved, best = 0.0, 0.0, 0
    for row in range(len(column) - 1):
        cell, action = cells[row], actions[row]
        above[cell, action] -= 1
        all_above[cell] -= 1
        if_below = (below[cell, action] + each) / (all_below[cell] + _PSEUDO_COUNT)
        if_above = (above[cell, action] + each) / (all_above[cell] + _PSEUDO_COUNT)
        saved += np.log(if_below / if_above)
        below[cell, action] += 1
        all_below[cell] += 1
        if saved > most_saved and column[row] < column[row + 1]:
            most_saved, best = saved, row + 1
    return best


def _roundest_between(low: float, high: float) -> float:
    """3 and not 2.9996: it reads better, and is more often the expert's own threshold."""
    middle = low / 2 + high / 2
    magnitude = floor(log10(max(abs(low), abs(high))))
    rounded = (round(middle, digits - magnitude) + 0.0 for digits in range(-1, 16))
    return next((number for number in rounded if low < number < high), high)
