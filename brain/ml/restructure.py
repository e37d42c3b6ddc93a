"""From a greedy tree to one shaped like the program that the expert runs.

Greedy growth asks the most telling question first. A script often asks another first, and the
greedy tree must then repeat it in each branch, with only a part of the examples to learn from.
"""

from collections.abc import Callable, Sequence
from functools import partial
from math import log

import numpy as np

from brain.ml.arrays import thinned
from brain.ml.condition import Condition
from brain.ml.growth import (
    best_condition,
    column_prices,
    grow,
    leaf_cost,
    leaf_numbers,
    leaf_of,
    operand_price,
    predicted,
)
from brain.ml.rounding import digits_cost, rounded
from brain.ml.table import Examples, holds
from brain.ml.tree import Tree

_MOST_LEAVES = 80
_MOST_STEPS = 20_000
_CONTINUOUS = 2000  # distinct values
_QUESTIONS_TRIED = 7
_IN_GOOD_ORDER = 5.0  # nats


def fit_tree(examples: Examples) -> Tree:
    tree = grow(examples).tree
    if 1 < len(tree.leaves()) <= _MOST_LEAVES:
        rows = thinned(examples.rows, _MOST_STEPS)
        table = {key: column.at(rows) for key, column in examples.table.items()}
        sample = Examples(table, examples.labels[rows], examples.kinds, np.arange(len(rows)))
        rehearsal, shaper = _Shaper(sample), _Shaper(examples)
        reordered = rehearsal.reordered(rehearsal.pruned(tree, sample), sample)
        tree = min((shaper.finished(each, examples) for each in (reordered, tree)), key=shaper.rank)
    return oriented(tree, examples)


def pruned_by_spells(tree: Tree, examples: Examples) -> Tree:
    """Without the conditions that do not pay when a spell in one leaf counts as one step.

    An expert that spins for thirty steps has decided once. A tree takes that for thirty witnesses,
    and tells a few such spells apart by any feature that drifts.
    """
    spells = leaf_numbers(tree, examples.table, examples.rows) * examples.kinds + examples.truth
    shaper = _Shaper(examples)

    def pruned(node: Tree, firsts: Examples) -> tuple[Tree, float]:
        leaf = Tree(node.counts), leaf_cost(leaf_of(firsts.truth), examples.kinds)
        if node.condition is None:
            return leaf
        (yes, yes_cost), (no, no_cost) = map(pruned, node.branches, firsts.sides(node.condition))
        cost = yes_cost + no_cost + shaper.price(node.condition, len(firsts.rows))
        return (Tree.split(node.condition, yes, no), cost) if cost < leaf[1] else leaf

    return pruned(tree, examples.at(examples.rows[np.diff(spells, prepend=-1) != 0]))[0]


class _Shaper:
    def __init__(self, examples: Examples) -> None:
        self.table, self.kinds = examples.table, examples.kinds
        self.prices = column_prices(self.table)

    def price(self, condition: Condition, steps: int) -> float:
        key = condition.column
        return self.prices[key] + operand_price(condition, self.table[key], steps)

    def cost(self, tree: Tree) -> float:
        return sum(
            self.price(node.condition, node.size) if node.condition else leaf_cost(node, self.kinds)
            for node in tree.nodes()
        )

    def rank(self, tree: Tree) -> float:
        """Scripts ask whether a thing is observed before they ask about it."""
        first = tree.condition
        return self.cost(tree) - _IN_GOOD_ORDER * (first is not None and first.is_presence)

    def finished(self, tree: Tree, steps: Examples) -> Tree:
        tree = _extended(self.pruned(_retuned(tree, steps), steps), steps)
        return self.pruned(_retuned(tree, steps, tree.conditions()), steps)

    def reordered(self, tree: Tree, steps: Examples) -> Tree:
        """With each of its questions tried as the first, and so on down."""
        if len(tree.leaves()) <= 2:
            return tree
        tree = self.pruned(_retuned(tree, steps), steps)
        table = {key: self.table[key] for key in sorted(tree.columns())}
        tree = self._with_best_first(tree, steps, lambda part: grow(part.reading(table)).tree)
        below = _below(self.reordered, tree, steps)
        return self._with_best_first(below, steps, partial(self.pruned, below))

    def _with_best_first(
        self, tree: Tree, steps: Examples, branch: Callable[[Examples], Tree]
    ) -> Tree:
        asked = tree.conditions()
        hiding = [key for key in dict.fromkeys(c.column for c in asked) if self.table[key].hides]
        costs = {tree: self.rank(tree)}
        for question in [*map(Condition.seen, hiding[:2]), *asked[1:_QUESTIONS_TRIED]]:
            parts = steps.sides(question)
            if fewer := min(len(part.rows) for part in parts):
                # A new order also decides situations that training never showed. The commoner
                # both answers are, the more of those there are, and the more it must save.
                doubt = 0.0 if question.is_presence else log(fewer)
                reordered = Tree.split(question, *map(branch, parts))
                costs[reordered] = self.rank(reordered) + doubt
        return min(costs, key=costs.__getitem__)

    def pruned(self, tree: Tree, steps: Examples) -> Tree:
        """Counted anew, and without the conditions that do not pay."""
        leaf = leaf_of(steps.truth)
        if tree.condition is None or len(leaf.counts) < 2:
            return leaf
        yes, no = steps.sides(tree.condition)
        if not len(yes.rows) or not len(no.rows):
            return self.pruned(tree.branches[not len(yes.rows)], steps)
        tree = Tree.split(tree.condition, *map(self.pruned, tree.branches, (yes, no)))
        larger = max(tree.branches, key=lambda branch: branch.size)
        return min(leaf, _counted(larger, steps), tree, key=self.cost)


def _below(change: Callable[[Tree, Examples], Tree], tree: Tree, steps: Examples) -> Tree:
    """With a change made to each branch."""
    if tree.condition is None:
        return tree
    return Tree.split(tree.condition, *map(change, tree.branches, steps.sides(tree.condition)))


def _counted(tree: Tree, steps: Examples) -> Tree:
    return _below(_counted, tree, steps) if tree.condition else leaf_of(steps.truth)


def _extended(tree: Tree, steps: Examples) -> Tree:
    if tree.condition is not None:
        return _below(_extended, tree, steps)
    return grow(steps).tree if len(tree.counts) > 1 else tree


def _retuned(tree: Tree, steps: Examples, known: Sequence[Condition] = ()) -> Tree:
    """With each condition fitted to the steps that only one of its branches gets right.

    Where they do as well, it takes one of the `known` conditions, or else a rounder number.
    """
    if (condition := tree.condition) is None or not len(steps.rows):
        return tree
    table, key = steps.table, condition.column
    yes, no = (predicted(each, table, steps.rows) == steps.truth for each in tree.branches)
    disputed, wanted = steps.rows[yes != no], yes[yes != no]
    if found := best_condition(key, table[key], disputed, wanted):
        alike = [each for each in known if each.column == key and each.is_threshold]
        options = [*(each.but(unseen=found.unseen) for each in alike), condition, found]
        if found.is_threshold:
            numbers = dict.fromkeys(rounded(found.threshold, digits) for digits in (1, 2, 3))
            options += [found.but(op=op, threshold=x) for x in numbers for op in ("<", "<=")]
        errors = {
            side: np.count_nonzero(holds(side, table, disputed) != wanted)
            for each in options
            for side in (each, ~each)
        }
        fewest = min(errors.values())
        slip = log(len(wanted) / fewest) if fewest else 100.0
        condition = min(errors, key=lambda each: slip * errors[each] + digits_cost(each.threshold))
    return _below(partial(_retuned, known=known), tree.but(condition=condition), steps)


def oriented(tree: Tree, steps: Examples) -> Tree:
    """With the exception first, so that a value that was never missing goes the usual way."""
    if (condition := tree.condition) is None:
        return tree
    yes, no = _below(oriented, tree, steps).branches
    column = steps.table[condition.column]
    hides = column.hides and bool(np.isnan(column.values[steps.rows]).any())
    if condition.is_presence:
        turn = (len(yes.leaves()), not condition.unseen) > (len(no.leaves()), condition.unseen)
    elif hides:
        turn = condition.unseen
    else:
        turn = condition.op == "not in" if column.categorical else yes.size > no.size
    if turn:
        condition, yes, no = ~condition, no, yes
    continuous = condition.is_threshold and len(column.levels) > _CONTINUOUS
    if continuous and condition.threshold not in column.levels:
        condition = condition.but(op=condition.op[0])  # the same, and plainer
    return Tree.split(condition if hides else condition.but(unseen=False), yes, no)
