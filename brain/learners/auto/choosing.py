"""Which decision model suits the expert, and whether the expert chooses at random."""

from math import sqrt

import numpy as np

from brain.learners.auto.deciders import Rules, Smooth
from brain.learners.rules.growing import grow
from brain.learners.rules.polishing import fit_tree, oriented
from brain.learners.rules.table import Codes, Floats, Rows, Table, Targets, leaf_rows
from brain.learners.rules.tree import Tree

_FEWEST_FOR_CONTEST = 40
_SURELY_A_CHOICE = 0.16
"""A variant's share that is too large for slips, even where the expert slips everywhere."""
_LEAST_CHOICE = 0.02
_DOUBT_OF_A_CHOOSER = 0.08
"""An estimator with fewer errors than this, slips aside, may owe them all to its own fit."""
_SKETCHED_LEAVES = 6


def rules_of(tree: Tree, kinds: int) -> Rules:
    """An expert slips about as often in any situation, so the cleanest leaves show how often."""
    sizes, errors = _leaf_records(tree)
    order = np.argsort((errors + 1) / sizes, kind="stable")
    cleanest = order[: np.searchsorted(np.cumsum(sizes[order]), 0.2 * sizes.sum()) + 1]
    rules = Rules(tree, kinds, _above_slips(errors[cleanest].sum() / sizes[cleanest].sum()))

    def merged(node: Tree) -> Tree:
        """Without the conditions that only tell where the expert slips more."""
        if node.condition is None:
            return node
        if all(rules.choices(leaf) == [node.label] for leaf in node.leaves()):
            return Tree(node.counts)
        return Tree.split(node.condition, *map(merged, node.branches))

    return Rules(merged(tree), kinds, rules.floor)


def better_estimator(
    tree: Tree, table: Table, rows: Rows, targets: Targets, remembered: set[int], seed: int
) -> Smooth | None:
    """An estimator that clearly predicts better than the tree, if there is one."""
    labels, kinds = targets.values, targets.width
    if not table or len(rows) < _FEWEST_FOR_CONTEST or _is_whole_story(tree):
        return None
    from brain.learners.rules.contest import Contest  # slow to import, and seldom needed

    contest = Contest(rows, targets, seed)
    outputs = [
        _shares(fit_tree(table, labels, fitted, kinds), table, tested, kinds)
        for fitted, tested in contest.folds
    ]
    simple, entry = contest.entry(np.concatenate(outputs), table), contest.best(table)
    if not entry.beats(simple):
        return None
    sensed = {key: column for key, column in table.items() if key not in remembered}
    if remembered and sensed:
        # Memory that only made up for the tree's rough boundaries would mislead in live play.
        forgetful = contest.best(sensed)
        if forgetful.beats(simple) and not entry.beats(forgetful, by=0.05):
            entry = forgetful
    estimator = contest.fitted(entry)
    wrong = entry.outputs.argmax(axis=1) != contest.truth
    surest = np.argsort(-entry.outputs.max(axis=1), kind="stable")[: len(wrong) // 5]
    chooses = wrong.mean() > min(wrong[surest].mean(), _SURELY_A_CHOICE) + _DOUBT_OF_A_CHOOSER
    floor = _above_slips(wrong[surest].mean() / (kinds - 1)) if chooses else None
    read = {key: table[key] for key in sorted(estimator.columns())}
    return Smooth(estimator, floor, 1 - float(wrong.mean()), _sketch(read, labels, rows, kinds))


def _is_whole_story(tree: Tree) -> bool:
    """Whether the tree is small, and its errors are as evenly spread as slips are."""
    sizes, errors = _leaf_records(tree)
    rate = errors.sum() / tree.size
    if not rate:
        return len(sizes) <= max(8, tree.size / 100)
    unevenness = ((errors - rate * sizes) ** 2 / (rate * (1 - rate) * sizes + 1)).sum()
    even = unevenness < len(sizes) + 4 * sqrt(len(sizes)) and rate < 0.2 and len(sizes) > 1
    return bool(len(sizes) <= tree.size / 150 and (even or rate < 0.005))


def _leaf_records(tree: Tree) -> tuple[Floats, Floats]:
    """The steps and the errors of each leaf."""
    sizes, right = np.array([(leaf.size, leaf.counts[leaf.label]) for leaf in tree.leaves()]).T
    return sizes, sizes - right


def _above_slips(rate: float) -> float:
    return float(min(_SURELY_A_CHOICE, 1.5 * rate + _LEAST_CHOICE))


def _shares(tree: Tree, table: Table, rows: Rows, kinds: int) -> Floats:
    by_leaf, shares = tree.shares(kinds), np.zeros((len(rows), kinds))
    for leaf, reached in leaf_rows(tree, table, rows):
        shares[np.searchsorted(rows, reached)] = by_leaf[leaf]
    return shares


def _sketch(table: Table, labels: Codes, rows: Rows, kinds: int) -> Tree:
    """The splits that matter most, of a tree over these columns."""

    def cut(node: Tree, price: float) -> Tree:
        leaf = Tree(node.counts)
        if node.condition is None:
            return leaf
        split = Tree.split(node.condition, *(cut(each, price) for each in node.branches))
        return min(leaf, split, key=lambda tree: (_leaf_records(tree)[1] + price).sum())

    tree, price = grow(table, labels, rows[:: 1 + len(rows) // 5000], kinds).tree, 1.0
    while len(tree.leaves()) > _SKETCHED_LEAVES:
        tree, price = cut(tree, price), 1.5 * price
    return oriented(tree, table, rows)
