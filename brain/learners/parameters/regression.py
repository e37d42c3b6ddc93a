"""Estimating a parameter where it follows no exact formula."""

import numpy as np

from brain.learners.parameters.formula import Formula, Linear, Regression
from brain.learners.rules.network import Network
from brain.learners.rules.table import Floats, Rows, Table

_MOST_STEPS = 6000
_FEWEST_FOR_NETWORK = 150
_MOST_TERMS = 8


def regress(table: Table, rows: Rows, targets: Floats) -> Formula:
    """A weighted sum of the columns that matter, or a network where that is clearly closer."""
    order = np.random.default_rng(0).permutation(len(rows))[:_MOST_STEPS]
    rows, targets = rows[order], np.clip(targets[order], -1e100, 1e100)
    line, errors = _sparse_line(table, rows, targets)
    spread = float(targets.std())
    if len(rows) < _FEWEST_FOR_NETWORK or abs(errors).mean() <= 0.005 * spread:
        return line
    tested = len(rows) // 5
    useful = line.columns() | _informative(table, rows, targets, errors)
    if not useful:
        return line
    relevant = {key: column for key, column in table.items() if key in useful}
    network = _network(relevant, rows[tested:], targets[tested:])
    guesses = network.forward(network.inputs.matrix(table, rows[:tested]))[:, 0]
    if abs(guesses - targets[:tested]).mean() > 0.85 * abs(errors[:tested]).mean():
        return line
    return Regression(network, float(targets.min()), float(targets.max()))


def _sparse_line(table: Table, rows: Rows, targets: Floats) -> tuple[Linear, Floats]:
    """Forward selection by the Bayesian information criterion, and the errors that it leaves."""
    inputs = {key: c.values[rows] for key, c in table.items() if not c.categorical}
    inputs = {key: values for key, values in inputs.items() if (abs(values) < 1e100).all()}
    line = Linear(float(np.median(targets)))
    errors = targets - targets.mean()
    chosen: list[int] = []
    price = np.exp(-(np.log(len(rows)) + 2 * np.log(len(inputs) + 1)) / len(rows))
    while len(chosen) < min(_MOST_TERMS, len(inputs), len(rows) // 4):
        fits = []
        for key in inputs.keys() - chosen:
            points = np.column_stack([*(inputs[k] for k in (*chosen, key)), np.ones(len(rows))])
            weights = np.linalg.lstsq(points, targets)[0]
            left = targets - points @ weights
            fits.append((float(left @ left), key, weights.tolist(), left))
        squares, key, weights, left = min(fits, key=lambda fit: fit[:2])
        if squares >= min(price, 0.99) * (errors @ errors) - 1e-12:
            break
        chosen.append(key)
        terms = tuple(zip(chosen, weights[:-1], strict=True))
        line, errors = Linear(weights[-1], terms, float(targets.min()), float(targets.max())), left
    return line, errors


def _informative(table: Table, rows: Rows, targets: Floats, errors: Floats) -> set[int]:
    """The columns that a tree uses to tell small values from large, and small errors from large."""
    from brain.learners.rules.growing import grow

    useful: set[int] = set()
    labels = np.zeros(len(next(iter(table.values())).values) if table else 0, np.int32)
    for values in (targets, errors) if table else ():
        labels[rows] = np.searchsorted(np.quantile(values, np.arange(1, 6) / 6), values)
        tree = grow(table, labels, rows, 6).tree
        sizes = dict.fromkeys(tree.columns(), 0)
        for node in tree.nodes():
            if node.condition is not None:
                sizes[node.condition.column] += node.size
        useful |= {key for key, size in sizes.items() if size > 0.15 * len(rows)}
    return useful


def _network(table: Table, rows: Rows, targets: Floats) -> Network:
    from brain.learners.rules.descent import fit_network, robust_error  # scipy is slow to import

    mean, spread = targets.mean(), targets.std() or 1.0
    loss = robust_error((targets - mean) / spread, bend=0.05)
    network = fit_network(table, rows, loss, (24, 24, 1), decay=0.05, rounds=400)
    *hidden, (weights, biases) = network.layers
    return Network(network.inputs, (*hidden, (weights * spread, biases * spread + mean)))
