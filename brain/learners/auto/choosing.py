"""Which decision model suits the expert, and whether the expert chooses at random."""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from brain.learners.auto.deciders import Rules, Smooth
from brain.learners.rules.conjunctions import find_conjunctions
from brain.learners.rules.derived import Derived
from brain.learners.rules.growing import grow
from brain.learners.rules.polishing import fit_tree, oriented, polished
from brain.learners.rules.slants import find_slants
from brain.learners.rules.table import Codes, Floats, Rows, Table, Targets, leaf_rows
from brain.learners.rules.tree import Tree

_FIRST_DERIVED = 1_000_000  # past any feature's or register's column
_FEWEST_FOR_CONTEST = 40
_SURELY_A_CHOICE = 0.16
"""A variant's share that is too large for slips, even where the expert slips everywhere."""
_LEAST_CHOICE = 0.02
_DOUBT_OF_A_CHOOSER = 0.08
"""An estimator with fewer errors than this, slips aside, may owe them all to its own fit."""
_SKETCHED_LEAVES = 6


def fit_rules(table: Table, targets: Targets, rows: Rows) -> Rules:
    labels, kinds = targets.values, targets.width
    tree = grow(table, labels, rows, kinds).tree
    derived: Sequence[Derived] = find_slants(tree, table, labels, rows, kinds, _FIRST_DERIVED)
    if derived:
        tree = fit_tree(_with(table, derived), labels, rows, kinds)
    else:
        tree = polished(tree, table, labels, rows, kinds)
        tree, derived = find_conjunctions(tree, table, labels, rows, kinds, _FIRST_DERIVED)
        tree = oriented(tree, _with(table, derived), rows) if derived else tree
    return _rules_of(tree, kinds, derived)


def _with(table: Table, derived: Sequence[Derived]) -> Table:
    return {**table, **{each.column: each.values(table) for each in derived}}


def _rules_of(tree: Tree, kinds: int, derived: Sequence[Derived]) -> Rules:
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

    return Rules(merged(tree), kinds, rules.floor, derived)


def better_estimator(
    rules: Rules,
    table: Table,
    recent: Table,
    rows: Rows,
    targets: Targets,
    remembered: set[int],
    seed: int,
) -> Smooth | None:
    """An estimator that clearly predicts better than the tree, if there is one."""
    labels, kinds = targets.values, targets.width
    if not table or len(rows) < _FEWEST_FOR_CONTEST or _is_whole_story(rules):
        return None
    from brain.learners.rules.contest import Contest  # slow to import, and seldom needed

    contest = Contest(rows, targets, seed)
    outputs = [
        _shares(fit_rules(table, targets, fitted), table, tested)
        for fitted, tested in contest.folds
    ]
    simple = contest.entry(np.concatenate(outputs), table)
    entry = contest.best(table, rules.columns())
    if recent and (windowed := contest.forest({**table, **recent})).beats(entry, by=0.01):
        entry = windowed
    if not entry.beats(simple):
        return None
    sensed = {key: column for key, column in table.items() if key not in remembered}
    if sensed and remembered & entry.table.keys():
        # Memory that only made up for the tree's rough boundaries would mislead in live play.
        forgetful = contest.best(sensed, grow(sensed, labels, rows, kinds).tree.columns())
        if forgetful.beats(simple) and not entry.beats(forgetful, by=0.05):
            entry = forgetful
    estimator = contest.fitted(entry)
    wrong = entry.outputs.argmax(axis=1) != contest.truth
    surest = np.argsort(-entry.outputs.max(axis=1), kind="stable")[: len(wrong) // 5]
    chooses = wrong.mean() > min(wrong[surest].mean(), _SURELY_A_CHOICE) + _DOUBT_OF_A_CHOOSER
    floor = _above_slips(wrong[surest].mean() / (kinds - 1)) if chooses else None
    read = {key: table[key] for key in sorted(estimator.columns()) if key in table}
    return Smooth(estimator, floor, 1 - float(wrong.mean()), _sketch(read, labels, rows, kinds))


def _is_whole_story(rules: Rules) -> bool:
    """Whether the rules are few, and their errors are as evenly spread as slips are."""
    sizes, errors = _leaf_records(rules.tree)
    steps, rate = sizes.sum(), errors.sum() / sizes.sum()
    parts = len(sizes) + sum(2 * len(each.columns()) for each in rules.derived)
    if not rate:
        return bool(parts <= max(8, steps / 100))
    unevenness = ((errors - rate * sizes) ** 2 / (rate * (1 - rate) * sizes + 1)).sum()
    even = unevenness < len(sizes) + 4 * sqrt(len(sizes)) and rate < 0.2 and len(sizes) > 1
    return bool(parts <= steps / 150 and (even or rate < 0.005))


def _leaf_records(tree: Tree) -> tuple[Floats, Floats]:
    """The steps and the errors of each leaf."""
    sizes, right = np.array([(leaf.size, leaf.counts[leaf.label]) for leaf in tree.leaves()]).T
    return sizes, sizes - right


def _above_slips(rate: float) -> float:
    return float(min(_SURELY_A_CHOICE, 1.5 * rate + _LEAST_CHOICE))


def _shares(rules: Rules, table: Table, rows: Rows) -> Floats:
    parts = leaf_rows(rules.tree, _with(table, rules.derived), rows)
    shares = [np.tile(rules.leaves[leaf][0], (len(reached), 1)) for leaf, reached in parts]
    return np.concatenate(shares)[np.argsort(np.concatenate([reached for _, reached in parts]))]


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
