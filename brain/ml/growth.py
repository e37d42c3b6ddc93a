"""Growing the tree that describes the labels in the fewest nats (minimum description length)."""

from math import comb, log
from typing import NamedTuple

import numpy as np

from brain.ml import splits
from brain.ml.arrays import Codes, Mask, Rows
from brain.ml.condition import Condition
from brain.ml.table import Column, Examples, Table, sides
from brain.ml.tree import MAX_DEPTH, Tree

_SPLIT_PRICE = 0.7
_PATIENCE = 1
"""So many splits in a row may fail to pay, in case one below them does."""


class Grown(NamedTuple):
    tree: Tree
    cost: float
    """Nats to describe the tree, and then the labels with its help."""


def grow(examples: Examples) -> Grown:
    return _Grower(examples).grow(0, len(examples.rows), _PATIENCE, 0)


def leaf_rows(tree: Tree, table: Table, rows: Rows) -> list[tuple[Tree, Rows]]:
    """Each leaf, with those of the rows that reach it."""
    if tree.condition is None:
        return [(tree, rows)]
    yes, no = sides(tree.condition, table, rows)
    return leaf_rows(tree.branches[0], table, yes) + leaf_rows(tree.branches[1], table, no)


def leaf_numbers(tree: Tree, table: Table, rows: Rows) -> Rows:
    """For each of the rows, its place in `tree.leaves()`."""
    numbers = np.empty(rows.max(initial=0) + 1, np.intp)
    for number, (_, reached) in enumerate(leaf_rows(tree, table, rows)):
        numbers[reached] = number
    return numbers[rows]


def predicted(tree: Tree, table: Table, rows: Rows) -> Codes:
    labels = np.array([leaf.label for leaf in tree.leaves()], np.int32)
    return labels[leaf_numbers(tree, table, rows)]


def column_prices(table: Table) -> dict[int, float]:
    """Nats to say that a node splits, and on which column."""
    familiar = sum(column.familiar for column in table.values())
    return {
        key: _SPLIT_PRICE + log(familiar if column.familiar else len(table))
        for key, column in table.items()
    }


def operand_price(condition: Condition, column: Column, steps: int) -> float:
    """Nats to say where a node of so many steps divides its column."""
    places = max(1, min(steps, len(column.levels)) - 1)
    if not condition.is_threshold:
        return log(comb(places, min(len(condition.values), places // 2 + 1)))
    return min(log(places), splits.ZERO_PRICE) if condition.threshold == 0 else log(places)


def leaf_of(labels: Codes) -> Tree:
    return Tree({label: n for label, n in enumerate(np.bincount(labels).tolist()) if n})


def leaf_cost(leaf: Tree, kinds: int) -> float:
    counts = np.zeros(kinds)
    counts[list(leaf.counts)] = list(leaf.counts.values())
    return splits.leaf_cost(counts)


def best_condition(key: int, column: Column, rows: Rows, wanted: Mask) -> Condition | None:
    """The condition on one column that best parts the wanted rows from the others."""
    part, labels = column.at(rows), wanted.astype(np.int32)
    tables = splits.slot_counts(labels, 1, 2), splits.entropy_code(len(rows).bit_length())
    _, _, kind, low, high = splits.best_split(
        part.values, part.order, labels, part.categorical, *tables
    )
    return None if kind < 0 else _condition(key, kind, low, high)


class _Grower:
    def __init__(self, examples: Examples) -> None:
        self.table, self.labels, self.kinds = examples.table, examples.labels, examples.kinds
        self.mask = np.zeros(len(self.labels), np.bool_)
        self.mask[examples.rows] = True
        sorted_rows = (column.order[self.mask[column.order]] for column in self.table.values())
        self.orders = np.array([*sorted_rows, examples.rows], np.int32)
        self.prices = column_prices(self.table)
        self.code = splits.entropy_code(len(examples.rows).bit_length())
        self.spare = np.zeros(len(examples.rows) + 1, np.int32)

    def grow(self, start: int, stop: int, patience: int, depth: int) -> Grown:
        rows = self.orders[-1, start:stop]
        counts = np.bincount(self.labels[rows], minlength=self.kinds)
        present = np.flatnonzero(counts)
        tally = dict(zip(present.tolist(), counts[present].tolist(), strict=True))
        leaf = Grown(Tree(tally), splits.leaf_cost(counts.astype(np.float64)))
        if len(tally) < 2 or depth == MAX_DEPTH:
            return leaf
        found = self._best_split(start, stop, np.append(counts, len(rows)).astype(np.int32))
        if found is None:
            return leaf
        condition, price = found
        inside = condition.mask(self.table[condition.column].values[rows])
        yes_counts = np.bincount(self.labels[rows[inside]], minlength=self.kinds).astype(np.float64)
        apart = splits.leaf_cost(yes_counts) + splits.leaf_cost(counts - yes_counts) + price
        patience = _PATIENCE if apart < leaf.cost else patience - 1
        if patience < 0:
            return leaf
        self.mask[rows] = inside
        splits.partition(self.orders, start, stop, self.mask, self.spare)
        middle = start + int(yes_counts.sum())
        yes = self.grow(start, middle, patience, depth + 1)
        no = self.grow(middle, stop, patience, depth + 1)
        cost = yes.cost + no.cost + price
        return Grown(Tree.split(condition, yes.tree, no.tree), cost) if cost < leaf.cost else leaf

    def _best_split(self, start: int, stop: int, counts: Codes) -> tuple[Condition, float] | None:
        most, best = -1e299, None
        for order, (key, column) in zip(self.orders[:, start:stop], self.table.items()):  # noqa: B905
            saved, price, *split = splits.best_split(
                column.values, order, self.labels, column.categorical, counts, self.code
            )
            among: list[float] = []
            if column.categorical and split[0] == splits.EQUAL and price > 1:  # over 3 values
                wider = self._widened(column, order, split[1])
                saved, price, among = wider if wider[2] and wider[0] > saved else (saved, price, [])
            if saved - self.prices[key] > most + 1e-6:
                most, best = saved - self.prices[key], (key, among, split, price)
        if best is None:
            return None
        key, among, split, price = best
        condition = Condition.among(key, *among) if among else _condition(key, *split)
        return condition, price + self.prices[key]

    def _widened(
        self, column: Column, order: Codes, value: float
    ) -> tuple[float, float, list[float]]:
        """From one category to the set of all that the expert treats like it (Chou 1991)."""
        labels = self.labels[order]
        ranks = np.cumsum(np.bincount(labels) > 0)  # of many labels, a node has only a few
        kinds, size = ranks[-1], (len(column.levels) + 1) * ranks[-1]
        cells = column.places[order] * kinds + ranks[labels] - 1
        counts = np.bincount(cells, minlength=size).reshape(-1, kinds)
        inside = np.append(column.levels == value, False)  # the last is for not observed
        sizes = counts.sum(axis=1)
        for _ in range(3):
            shares = np.array([inside @ counts, ~inside @ counts]) + 0.1
            fits = counts @ np.log(shares / shares.sum(axis=1, keepdims=True)).T
            inside = fits[:, 0] > fits[:, 1]
        if inside[-1] or (not sizes[-1] and 2 * (inside @ sizes) > len(order)):
            inside = ~inside & (sizes > 0)  # so that a new category goes the usual way
        parts = np.array([counts.sum(axis=0), inside @ counts, ~inside @ counts])
        whole, yes, no = self.code[1, parts.sum(axis=1)] + self.code[0, parts].sum(axis=1)
        naming = log(comb(np.count_nonzero(sizes), np.count_nonzero(inside))) + 1
        return whole - yes - no - naming, naming, column.levels[inside[:-1]].tolist()


def _condition(column: int, kind: float, low: float, high: float) -> Condition:
    if kind == splits.SEEN:
        return Condition.seen(column)
    if kind == splits.EQUAL:
        return Condition.among(column, low)
    return Condition.below(column, low, high, unseen=kind == splits.BELOW_OR_UNSEEN)
