"""Which kind of decision suits the expert, and which of its errors are too common for slips."""

from math import sqrt

import numpy as np

from brain.learners.auto.chance import Lots
from brain.learners.auto.decision import Decider
from brain.learners.auto.layout import ACTION
from brain.ml.arrays import Floats, Rows, thinned
from brain.ml.condition import Condition
from brain.ml.growth import grow, leaf_numbers, leaf_of
from brain.ml.restructure import fit_tree, oriented
from brain.ml.table import Column, Examples, Table, holds, matrix
from brain.ml.tree import Tree

_FEWEST_FOR_AN_ESTIMATOR = 40
_MOST_ESTIMATED_LABELS = 100
_MANY_VALUES = 50
_SURELY_A_CHOICE = 0.16
"""A variant's share that is too large for slips, even where the expert slips everywhere."""
_LEAST_CHOICE = 0.02
_DOUBT_OF_A_CHOOSER = 0.08
"""An estimator with fewer errors than this, slips aside, may owe them all to its own fit."""
_NEAR, _SAME = 0.15, 1e-6
_SKETCHED_LEAVES = 6
_MOST_EXCEPTIONS = 100


def fit_rules(examples: Examples) -> Decider:
    """An expert slips about as often in any situation, so the cleanest leaves show how often."""
    tree = _completed(fit_tree(examples), examples)
    sizes, errors = _leaf_records(tree)
    order = np.argsort((errors + 1) / sizes, kind="stable")
    cleanest = order[: np.searchsorted(np.cumsum(sizes[order]), 0.2 * sizes.sum()) + 1]
    rules = Decider(tree, _above_slips(errors[cleanest].sum() / sizes[cleanest].sum()))

    def merged(node: Tree) -> Tree:
        """Without the conditions that only tell where the expert slips more."""
        if node.condition is None:
            return node
        if all(rules.choices(leaf) == [node.label] for leaf in node.leaves()):
            return Tree(node.counts)
        return Tree.split(node.condition, *map(merged, node.branches))

    return rules.but(tree=merged(tree))


def better_estimator(
    rules: Decider, examples: Examples, window: Table, remembered: set[int], seed: int
) -> Decider | None:
    """An estimator that clearly predicts better than the rules, if there is one.

    The `window`'s columns are too many for rules, and are offered to boosted trees only.
    """
    table, kinds = examples.table, examples.kinds
    hopeless = len(examples.rows) < _FEWEST_FOR_AN_ESTIMATOR or kinds > _MOST_ESTIMATED_LABELS
    if not table or hopeless:
        return None
    from brain.ml.fitters import Targets  # slow to import, and seldom needed
    from brain.ml.validation import CrossValidation

    validation = CrossValidation(examples.rows, Targets(examples.labels, kinds), seed)
    outputs = [_shares(examples.at(fitted), tested) for fitted, tested in validation.folds]
    simple = validation.candidate(np.concatenate(outputs), table)
    sensed = {key: column for key, column in table.items() if key not in remembered}
    smooth = sensed and any(len(column.levels) > _MANY_VALUES for column in sensed.values())
    forgetful = None
    if smooth and len(sensed) < len(table):
        forgetful = validation.best(sensed, grow(examples.reading(sensed)).tree.columns())
    # Memory that only made up for the tree's rough boundaries would mislead in live play.
    if forgetful and forgetful.beats(simple, by=0.3):
        best = forgetful
    else:
        best = validation.best(table, rules.columns())
        if window and (windowed := validation.forest({**table, **window})).beats(best, by=0.01):
            best = windowed
        if forgetful and forgetful.beats(simple) and not best.beats(forgetful, by=0.05):
            best = forgetful
    if not best.beats(simple):
        return None
    estimator = validation.fitted(best)
    wrong = best.outputs.argmax(axis=1) != validation.truth
    surest = np.argsort(-best.outputs.max(axis=1), kind="stable")[: len(wrong) // 5]
    floor = _above_slips(wrong[surest].mean() / (kinds - 1))
    read = {key: table[key] for key in sorted(estimator.columns()) if key in table}
    mixed = np.flatnonzero((best.outputs > floor).sum(axis=1) > 1)
    rows = np.concatenate([tested for _, tested in validation.folds])[mixed]
    lots = Lots(rows, examples.labels[rows], best.outputs, mixed)
    often = wrong.mean() > min(wrong[surest].mean(), _SURELY_A_CHOICE) + _DOUBT_OF_A_CHOOSER
    past = {**read, ACTION: Column(examples.labels.astype(np.float64))}
    draws = lots.are_unforeseeable(past, read) and lots.spacing(read) < (_NEAR if often else _SAME)
    accuracy = 1 - float(wrong.mean())
    return Decider(_sketch(examples.reading(read)), floor if draws else None, estimator, accuracy)


def is_whole_story(tree: Tree, terms: int) -> bool:
    """Whether the rules and their sums' terms are few, and their errors spread as slips are."""
    sizes, errors = _leaf_records(tree)
    steps, rate, parts = sizes.sum(), errors.sum() / sizes.sum(), len(sizes) + 2 * terms
    if not rate:
        return bool(parts <= max(8, steps / 100))
    unevenness = ((errors - rate * sizes) ** 2 / (rate * (1 - rate) * sizes + 1)).sum()
    even = unevenness < len(sizes) + 4 * sqrt(len(sizes)) and rate < 0.2 and len(sizes) > 1
    return bool(parts <= steps / 150 and (even or rate < 0.005))


def _completed(tree: Tree, examples: Examples) -> Tree:
    """With a rule for each rare case too, where the same values always brought the same label.

    An expert that slipped would have been caught at it, since most of those values come often.
    """
    keys = tuple(sorted(tree.columns()))
    if not keys or not 0 < tree.errors <= _MOST_EXCEPTIONS:
        return tree
    cases = np.nan_to_num(matrix(examples.table, keys, examples.rows), nan=np.inf)
    answered = np.unique(np.column_stack([cases, examples.truth]), axis=0)
    if not len(answered) == len(np.unique(answered[:, :-1], axis=0)) < len(cases) / 10:
        return tree

    def exact(node: Tree, steps: Examples) -> Tree:
        if len(node.counts) == 1:
            return node
        if node.condition is not None:
            parts = steps.sides(node.condition)
            return Tree.split(node.condition, *map(exact, node.branches, parts))
        odd = steps.rows[steps.truth != node.label][0]
        values = {key: steps.table[key].values[odd] for key in keys}
        tests = (
            Condition.among(key, value) if value == value else ~Condition.seen(key)
            for key, value in values.items()
        )
        test = min(tests, key=lambda each: holds(each, steps.table, steps.rows).sum())
        return Tree.split(test, *(exact(leaf_of(each.truth), each) for each in steps.sides(test)))

    return exact(tree, examples)


def _leaf_records(tree: Tree) -> tuple[Floats, Floats]:
    """The steps and the errors of each leaf."""
    sizes, right = np.array([(leaf.size, leaf.counts[leaf.label]) for leaf in tree.leaves()]).T
    return sizes, sizes - right


def _above_slips(rate: float) -> float:
    return float(min(_SURELY_A_CHOICE, 1.5 * rate + _LEAST_CHOICE))


def _shares(fitted: Examples, tested: Rows) -> Floats:
    tree = fit_rules(fitted).tree
    shares = np.array(list(tree.shares(fitted.kinds).values()))
    return shares[leaf_numbers(tree, fitted.table, tested)]


def _sketch(examples: Examples) -> Tree:
    """The splits that matter most, of a tree over these columns."""

    def cut(node: Tree, price: float) -> Tree:
        leaf = Tree(node.counts)
        if node.condition is None:
            return leaf
        split = Tree.split(node.condition, *(cut(each, price) for each in node.branches))
        return min(leaf, split, key=lambda tree: tree.errors + price * len(tree.leaves()))

    tree, price = grow(examples.at(thinned(examples.rows, 5000))).tree, 1.0
    while len(tree.leaves()) > _SKETCHED_LEAVES:
        tree, price = cut(tree, price), 1.5 * price
    return oriented(tree, examples)
