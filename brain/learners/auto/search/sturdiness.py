"""The part of a tree that many separate occasions bear out.

An expert that spins for thirty steps has decided once. A tree takes that for thirty witnesses,
and tells a few such spells apart by any feature that drifts, which hides the errors that memory
would mend.
"""

import numpy as np

from brain.learners.rules.growing import column_prices, leaf_cost, leaf_of, operand_price
from brain.learners.rules.table import Codes, Rows, Table, leaf_rows, sides
from brain.learners.rules.tree import Tree


def sturdy(tree: Tree, table: Table, labels: Codes, rows: Rows, kinds: int) -> Tree:
    """Without the conditions that do not pay when a spell in one leaf counts as one step."""
    leaves = np.zeros(len(labels), np.int64)
    for number, (_, reached) in enumerate(leaf_rows(tree, table, rows)):
        leaves[reached] = number
    spells = leaves[rows] * kinds + labels[rows]
    prices = column_prices(table)

    def pruned(node: Tree, firsts: Rows) -> tuple[Tree, float]:
        leaf = Tree(node.counts), leaf_cost(leaf_of(labels[firsts]), kinds)
        if (condition := node.condition) is None:
            return leaf
        parts = sides(condition, table, firsts)
        (yes, yes_cost), (no, no_cost) = map(pruned, node.branches, parts)
        cost = yes_cost + no_cost + prices[condition.column]
        cost += operand_price(condition, table[condition.column], len(firsts))
        return (Tree.split(condition, yes, no), cost) if cost < leaf[1] else leaf

    return pruned(tree, rows[np.diff(spells, prepend=-1) != 0])[0]
