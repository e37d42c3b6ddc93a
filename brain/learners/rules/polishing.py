"""From a greedy tree to one shaped like the program that the expert runs.

Greedy growth asks the most telling question first. A script often asks another first, and the
greedy tree must then repeat it in each branch, with only a part of the examples to learn from.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import log

import numpy as np

from brain.learners.rules.condition import Condition, digits_cost
from brain.learners.rules.growing import (
    best_condition,
    column_prices,
    grow,
    leaf_cost,
    leaf_of,
    operand_price,
)
from brain.learners.rules.table import Codes, Rows, Table, holds, predicted, sides
from brain.learners.rules.tree import Tree

_MOST_LEAVES = 80
_MOST_STEPS = 20_000
_CONTINUOUS = 2000  # distinct values
_QUESTIONS_TRIED = 7
_IN_GOOD_ORDER = 5.0  # nats


def polished(tree: Tree, table: Table, labels: Codes, rows: Rows, kinds: int) -> Tree:
    polisher = _Polisher(table, labels, kinds)
    if 1 < len(tree.leaves()) <= _MOST_LEAVES:
        sample = rows[:: 1 + len(rows) // _MOST_STEPS]
        part = {key: replace(each, values=each.values[sample]) for key, each in table.items()}
        rehearsal, places = _Polisher(part, labels[sample], kinds), np.arange(len(sample))
        reordered = rehearsal.reordered(rehearsal.pruned(tree, places), places)
        trees = [polisher.finished(each, rows) for each in (reordered, tree)]
        tree = min(trees, key=polisher.rank)
    return oriented(tree, table, rows)


def fit_tree(table: Table, labels: Codes, rows: Rows, kinds: int) -> Tree:
    return polished(grow(table, labels, rows, kinds).tree, table, labels, rows, kinds)


class _Polisher:
    def __init__(self, table: Table, labels: Codes, kinds: int) -> None:
        self.table, self.labels, self.kinds = table, labels, kinds
        self.prices = column_prices(table)

    def cost(self, tree: Tree) -> float:
        return sum(map(self._own_cost, tree.nodes()))

    def _own_cost(self, node: Tree) -> float:
        if node.condition is None:
            return leaf_cost(node, self.kinds)
        key = node.condition.column
        return self.prices[key] + operand_price(node.condition, self.table[key], node.size)

    def finished(self, tree: Tree, rows: Rows) -> Tree:
        tree = self.extended(self.pruned(self.retuned(tree, rows), rows), rows)
        return self.pruned(self.retuned(tree, rows, tree.conditions()), rows)

    def reordered(self, tree: Tree, rows: Rows) -> Tree:
        """With each of its questions tried as the first, and so on down."""
        if tree.condition is None:
            return tree
        if len(tree.leaves()) == 2:
            return tree
        tree = self.pruned(self.retuned(tree, rows), rows)
        table = {key: self.table[key] for key in sorted(tree.columns())}
        tree = self._with_best_first(tree, rows, lambda part: self._grown(table, part))
        below = self._below(self.reordered, tree, rows)
        return self._with_best_first(below, rows, lambda part: self.pruned(below, part))

    def _with_best_first(self, tree: Tree, rows: Rows, branch: Callable[[Rows], Tree]) -> Tree:
        nodes = sorted(tree.nodes(), key=lambda node: -node.size)
        asked = list(dict.fromkeys(node.condition for node in nodes if node.condition))
        hiding = [key for key in dict.fromkeys(c.column for c in asked) if self.table[key].hides]
        costs = {tree: self.rank(tree)}
        for question in [*map(Condition.seen, hiding[:2]), *asked[1:_QUESTIONS_TRIED]]:
            parts = sides(question, self.table, rows)
            if fewer := min(map(len, parts)):
                # A new order also decides situations that training never showed. The commoner
                # both answers are, the more of those there are, and the more it must save.
                doubt = log(fewer) if question.operand != () else 0.0
                reordered = Tree.split(question, *map(branch, parts))
                costs[reordered] = self.rank(reordered) + doubt
        return min(costs, key=costs.__getitem__)

    def _grown(self, table: Table, rows: Rows) -> Tree:
        return grow(table, self.labels, rows, self.kinds).tree

    def rank(self, tree: Tree) -> float:
        """Scripts ask whether a thing is observed before they ask about it."""
        first = tree.condition
        return self.cost(tree) - _IN_GOOD_ORDER * (first is not None and first.operand == ())

    def retuned(self, tree: Tree, rows: Rows, known: Sequence[Condition] = ()) -> Tree:
        """With each condition fitted to the steps that only one of its branches gets right.

        Where they do as well, it takes one of the `known` conditions, or else a rounder number.
        """
        if (condition := tree.condition) is None or not len(rows):
            return tree
        yes, no = (predicted(each, self.table, rows) == self.labels[rows] for each in tree.branches)
        disputed, wanted = rows[yes != no], yes[yes != no]
        key, values = condition.column, self.table[condition.column].values[disputed]
        if found := best_condition(key, self.table[key], disputed, wanted):
            alike = [each for each in known if each.column == key and each.is_threshold]
            options = [*(replace(each, unseen=found.unseen) for each in alike), condition]
            options += [found, *_rounder(found)]
            errors = {
                side: np.count_nonzero(holds(side, values) != wanted)
                for each in options
                for side in (each, ~each)
            }
            fewest = min(errors.values())
            slip = log(len(wanted) / fewest) if fewest else 100.0
            condition = min(errors, key=lambda each: slip * errors[each] + _digits_cost(each))
        return self._below(
            partial(self.retuned, known=known), replace(tree, condition=condition), rows
        )

    def pruned(self, tree: Tree, rows: Rows) -> Tree:
        """Counted anew, and without the conditions that do not pay."""
        leaf = leaf_of(self.labels[rows])
        if tree.condition is None or len(leaf.counts) < 2:
            return leaf
        parts = sides(tree.condition, self.table, rows)
        if not all(map(len, parts)):
            return self.pruned(tree.branches[not len(parts[0])], rows)
        tree = self._below(self.pruned, tree, rows)
        larger = max(tree.branches, key=lambda branch: branch.size)
        return min(leaf, self._counted(larger, rows), tree, key=self.cost)

    def _counted(self, tree: Tree, rows: Rows) -> Tree:
        return (
            self._below(self._counted, tree, rows) if tree.condition else leaf_of(self.labels[rows])
        )

    def extended(self, tree: Tree, rows: Rows) -> Tree:
        if tree.condition is not None:
            return self._below(self.extended, tree, rows)
        return self._grown(self.table, rows) if len(tree.counts) > 1 else tree

    def _below(self, change: Callable[[Tree, Rows], Tree], tree: Tree, rows: Rows) -> Tree:
        """With a change made to each branch."""
        if tree.condition is None:
            return tree
        return Tree.split(
            tree.condition,
            *map(change, tree.branches, sides(tree.condition, self.table, rows)),
        )


def _rounder(condition: Condition) -> list[Condition]:
    if not condition.is_threshold:
        return []
    numbers = dict.fromkeys(float(f"{condition.operand:.{digits}g}") for digits in (1, 2, 3))
    return [replace(condition, op=op, operand=each) for each in numbers for op in ("<", "<=")]


def _digits_cost(condition: Condition) -> float:
    return digits_cost(condition.operand) if condition.is_threshold else 0.0


def oriented(tree: Tree, table: Table, rows: Rows) -> Tree:
    """With the exception first, so that a value that was never missing goes the usual way."""
    if (condition := tree.condition) is None:
        return tree
    parts = sides(condition, table, rows)
    yes, no = (oriented(tree.branches[at], table, parts[at]) for at in range(2))
    column = table[condition.column]
    hides = column.hides and bool(np.isnan(column.values[rows]).any())
    if condition.operand == ():
        turn = (len(yes.leaves()), not condition.unseen) > (len(no.leaves()), condition.unseen)
    elif hides:
        turn = condition.unseen
    elif column.categorical:
        turn = condition.op == "not in"
    else:
        turn = yes.size > no.size
    if turn:
        condition, yes, no = ~condition, no, yes
    if (
        condition.is_threshold
        and len(column.levels) > _CONTINUOUS
        and condition.operand not in column.levels
    ):
        condition = replace(condition, op=condition.op[0])  # the same, and plainer
    return Tree.split(condition if hides else replace(condition, unseen=False), yes, no)
