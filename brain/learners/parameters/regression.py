"""Estimating a parameter where it follows no exact formula."""

import numpy as np

from brain.learners.parameters.formula import Formula, Linear, Regression
from brain.learners.parameters.lines import line_values
from brain.learners.rules.table import Floats, Rows, Table, Targets

_MOST_STEPS = 6000
_FEWEST_FOR_ESTIMATOR = 60
_MOST_TERMS = 12
_LARGEST = 1e25


def regress(table: Table, rows: Rows, values: Floats, seed: int) -> Formula:
    """A weighted sum of the columns that matter, or an estimator where that is clearly closer."""
    values = np.clip(values, -_LARGEST, _LARGEST)
    line = sparse_line(table, rows, values)
    errors = estimates(line, table, rows) - values[rows]
    close = abs(errors).mean() <= 0.005 * values[rows].std()
    if close or not table or len(rows) < _FEWEST_FOR_ESTIMATOR:
        return line
    from brain.learners.rules.contest import Contest  # slow to import, and seldom needed

    contest = Contest(rows, Targets(values, 1), seed)
    guesses = [
        estimates(sparse_line(table, fitted, values), table, tested)
        for fitted, tested in contest.folds
    ]
    simple = contest.entry(np.concatenate(guesses)[:, None], table)
    entry = contest.best(table, line.columns() | _telling(table, rows, values[rows], errors))
    if not entry.beats(simple, by=0.03):
        return line
    return Regression(contest.fitted(entry), float(values[rows].min()), float(values[rows].max()))


def _telling(table: Table, rows: Rows, *numbers: Floats) -> set[int]:
    """The columns that trees use to tell small numbers from large."""
    from brain.learners.rules.growing import grow  # compiled code is slow to load

    labels, used = np.zeros(len(next(iter(table.values())).values), np.int32), set[int]()
    for each in numbers:
        labels[rows] = np.searchsorted(np.quantile(each, [0.1, 0.5, 0.9]), each)
        used |= grow(table, labels, rows[:: 1 + len(rows) // _MOST_STEPS], 4).tree.columns()
    return used


def estimates(line: Linear, table: Table, rows: Rows) -> Floats:
    inputs = {key: table[key].values[rows] for key in line.columns()}
    return np.nan_to_num(line_values(line, inputs, len(rows)))


def sparse_line(table: Table, rows: Rows, values: Floats) -> Linear:
    """Forward selection, by the Bayesian information criterion."""
    rows = rows[:: 1 + len(rows) // _MOST_STEPS]
    targets = values[rows]
    inputs = {key: c.values[rows] for key, c in table.items() if not c.categorical}
    inputs = {key: each for key, each in inputs.items() if (abs(each) < _LARGEST).all()}
    keys, chosen = list(inputs), list[int]()
    # What the chosen columns leave unexplained, of the targets and of every other column.
    left = np.array([*inputs.values(), targets])
    left -= left.mean(axis=1, keepdims=True)
    noise = 1e-12 * (left**2).sum(axis=1) + 1e-300
    least = max(0.01, 1 - (len(rows) * (len(keys) + 1) ** 2) ** (-1 / len(rows)))
    while len(chosen) < min(_MOST_TERMS, len(keys), len(rows) // 4):
        squares = (left**2).sum(axis=1) + noise
        shares = (left[:-1] @ left[-1]) ** 2 / squares[:-1] / squares[-1]
        if shares[best := int(shares.argmax())] < least:
            break
        chosen.append(keys[best])
        left -= np.outer(left @ left[best] / squares[best], left[best])
    if not chosen:
        return Linear(_rounded(np.median(targets)))
    points = np.column_stack([*(inputs[key] for key in chosen), np.ones(len(rows))])
    *slopes, offset = map(_rounded, np.linalg.lstsq(points, targets)[0])
    limits = float(targets.min()), float(targets.max())
    return Linear(offset, tuple(zip(chosen, slopes, strict=True)), *limits)


def _rounded(number: float) -> float:
    return float(f"{number:.7g}")
