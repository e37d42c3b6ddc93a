"""Estimating a parameter where it follows no exact formula."""

from collections.abc import Collection

import numpy as np

from brain.learners.parameters.labels import Labelled
from brain.learners.parameters.variant import Estimate, Formula, Variant
from brain.ml.arrays import Floats, Rows, thinned
from brain.ml.dataset import Actions
from brain.ml.linear import Linear
from brain.ml.sparse import LARGEST, estimates, sparse_line
from brain.ml.table import Examples, Table

_MOST_STEPS = 6000
_FEWEST_FOR_ESTIMATOR = 60


def with_estimates(
    found: Labelled, table: Table, lessons: Actions, played: Collection[int], seed: int
) -> tuple[Variant, ...]:
    """The variants, with an estimate for each parameter that follows no exact formula.

    One that is never played only names some slips, so it is not worth a feature of its own.
    """
    variants: list[Variant] = []
    for label, variant in enumerate(found.variants):
        commonest = not variants or variants[-1].name != variant.name
        if label in played or commonest:
            rows = np.flatnonzero(found.labels == label)
            loose = found.loose[label] if len(rows) else ()
            fits = {key: _regress(table, rows, lessons.params[key], seed) for key in loose}
        else:
            fits = {key: Linear(value) for key, value in variant.typical.items()}
        variants.append(variant.but(formulas={**variant.formulas, **fits}))
    return tuple(variants)


def _regress(table: Table, rows: Rows, values: Floats, seed: int) -> Formula:
    """A weighted sum of the columns that matter, or an estimator where that is clearly closer."""
    values = np.clip(values, -LARGEST, LARGEST)
    line = sparse_line(table, rows, values)
    errors = estimates(line, table, rows) - values[rows]
    close = abs(errors).mean() <= 0.005 * values[rows].std()
    if close or not table or len(rows) < _FEWEST_FOR_ESTIMATOR:
        return line
    from brain.ml.fitters import Targets  # slow to import, and seldom needed
    from brain.ml.validation import CrossValidation

    validation = CrossValidation(rows, Targets(values, 1), seed)
    guesses = [
        estimates(sparse_line(table, fitted, values), table, tested)
        for fitted, tested in validation.folds
    ]
    simple = validation.candidate(np.concatenate(guesses)[:, None], table)
    candidate = validation.best(table, line.columns() | _telling(table, rows, values[rows], errors))
    if not candidate.beats(simple, by=0.03):
        return line
    return Estimate(
        validation.fitted(candidate), float(values[rows].min()), float(values[rows].max())
    )


def _telling(table: Table, rows: Rows, *numbers: Floats) -> set[int]:
    """The columns that trees use to tell small numbers from large."""
    from brain.ml.growth import grow  # compiled code is slow to load

    labels, used = np.zeros(len(next(iter(table.values())).values), np.int32), set[int]()
    for each in numbers:
        labels[rows] = np.searchsorted(np.quantile(each, [0.1, 0.5, 0.9]), each)
        used |= grow(Examples(table, labels, 4, thinned(rows, _MOST_STEPS))).tree.columns()
    return used
