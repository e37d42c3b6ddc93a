"""A quick test of whether an expert needs memory: does its past help to foretell it?"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt

import numpy as np

from brain.ml.arrays import Codes, Floats, Mask, Rows
from brain.ml.dataset import NO_ACTION, Actions, Dataset
from brain.ml.fitters import Targets
from brain.ml.growth import grow, predicted
from brain.ml.table import Column, Examples, feature_column
from brain.ml.validation import CrossValidation

_FEWEST_EXAMPLES = 60
_MOST_STEPS = 20_000
_MOST_FEATURES = 200
_MOST_OUTCOMES = 100
_FEW_VALUES = 8
_LAGS = 3


@dataclass(frozen=True)
class MemoryProbe:
    needs_memory: bool | None
    """False only if rules over the percept give every step's action. None if it cannot tell."""
    accuracy_without: float
    """Of a tree that sees only the percept, on held-out stretches."""
    accuracy_with: float
    """Of one that also sees the recent past."""


def probe_memory(dataset: Dataset) -> MemoryProbe | None:
    """None if there are too few examples to tell, or too many actions to be quick."""
    size, labels = min(len(dataset), _MOST_STEPS), _outcomes(dataset.lessons)
    rows = dataset.examples[dataset.examples < size]
    if len(rows) < _FEWEST_EXAMPLES or labels.max() >= _MOST_OUTCOMES:
        return None
    sensed = list(map(feature_column, dataset.schema.features[:_MOST_FEATURES], dataset.columns))
    if dataset.legal is not None:
        sensed += [Column(legal * 1.0, True) for legal in dataset.legal.T[:_MOST_FEATURES]]
    whole = Examples(dict(enumerate(sensed)), labels, int(labels.max()) + 1, dataset.examples)

    now = [column.at(slice(size)) for column in sensed]
    taken = np.where(dataset.taken.codes == NO_ACTION, np.nan, _outcomes(dataset.taken))
    last_action, *past = _past(now, taken[:size], np.arange(size) - dataset.ages[:size])
    # Among many columns a greedy tree can miss a toggle, so the last action gets a try alone.
    plain, *tries = (
        _hits(Examples(dict(enumerate(columns)), labels[:size], whole.kinds, rows))
        for columns in (now, [*now, last_action], [*now, last_action, *past])
    )
    helped = max(tries, key=np.count_nonzero)
    gained, lost = int((helped & ~plain).sum()), int((plain & ~helped).sum())
    needed = None
    # The past must mend a good part of the errors, and by more than luck would (McNemar's test).
    if gained - lost > max(0.25 * (~plain).sum(), 3 * sqrt(gained + lost)):
        needed = True
    elif plain.mean() > 0.95 and _are_few_valued(dataset.lessons) and not grow(whole).tree.errors:
        needed = False
    return MemoryProbe(needed, float(plain.mean()), float(helped.mean()))


def _are_few_valued(actions: Actions) -> bool:
    """Whether their outcomes tell all about them."""
    return all(len(Column(values).levels) <= _FEW_VALUES for values in actions.params.values())


def _outcomes(actions: Actions) -> Codes:
    """Each action with its parameters, or their signs: memory may show only in a turn's side."""
    outcomes = actions.codes
    for column in map(Column, actions.params.values()):
        parts = column.places if len(column.levels) <= _FEW_VALUES else column.values < 0
        outcomes = np.unique(outcomes * (_FEW_VALUES + 1) + parts, return_inverse=True)[1]
    return outcomes.astype(np.int32)


def _past(now: list[Column], taken: Floats, starts: Rows) -> Iterator[Column]:
    rows, action = np.arange(len(taken)), Column(taken, True)

    def at(column: Column, earlier: Rows) -> Column:
        values = np.where(earlier >= starts, column.values[np.maximum(earlier, 0)], np.nan)
        return Column(values, column.categorical)

    def latest(where: Mask) -> Rows:
        """For each row, the last row before it where this held."""
        return np.insert(np.maximum.accumulate(np.where(where, rows, -1))[:-1], 0, -1)

    yield from (at(action, rows - lag) for lag in range(1, _LAGS + 1))
    yield from (at(column, latest(~np.isnan(column.values))) for column in now)
    yield from (at(column, rows - 1) for column in now if column.hides)
    changed = latest(taken != np.roll(taken, 1))
    yield at(action, changed - 1)
    yield Column((rows - np.maximum(changed, starts)).astype(np.float64))
    # The last of the rarer actions outlives a long run of the common ones.
    outcomes, counts = np.unique(taken, return_counts=True)
    for common in range(1, min(len(outcomes), 5)):
        yield at(action, latest(~np.isin(taken, outcomes[np.argsort(-counts)[:common]])))


def _hits(examples: Examples) -> Mask:
    folds = CrossValidation(examples.rows, Targets(examples.labels, examples.kinds), 0).folds
    return np.concatenate(
        [
            predicted(grow(examples.at(fitted)).tree, examples.table, tested)
            == examples.labels[tested]
            for fitted, tested in folds
        ]
    )
