"""Contexts: the steps sorted into cells, within which a candidate register is scored cheaply."""

from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from brain.learners.auto.search import kernels
from brain.learners.auto.search.problem import Guess
from brain.learners.rules.growing import xlogx_table
from brain.learners.rules.table import Codes, Floats, Rows, holds
from brain.learners.rules.tree import Tree

_MOST_CELLS = 200
_MOST_KINDS = 12
_PRIOR = 0.15


def cells_of(guess: Guess, free: int | None = None) -> NDArray[np.int64]:
    """A number for each example's leaf.

    With a `free` column, it is for the set of leaves that the example could reach if that column
    had any value: the context in which to look for a better version of that register.
    """
    rows = guess.problem.rows
    cells = np.zeros(len(guess.problem.labels), np.int64)
    random = np.random.default_rng(0)

    def visit(node: Tree, reached: Rows) -> None:
        if node.condition is None:
            cells[reached] += random.integers(2**40)
        elif node.condition.column == free:
            for branch in node.branches:
                visit(branch, reached)
        else:
            inside = holds(node.condition, guess.table[node.condition.column].values[reached])
            visit(node.branches[0], reached[inside])
            visit(node.branches[1], reached[~inside])

    visit(guess.tree, rows)
    return cells[rows]


class Context:
    """Only the cells with more than one label are kept, since the rest have nothing to gain."""

    def __init__(self, rows: Rows, cells: NDArray[np.integer], labels: Codes) -> None:
        cells = np.unique(cells, return_inverse=True)[1]
        width = int(labels.max(initial=0)) + 1
        counts = np.bincount(cells * width + labels, minlength=(cells.max(initial=0) + 1) * width)
        counts = counts.reshape(-1, width)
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

    @classmethod
    def of(cls, guess: Guess, free: int | None = None) -> Context:
        rows = guess.problem.rows
        return cls(rows, cells_of(guess, free), guess.problem.labels[rows])

    @property
    def end(self) -> int:
        """How many steps a register must be run for, to be scored here."""
        return int(self.rows.max(initial=0)) + 1

    def refined(self, parts: NDArray[np.generic]) -> Context:
        """With each cell divided further. `parts` has a small whole number for each row."""
        return Context(self.rows, self.cells * 1024 + parts.astype(int), self._steps[2])

    def opening(self, errors: int) -> Context:
        """The first steps that hold this many errors: enough to rank candidates by."""
        stop = max(2500, int(np.searchsorted(np.cumsum(self.labels > 0), errors)))
        return Context(self.rows[:stop], self.cells[:stop], self._steps[2, :stop])

    def gain(self, values: Floats) -> float:
        costs = _dirichlet(self.kinds, len(self.rows).bit_length())
        return kernels.gain(values, self._steps, self._sizes, costs, self._tally)

    @cached_property
    def cost(self) -> float:
        """The most that there is to gain."""
        counts = np.bincount(self.cells * self.kinds + self.labels)
        costs = _dirichlet(self.kinds, len(self.rows).bit_length())
        return float(costs[0, counts].sum() + costs[1, np.bincount(self.cells)].sum())

    def slots(self, length: int) -> Codes:
        """For `cut`: each step's cell and label as one number, or -1."""
        slots = np.full(length, -1, np.int32)
        slots[self.rows] = self.cells * (self.kinds + 1) + self.labels
        return slots

    def cut(self, values: Floats, order: Codes, slots: Codes) -> tuple[float, int]:
        """The nats that one threshold saves beyond chance, and its place in `order`."""
        tally = np.empty((2, self.size * (self.kinds + 1)), np.int32)
        table = xlogx_table(len(slots).bit_length())
        saved, place = kernels.best_cut(values, order, slots, self.kinds, table, tally)
        return saved - self._chance, place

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


@cache
def _dirichlet(kinds: int, bits: int) -> Floats:
    counts = np.arange(2**bits)
    rising = [np.cumsum(np.log(counts + prior)) for prior in (_PRIOR, kinds * _PRIOR)]
    return np.pad([-rising[0], rising[1]], ((0, 0), (1, 0)))
