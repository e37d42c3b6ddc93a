"""Slanted boundaries: the weighted sums that a tree would else follow by a staircase."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, islice
from math import log

import numpy as np

from brain.learners.rules.condition import digits_cost
from brain.learners.rules.derived import Sum
from brain.learners.rules.growing import grow
from brain.learners.rules.table import Codes, Floats, Mask, Rows, Table, predicted, sides
from brain.learners.rules.tree import Tree

type Terms = tuple[tuple[int, float], ...]

_FEWEST_STAIRS = 4
_DEPTH = 3
_MOST_FITS = 12
_MOST_TERMS = 12
_MOST_STEPS = 20_000


def find_slants(
    tree: Tree, table: Table, labels: Codes, rows: Rows, kinds: int, first_column: int
) -> list[Sum]:
    """The sums that make for a shorter description than the tree's, numbered from a column."""
    rows = rows[:: 1 + len(rows) // _MOST_STEPS]
    staircases = list(islice(_staircases(tree, table, labels, rows), _MOST_FITS))
    if not staircases:
        return []
    planes: dict[tuple[int, int], Terms] = {}
    for node, pair, steps in staircases:
        if pair not in planes:
            missed = np.count_nonzero(predicted(node, table, steps) != labels[steps])
            allowed = missed + len(node.leaves()) / 2
            if terms := _plane(node, table, steps, labels[steps] == pair[0], allowed):
                planes[pair] = terms

    def tried(candidates: Iterable[Terms]) -> tuple[float, list[Sum]]:
        sums = [Sum(*each) for each in enumerate(dict.fromkeys(candidates), first_column)]
        plain = {key: table[key] for key in sorted(tree.columns())}
        grown = grow(plain | {s.column: s.values(table) for s in sums}, labels, rows, kinds)
        used = [each for each in sums if each.column in grown.tree.columns()]
        weights = [weight for each in used for _, weight in each.terms]
        return grown.cost + sum(log(len(table)) + digits_cost(w) for w in weights), used

    options = [each for each in (list(planes.values()), _differences(tree, table)) if each]
    return min(map(tried, [[], *options]), key=lambda option: option[0])[1] if options else []


def _differences(tree: Tree, table: Table) -> list[Terms]:
    """Of the columns that the tree tests most. No plane finds `a - b` if it is tested twice."""
    tests = Counter(each.column for each in tree.conditions() if each.is_threshold)
    keys = sorted(key for key, thresholds in tests.most_common(4) if thresholds > 2)
    return [((one, 1.0), (other, -1.0)) for one, other in combinations(keys, 2)]


def _staircases(
    tree: Tree, table: Table, labels: Codes, rows: Rows
) -> Iterator[tuple[Tree, tuple[int, int], Rows]]:
    """Nodes in which two labels have many leaves, each with the steps of those two."""
    level = [(tree, rows)]
    for _ in range(_DEPTH):
        for node, reached in level:
            stairs = Counter(leaf.label for leaf in node.leaves())
            for (one, many), (other, more) in combinations(sorted(stairs.most_common(4)), 2):
                if many + more >= _FEWEST_STAIRS:
                    yield node, (one, other), reached[np.isin(labels[reached], (one, other))]
        level = [
            pair
            for node, reached in level
            if node.condition is not None
            for pair in zip(node.branches, sides(node.condition, table, reached), strict=True)
        ]


def _plane(node: Tree, table: Table, rows: Rows, wanted: Mask, allowed: float) -> Terms:
    """The terms of a sum that parts the wanted rows from the others, with so many errors."""
    keys = [key for key in sorted(node.columns()) if not table[key].categorical]
    if len(table) <= _MOST_TERMS:  # a small term is too faint for the tree
        keys = [key for key, column in table.items() if not column.categorical]
    points = np.array([table[key].values[rows] for key in keys]).reshape(len(keys), len(rows))
    usable = (abs(points) < 1e100).mean(axis=1) > 0.5 if len(rows) else np.zeros(len(keys), bool)
    seen = (abs(points[usable]) < 1e100).all(axis=0)
    points, wanted = points[:, seen], wanted[seen]
    if len(wanted) < 20:
        return ()
    places = np.flatnonzero(usable & (points.max(axis=1) > points.min(axis=1)))
    while len(places) > 1:
        spreads = points[places].std(axis=1)
        centred = points[places] - points[places].mean(axis=1, keepdims=True)
        weights, certainty = _logistic(centred / spreads[:, None], wanted)
        errors = _errors(weights / spreads @ points[places], wanted)
        if errors > allowed:
            break
        matters = certainty > 3
        if matters.all() and len(places) <= _MOST_TERMS:
            tidy = _tidy(weights / spreads, points[places], wanted, errors)
            return tuple((keys[at], weight) for at, weight in zip(places, tidy, strict=True))
        places = places[matters & ~matters.all()]
    return ()


def _logistic(points: Floats, wanted: Mask) -> tuple[Floats, Floats]:
    """Weights by Newton's method, allowing for slips, and each one's size in standard errors."""
    signed = np.vstack([points, np.ones(len(wanted))]) * np.where(wanted, 1.0, -1.0)
    weights, slips = np.zeros(len(signed)), 0.01
    ridge = 1e-5 * np.eye(len(signed))
    for _ in range(30):
        right = (1 + np.tanh(weights @ signed / 2)) / 2
        meant = (1 - slips) * right / ((1 - slips) * right + slips / 2)
        slips = min(0.3, 1 - meant.mean() + 1e-4)
        curvature = signed * (meant * right * (1 - right)) @ signed.T + ridge
        step = np.linalg.solve(curvature, signed @ (meant * (1 - right)) - ridge @ weights)
        weights += step / max(1, abs(step).max() / (1 + abs(weights).max()))
        if abs(step).max() < 0.01 * abs(weights).max():
            break
    # Only the direction matters, so each weight is judged with the largest held still.
    free = np.arange(len(weights)) != abs(weights[:-1]).argmax()
    doubts = np.full(len(weights), 1e-9)
    doubts[free] = np.sqrt(np.diag(np.linalg.inv(curvature[free][:, free])))
    return weights[:-1], abs(weights / doubts)[:-1]


def _errors(sums: Floats, wanted: Mask) -> int:
    """At the best threshold, with the wanted rows on either side."""
    order = np.argsort(sums)
    lead = np.cumsum(np.where(wanted[order], 1, -1))[np.diff(sums[order], append=np.inf) > 0]
    return int(min(np.count_nonzero(~wanted) + lead.min(), np.count_nonzero(wanted) - lead.max()))


def _tidy(weights: Floats, points: Floats, wanted: Mask, errors: int) -> list[float]:
    """Scaled and rounded to the fewest digits that do as well."""
    for digits in range(1, 7):
        for unit in weights:
            scaled = weights / abs(unit) * np.sign(weights[0])
            rounded = [float(f"{weight:.{digits}g}") for weight in scaled]
            if _errors(rounded @ points, wanted) <= errors + 0.02 * np.sqrt(errors):
                return rounded
    return rounded
