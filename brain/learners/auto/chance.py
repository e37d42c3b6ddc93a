"""Whether the expert draws lots. Errors alone do not show it, since they may have a cause."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt

import numpy as np

from brain.learners.auto.decision import Decider
from brain.learners.auto.layout import ACTION
from brain.learners.auto.learner import Chance
from brain.learners.auto.runner import Steps
from brain.ml.arrays import Codes, Floats, Rows
from brain.ml.growth import leaf_numbers
from brain.ml.table import Examples, Table

_ANY_SHARE = 0.001
_FEWEST_UPSETS, _FEWEST_DISPUTES = 30, 5
_FEW_ERRORS, _MANY_REPEATS = 0.03, 0.1
_MOST_STEPS, _MOST_COLUMNS = 1500, 64
_LAGS, _FADING = range(1, 8), 0.7


def with_chance(decider: Decider, examples: Examples, steps: Steps, chance: Chance) -> Decider:
    """An estimator was judged as it was fitted, since that takes its held-out odds."""
    if chance != "auto":
        return decider.but(floor=_ANY_SHARE if chance == "always" else None)
    if decider.estimator is not None:
        return decider
    leaves = decider.tree.leaves()
    reached = leaf_numbers(decider.tree, examples.table, examples.rows)
    mixed = np.array([len(decider.choices(leaf)) > 1 for leaf in leaves])[reached]
    if not mixed.any():
        return decider
    rows, shares = examples.rows[mixed], np.array([*decider.tree.shares(examples.kinds).values()])
    lots = Lots(rows, examples.labels[rows], shares, reached[mixed])
    histories = _histories(steps)
    drawn = lots.differ_after_one_history(histories)
    if drawn is None:
        # The last few errors of an intricate program look just like lots.
        few = decider.tree.errors < _FEW_ERRORS * decider.tree.size
        steady = few and _always_repeats(histories[examples.rows], examples.truth)
        drawn = not steady and lots.are_unforeseeable(steps.table, examples.table)
    return decider if drawn else decider.but(floor=None)


@dataclass(frozen=True)
class Lots:
    """Steps at which the expert seems to choose by some odds."""

    rows: Rows
    labels: Codes
    shares: Floats
    places: Rows
    """Each step's row in `shares`."""

    def differ_after_one_history(self, histories: Codes) -> bool | None:
        """The proof, either way. None where too few episodes begin alike."""
        twins = _firsts(histories[self.rows])
        repeated = twins != np.arange(len(twins))
        expected = self._doubts[repeated].sum()
        found = np.count_nonzero(self.labels != self.labels[twins])
        return found > expected / 2 if max(found, expected) >= _FEWEST_DISPUTES else None

    def are_unforeseeable(self, past: Table, present: Table) -> bool:
        """Whether there are many, and the most similar step tells no more than the odds do."""
        upsets = np.count_nonzero(self.shares.argmax(axis=1)[self.places] != self.labels)
        if upsets < _FEWEST_UPSETS:
            return False
        some = self._first
        doubts = some._doubts
        surprises = -some.shares[some.places]
        surprises[np.arange(len(doubts)), some.labels] += 1
        luck = sqrt(2 * (doubts @ doubts)) / doubts.sum()
        return all(
            (surprises * surprises[like]).sum() / doubts.sum() < 0.05 + 2 * luck
            for like in some._likenesses(past, present)
        )

    def spacing(self, present: Table) -> float:
        """The squared distance to the nearest step, as a share of that to any.

        Among many numbers no two steps are alike, and then nothing can be told of chance.
        """
        distances = _distances(_points(present, self._first.rows))
        return float(np.median(distances.min(axis=1)) / (np.median(distances) + 0.01))

    @property
    def _doubts(self) -> Floats:
        """For each step, how often two draws would differ."""
        doubts: Floats = 1 - (self.shares**2).sum(axis=1)[self.places]
        return doubts

    @property
    def _first(self) -> Lots:
        some = np.s_[:_MOST_STEPS]
        return Lots(self.rows[some], self.labels[some], self.shares, self.places[some])

    def _likenesses(self, past: Table, present: Table) -> Iterator[Rows]:
        """For each step, another with like odds: nearest in time, percept, or recent past."""
        apart = 30 * _distances(self.shares[self.places])
        now = _distances(_points(present, self.rows))
        yield (apart + abs(self.rows - self.rows[:, None]) / 100).argmin(axis=1)
        yield (apart + now).argmin(axis=1)
        lags = [_points(past, np.maximum(self.rows - lag, 0)) * _FADING**lag for lag in _LAGS]
        yield (apart + now + _distances(np.hstack(lags))).argmin(axis=1)


def _firsts(histories: Codes) -> Rows:
    """For each step, the first with the same history."""
    _, firsts, groups = np.unique(histories, return_index=True, return_inverse=True)
    return firsts[groups]


def _always_repeats(histories: Codes, labels: Codes) -> bool:
    """Whether many steps have a history that came before, and all bring the same label again."""
    twins = _firsts(histories)
    many = np.mean(twins != np.arange(len(twins))) > _MANY_REPEATS
    return bool(many and (labels == labels[twins]).all())


def _histories(steps: Steps) -> Codes:
    """A number for each step, which two share if all was the same up to their decisions."""

    def codes(columns: list[Floats]) -> list[int]:
        numbers: dict[bytes, int] = {}
        rows = np.column_stack([np.zeros(len(steps.ages)), *columns])
        return [numbers.setdefault(row.tobytes(), len(numbers)) for row in rows]

    sensed = codes([each.values for key, each in steps.table.items() if key > ACTION])
    acted = codes([each.values for key, each in steps.table.items() if key <= ACTION])
    known: dict[tuple[int, int, int], int] = {}
    found: list[int] = []
    for step, age in enumerate(steps.ages.tolist()):
        before = (found[-1], acted[step - 1]) if age else (-1, -1)
        found.append(known.setdefault((*before, sensed[step]), len(known)))
    return np.array(found, np.int32)


def _points(table: Table, rows: Rows) -> Floats:
    """Each column by its ranks, so that none outweighs the others."""
    columns = list(table.values())[-_MOST_COLUMNS:]
    ranks = [each.rising.searchsorted(each.values[rows]) / len(each.values) for each in columns]
    return np.column_stack([np.zeros(len(rows)), *ranks])


def _distances(points: Floats) -> Floats:
    """Squared. Ties are broken by chance, and no point is near itself."""
    lengths = (points**2).sum(axis=1)
    distances: Floats = lengths + lengths[:, None] - 2 * points @ points.T
    distances += 1e-9 * np.random.default_rng(0).random(distances.shape)
    np.fill_diagonal(distances, np.inf)
    return distances
