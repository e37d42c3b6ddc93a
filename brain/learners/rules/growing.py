"""Growing the tree that describes the labels in the fewest nats (minimum description length)."""

from dataclasses import dataclass
from functools import cache
from math import comb, log

import numpy as np

from brain.learners.rules import kernels
from brain.learners.rules.condition import Condition
from brain.learners.rules.table import Codes, Column, Floats, Mask, Rows, Table, holds
from brain.learners.rules.tree import MAX_DEPTH, Tree

SPLIT_PRICE = 0.7


@dataclass(frozen=True)
class Grown:
    tree: Tree
    cost: float
    """Nats to describe the tree, and then the labels with its help."""


def grow(table: Table, labels: Codes, rows: Rows, kinds: int, *, patience: int = 1) -> Grown:
    """`patience` splits in a row may fail to pay, in case one below them does."""
    return _Grower(table, labels, rows, kinds, patience).grow(0, len(rows), patience, 0)


def column_prices(table: Table) -> dict[int, float]:
    """Nats to say that a node splits, and on which column."""
    familiar = sum(column.familiar for column in table.values())
    return {
        key: SPLIT_PRICE + log(familiar if column.familiar else len(table))
        for key, column in table.items()
    }


def operand_price(condition: Condition, column: Column, steps: int) -> float:
    """Nats to say where a node of so many steps divides its column."""
    places = max(1, min(steps, len(column.levels)) - 1)
    if not condition.is_threshold:
        return log(comb(places, min(len(condition.operand), places // 2 + 1)))
    return min(log(places), kernels.ZERO_PRICE) if condition.operand == 0 else log(places)


def leaf_of(labels: Codes) -> Tree:
    return Tree({label: n for label, n in enumerate(np.bincount(labels).tolist()) if n})


def leaf_cost(leaf: Tree, kinds: int) -> float:
    counts = np.zeros(kinds)
    counts[list(leaf.counts)] = list(leaf.counts.values())
    return kernels.leaf_cost(counts)


def best_condition(key: int, column: Column, rows: Rows, wanted: Mask) -> Condition | None:
    """The condition on one column that best parts the wanted rows from the others."""
    values, labels = column.values[rows], wanted.astype(np.int32)
    order, counts = np.argsort(values).astype(np.int32), np.bincount(labels, minlength=2)
    tables = (
        counts.astype(np.int32),
        xlogx_table(len(rows).bit_length()),
        np.zeros((2, 2), np.int32),
    )
    _, _, kind, low, high = kernels.best_split(values, order, labels, column.categorical, *tables)
    return None if kind < 0 else split_condition(key, kind, low, high)


def xlogx(sizes: Floats) -> Floats:
    return sizes * np.log(np.maximum(sizes, 1))


@cache
def xlogx_table(bits: int) -> Floats:
    """`xlogx` of every count that has so many bits."""
    return xlogx(np.arange(2**bits + 2.0))


class _Grower:
    def __init__(self, table: Table, labels: Codes, rows: Rows, kinds: int, patience: int) -> None:
        self.table, self.labels, self.kinds, self.patience = table, labels, kinds, patience
        self.mask = np.zeros(len(labels), np.bool_)
        self.mask[rows] = True
        sorted_rows = (column.order[self.mask[column.order]] for column in table.values())
        self.orders = np.array([*sorted_rows, rows], np.int32)
        self.prices = list(column_prices(table).values())
        self.xlogx = xlogx_table(len(rows).bit_length())
        self.scratch = np.zeros((2, kinds), np.int32)
        self.spare = np.zeros(len(rows) + 1, np.int32)

    def grow(self, start: int, stop: int, patience: int, depth: int) -> Grown:
        rows = self.orders[-1, start:stop]
        counts = np.bincount(self.labels[rows], minlength=self.kinds)
        tally = {label: count for label, count in enumerate(counts.tolist()) if count}
        leaf = Grown(Tree(tally), kernels.leaf_cost(counts.astype(np.float64)))
        if len(tally) < 2 or depth == MAX_DEPTH:
            return leaf
        found = self._best_split(start, stop, counts.astype(np.int32))
        if found is None:
            return leaf
        condition, price = found
        inside = holds(condition, self.table[condition.column].values[rows])
        yes_counts = np.bincount(self.labels[rows[inside]], minlength=self.kinds).astype(np.float64)
        pays = kernels.leaf_cost(yes_counts) + kernels.leaf_cost(counts - yes_counts) + price
        patience = self.patience if pays < leaf.cost else patience - 1
        if patience < 0:
            return leaf
        self.mask[rows] = inside
        kernels.partition(self.orders, start, stop, self.mask, self.spare)
        middle = start + int(yes_counts.sum())
        yes = self.grow(start, middle, patience, depth + 1)
        no = self.grow(middle, stop, patience, depth + 1)
        cost = yes.cost + no.cost + price
        return Grown(Tree.split(condition, yes.tree, no.tree), cost) if cost < leaf.cost else leaf

    def _best_split(self, start: int, stop: int, counts: Codes) -> tuple[Condition, float] | None:
        least, best = 1e299, None
        for place, (key, column) in enumerate(self.table.items()):
            order = self.orders[place, start:stop]
            cost, price, *split = kernels.best_split(
                column.values,
                order,
                self.labels,
                column.categorical,
                counts,
                self.xlogx,
                self.scratch,
            )
            among = None
            if column.categorical and split[0] == kernels.EQUAL and price > 1:  # over 3 values
                cost, price, among = self._widened(column, order, split[1], cost, price)
            if cost + self.prices[place] < least - 1e-6:
                least = cost + self.prices[place]
                best = key, among, split, price + self.prices[place]
        if best is None:
            return None
        key, among, split, price = best
        return Condition.among(key, *among) if among else split_condition(key, *split), price

    def _widened(
        self, column: Column, order: Codes, value: float, cost: float, price: float
    ) -> tuple[float, float, list[float]]:
        """From one category to the set of all that the expert treats like it (Chou 1991)."""
        cells = column.places[order] * self.kinds + self.labels[order]
        counts = np.bincount(cells, minlength=(len(column.levels) + 1) * self.kinds)
        counts = counts.reshape(-1, self.kinds)
        inside = np.append(column.levels == value, False)  # the last is for not observed
        sizes = counts.sum(axis=1)
        for _ in range(3):
            shares = np.array([inside @ counts, ~inside @ counts]) + 0.1
            fits = counts @ np.log(shares / shares.sum(axis=1, keepdims=True)).T
            inside = fits[:, 0] > fits[:, 1]
        if inside[-1] or (not sizes[-1] and 2 * (inside @ sizes) > len(order)):
            inside = ~inside & (sizes > 0)  # so that a new category goes the usual way
        parts = np.array([inside @ counts, ~inside @ counts])
        entropy = self.xlogx[parts.sum(axis=1)].sum() - self.xlogx[parts].sum()
        naming = log(comb(np.count_nonzero(sizes), np.count_nonzero(inside))) + 1
        if entropy + naming < cost and inside.any():
            return entropy + naming, naming, column.levels[inside[:-1]].tolist()
        return cost, price, [value]


def split_condition(column: int, kind: float, low: float, high: float) -> Condition:
    if kind == kernels.SEEN:
        return Condition.seen(column)
    if kind == kernels.EQUAL:
        return Condition.among(column, low)
    return Condition.below(column, low, high, unseen=kind == kernels.BELOW_OR_UNSEEN)
