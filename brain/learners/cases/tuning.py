"""Scales and weights of features by hill climbing, after jLOAF's feature selection.

One feature changes at a time. A change stays if, in a sample of the training cases, the nearest
neighbours have the right action clearly more often.
"""

from collections.abc import Iterator

import numpy as np

from brain.learners.cases.casebase import Casebase
from brain.learners.cases.similarity import EQUALITY, LARGEST, Floats, Ints, Similarity
from brain.progress import track

_SAMPLE = 1500
_FEWEST_ASKED = 20
_NEIGHBOURS = 5
_PASSES = 3
_CLEARLY = 1.5  # standard errors


def tuned(
    casebase: Casebase,
    similarity: Similarity,
    chance: np.random.Generator,
    *,
    scales_of: list[int],
    weights_too: bool,
) -> Similarity:
    """`scales_of` lists the features whose scale may change."""
    known, asked = _split(casebase, chance)
    scales, weights = similarity.scales.copy(), similarity.weights.copy()
    compared = np.flatnonzero(weights).tolist()
    scales_of = [f for f in scales_of if scales[f] > EQUALITY]
    features = [f for f in compared if weights_too or f in scales_of]
    if len(asked) < _FEWEST_ASKED or len(compared) < 2 or not features:
        return similarity
    right = casebase.lessons[asked, None] == casebase.lessons[known]
    stakes = right.sum(axis=1) ** -0.5  # or a rare action is given up for a slight gain elsewhere

    def losses_in(feature: int, scale: float) -> Floats:
        column = casebase.percepts[:, feature]
        gaps = np.abs(column[casebase.seen[asked], None] - column[casebase.seen[known]])
        return gaps / (gaps + scale)  # type: ignore[no-any-return]

    def changes(feature: int) -> Iterator[tuple[float, float]]:
        scale, weight = scales[feature], weights[feature]
        if feature in scales_of and weight:
            yield from ((scale * factor, weight) for factor in (1 / 64, 1 / 8, 8))
        if weights_too and not weight:
            yield scale, weights.max() / 4
        elif weights_too and np.count_nonzero(weights) > 1:
            yield from ((scale, weight * factor) for factor in (0, 1 / 4, 4))

    losses = sum((weights[f] * losses_in(f, scales[f]) for f in compared), np.zeros(right.shape))
    best = _agreement(losses, right)
    for _ in range(_PASSES):
        before = best
        for feature in track(features, "Tuning the similarity"):
            others = losses - weights[feature] * losses_in(feature, scales[feature])
            for scale, weight in list(changes(feature)):
                trial = others + weight * losses_in(feature, scale)
                agreement = _agreement(trial, right)
                gains = (agreement - best) * stakes
                if gains.mean() > _CLEARLY * gains.std() / np.sqrt(len(gains)):
                    best, losses, scales[feature], weights[feature] = (
                        agreement,
                        trial,
                        scale,
                        weight,
                    )
        if best is before:
            break
    return Similarity(scales.clip(EQUALITY, LARGEST), weights / weights.sum())


def _agreement(losses: Floats, right: Floats) -> Floats:
    """For each case asked about, the share of its nearest neighbours that have its action."""
    last = np.partition(losses, _NEIGHBOURS - 1, axis=1)[:, _NEIGHBOURS - 1, None]
    near = losses <= last + 1e-12
    return np.count_nonzero(near & right, axis=1) / np.count_nonzero(near, axis=1)  # type: ignore[no-any-return]


def _split(casebase: Casebase, chance: np.random.Generator) -> tuple[Ints, Ints]:
    """Samples of each action's earlier and later cases: a step's own neighbours would flatter."""
    lessons = casebase.lessons[casebase.cases]
    actions, counts = np.unique(lessons, return_counts=True)
    # Square roots leave room for the rare actions, which often hang on one feature.
    quotas = np.ceil(_SAMPLE * np.sqrt(counts) / np.sqrt(counts).sum()).astype(int)
    known, asked = [], []
    for action, quota in zip(actions, quotas, strict=True):
        cases = casebase.cases[lessons == action]
        sample = np.sort(chance.permutation(cases)[:quota])
        earlier, later = np.split(sample, [len(sample) - len(sample) // 3])
        known.append(earlier)
        asked.append(later)
    return np.concatenate(known), np.concatenate(asked)
