"""Sparse linear models: a sum that fits a number, and one that parts two labels."""

import numpy as np

from brain.ml.arrays import Floats, Mask, Rows, thinned
from brain.ml.linear import Linear, Terms
from brain.ml.rounding import rounded
from brain.ml.table import Table, matrix

LARGEST = 1e25
MOST_TERMS = 12
_MOST_STEPS = 6000


def estimates(line: Linear, table: Table, rows: Rows) -> Floats:
    inputs = {key: table[key].values[rows] for key in line.columns()}
    return np.asarray(np.nan_to_num(line.values(inputs, len(rows))))


def sparse_line(table: Table, rows: Rows, values: Floats) -> Linear:
    """Forward selection, by the Bayesian information criterion."""
    rows = thinned(rows, _MOST_STEPS)
    targets = values[rows]
    inputs = {key: c.values[rows] for key, c in table.items() if not c.categorical}
    inputs = {key: each for key, each in inputs.items() if (abs(each) < LARGEST).all()}
    keys, chosen = list(inputs), list[int]()
    # What the chosen columns leave unexplained, of the targets and of every other column.
    left = np.array([*inputs.values(), targets])
    left -= left.mean(axis=1, keepdims=True)
    noise = 1e-12 * (left**2).sum(axis=1) + 1e-300
    least = max(0.01, 1 - (len(rows) * (len(keys) + 1) ** 2) ** (-1 / len(rows)))
    while len(chosen) < min(MOST_TERMS, len(keys), len(rows) // 4):
        squares = (left**2).sum(axis=1) + noise
        shares = (left[:-1] @ left[-1]) ** 2 / squares[:-1] / squares[-1]
        if shares[best := int(shares.argmax())] < least:
            break
        chosen.append(keys[best])
        left -= np.outer(left @ left[best] / squares[best], left[best])
    if not chosen:
        return Linear(rounded(float(np.median(targets)), 7))
    points = np.column_stack([*(inputs[key] for key in chosen), np.ones(len(rows))])
    *slopes, offset = (rounded(x, 7) for x in np.linalg.lstsq(points, targets)[0])
    limits = float(targets.min()), float(targets.max())
    return Linear(offset, tuple(zip(chosen, slopes, strict=True)), *limits)


def parting_plane(table: Table, rows: Rows, wanted: Mask, allowed: float) -> Terms:
    """A sum of few columns that parts the wanted rows from the others, with so many errors."""
    keys = tuple(table)
    points = matrix(table, keys, rows).T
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
        if matters.all() and len(places) <= MOST_TERMS:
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
    """Scaled and tidy to the fewest digits that do as well."""
    for digits in range(1, 7):
        for unit in weights:
            scaled = weights / abs(unit) * np.sign(weights[0])
            tidy = [rounded(weight, digits) for weight in scaled]
            if _errors(tidy @ points, wanted) <= errors + 0.02 * np.sqrt(errors):
                return tidy
    return tidy
