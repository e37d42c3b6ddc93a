"""Scales and weights of features, fitted so that the cases near a case have its action.

jLOAF climbs over one weight at a time. We follow the slope of all at once, by neighbourhood
components analysis: a case picks a neighbour with odds that fall with their distance, and should
pick one of its own action. Each round looks at a sample, so more cases cost no more.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from brain.learners.cases.casebase import Casebase
from brain.learners.cases.index import Runs
from brain.learners.cases.retrieval import Allowed
from brain.learners.cases.similarity import EQUALITY, LARGEST, Ints, Similarity
from brain.ml.arrays import Floats
from brain.support.compiled import compiled

_FEWEST_CASES = 60
_MOST_ELEMENTS = 5
_ROUNDS, _SAMPLE, _ASKED = 120, 448, 48
_APART = 10  # steps: a case's own neighbours in time would flatter any similarity
_SLIPS = 0.02  # the share of cases that no neighbour need explain
_RATE = 0.25
_PRICE = 0.002  # of a unit of weight, in nats a case
_FLOOR = 0.1  # added to each weight, so that features which all tell nothing stay equal


def tuned(
    casebase: Casebase,
    similarity: Similarity,
    n: int,
    chance: np.random.Generator,
    *,
    scales_of: Allowed,
    weights_of: Allowed,
) -> Similarity:
    """Only the marked features change, and together they keep the weight that they had.

    The newest of a run's `n` elements take part, lest a feature be lost that tells a step later.
    """
    compared = similarity.weights > 0
    scales_of, weights_of = scales_of & compared, weights_of & compared
    idle = compared.sum() < 2 or not (scales_of | weights_of).any()
    if idle or len(casebase.cases) < _FEWEST_CASES:
        return similarity
    runs = Runs(casebase, similarity, min(n - 1 + n % 2, _MOST_ELEMENTS))
    earned, scales = map(runs.by_step, _descend(casebase, runs, scales_of, chance))
    scales = scales[earned.argmax(axis=0), np.arange(runs.features)]
    shares = (earned.sum(axis=0) + _FLOOR)[weights_of]
    weights = similarity.weights.copy()
    weights[weights_of] = shares / shares.sum() * weights[weights_of].sum()
    return Similarity(scales.clip(EQUALITY, LARGEST), weights.clip(0, 1))


def _descend(
    casebase: Casebase, runs: Runs, scales_of: Allowed, chance: np.random.Generator
) -> Floats:
    """A weight and a scale for each number of a run, by Adam's steps in their logarithms."""
    lessons = casebase.lessons[casebase.cases]
    odds = np.bincount(lessons)[lessons] ** -0.5  # leaves room for the rare actions
    samples = chance.choice(len(lessons), (_ROUNDS, _SAMPLE), p=odds / odds.sum())
    windows = sliding_window_view(runs.values, len(runs.scales))
    fitted = np.stack([runs.weights > 0, runs.scales])
    free = np.stack([runs.weights > 0, runs.repeated(scales_of, for_action=False)])
    drift, spread = np.zeros((2, *fitted.shape))
    for done, sample in enumerate(samples):
        values = np.ascontiguousarray(windows[runs.starts[sample]].T)
        slope = _slope(values, lessons[sample], casebase.cases[sample], *fitted)
        slope[0] += _PRICE * fitted[0]
        drift += 0.2 * (slope - drift)
        spread += max(0.05, 1 / (done + 1)) * (slope**2 - spread)
        fitted *= np.exp(-_RATE * (1 - done / _ROUNDS) * free * drift / (np.sqrt(spread) + 1e-3))
    return fitted


@compiled
def _slope(values: Floats, lessons: Ints, rows: Ints, weights: Floats, scales: Floats) -> Floats:
    """Of the surprise at the first cases' actions, by the logarithm of each weight and scale.

    `values` has a column for each case.
    """
    slope, losses, odds = np.zeros((2, len(weights))), np.empty(values.shape), np.empty(len(rows))
    for asked in range(_ASKED):
        for other in range(len(rows)):
            odds[other] = np.inf if abs(rows[other] - rows[asked]) < _APART else 0.0
        for at in range(len(weights)):
            value, weight, scale = values[at, asked], weights[at], scales[at]
            for other in range(len(rows)):
                gap = abs(value - values[at, other])
                losses[at, other] = gap / (gap + scale)
                odds[other] += weight * losses[at, other]
        nearest, every, right = np.inf, 0.0, 0.0
        for distance in odds:
            nearest = min(nearest, distance)
        for other in range(len(rows)):
            odds[other] = np.exp(nearest - odds[other])
            every += odds[other]
            right += odds[other] * (lessons[other] == lessons[asked])
        for other in range(len(rows)):
            agrees = lessons[other] == lessons[asked]
            odds[other] *= (agrees - right / every) / (right + _SLIPS * every)
        for at in range(len(weights)):
            by_weight = by_scale = 0.0
            for other in range(len(rows)):
                pull = odds[other] * losses[at, other]
                by_weight += pull
                by_scale += pull * (losses[at, other] - 1)
            slope[0, at] += by_weight * weights[at] / _ASKED
            slope[1, at] += by_scale * weights[at] / _ASKED
    return slope
