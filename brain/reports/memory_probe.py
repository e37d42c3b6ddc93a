"""A quick guess at whether an expert needs memory: does its past help to foretell it?"""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.ml.dataset import NO_ACTION, Dataset

_FEWEST_EXAMPLES = 60
_MOST_STEPS = 20_000
_MOST_FEATURES = 200
_LAGS = 3
_FOLDS = 3
_BLOCKS = 12


@dataclass(frozen=True)
class MemoryProbe:
    needs_memory: bool
    accuracy_without: float
    """Of a tree that sees only the percept, on held-out stretches."""
    accuracy_with: float
    """Of one that also sees the recent past."""


def probe_memory(dataset: Dataset) -> MemoryProbe | None:
    """None if there are too few examples to tell."""
    size = min(len(dataset), _MOST_STEPS)
    examples = dataset.examples[dataset.examples < size]
    if len(examples) < _FEWEST_EXAMPLES:
        return None
    lessons = _outcomes(dataset.lessons.codes[:size], dataset.lessons.params)
    taken = _outcomes(dataset.taken.codes[:size], dataset.taken.params)
    now = dataset.values[:size, :_MOST_FEATURES]
    if dataset.legal is not None:
        now = np.column_stack([now, dataset.legal[:size, :_MOST_FEATURES]])
    now = np.column_stack([now, np.zeros(size)])  # a tree needs a column, and percepts may be empty
    starts = dataset.bounds[np.searchsorted(dataset.bounds, np.arange(size), side="right") - 1]
    past = np.column_stack([now, *_past(now, taken, starts)])
    plain, helped = (_hits(values[examples], lessons[examples]) for values in (now, past))
    gained, lost = int((helped & ~plain).sum()), int((plain & ~helped).sum())
    # The past must mend a good part of the errors, and by more than luck would (McNemar's test).
    needed = gained - lost > max(0.25 * (~plain).sum(), 3 * sqrt(gained + lost))
    return MemoryProbe(bool(needed), float(plain.mean()), float(helped.mean()))


def _outcomes(
    codes: NDArray[np.int32], params: Mapping[str, NDArray[np.float64]]
) -> NDArray[np.int64]:
    """Each action with its parameters' signs, since memory may show only in a turn's side."""
    outcomes = codes.astype(np.int64)
    for column in list(params.values())[:3]:
        outcomes = 2 * outcomes + (column[: len(codes)] < 0)
    return np.where(codes == NO_ACTION, NO_ACTION, outcomes)


def _past(
    now: NDArray[np.float64], taken: NDArray[np.int64], starts: NDArray[np.int64]
) -> Iterator[NDArray[np.float64]]:
    rows = np.arange(len(taken))

    def at(values: NDArray[Any], earlier: NDArray[np.int64]) -> NDArray[np.float64]:
        return np.where(earlier >= starts, values[np.maximum(earlier, 0)].T, np.nan).T

    def latest(where: NDArray[np.bool_]) -> NDArray[np.int64]:
        """For each row, the last row before it where this held."""
        return np.insert(np.maximum.accumulate(np.where(where, rows, -1))[:-1], 0, -1)

    yield at(now, rows - 1)
    for lag in range(1, _LAGS + 1):
        yield at(taken, rows - lag)
    changed = latest(taken != np.roll(taken, 1))
    yield at(taken, changed - 1)
    yield (rows - np.maximum(changed, starts)).astype(np.float64)
    # The last of the rarer actions outlives a long run of the common ones.
    outcomes, counts = np.unique(taken, return_counts=True)
    for common in range(1, min(len(outcomes), 5)):
        yield at(taken, latest(~np.isin(taken, outcomes[np.argsort(-counts)[:common]])))
    for column in now.T[np.isnan(now).any(axis=0)]:
        yield at(column, latest(~np.isnan(column)))


def _hits(values: NDArray[np.float64], labels: NDArray[np.int64]) -> NDArray[np.bool_]:
    from sklearn.tree import DecisionTreeClassifier

    values = np.nan_to_num(values.clip(-1e30, 1e30), nan=-2e30)
    folds = np.arange(len(labels)) * _BLOCKS // len(labels) % _FOLDS
    hits = np.zeros(len(labels), np.bool_)
    for fold in range(_FOLDS):
        held = folds == fold
        tree = DecisionTreeClassifier(min_samples_leaf=2, max_leaf_nodes=128, random_state=0)
        with warnings.catch_warnings(action="ignore"):  # of many classes, and of huge sums
            hits[held] = (
                tree.fit(values[~held], labels[~held]).predict(values[held]) == labels[held]
            )
    return hits
