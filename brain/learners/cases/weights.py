"""Feature weights by hill climbing, after jLOAF's feature selection, within the training cases."""

from itertools import product

import numpy as np

from brain.learners.cases.casebase import Casebase
from brain.learners.cases.similarity import Floats, Ints, Similarity
from brain.progress import track

_SAMPLE = 1500
_NEIGHBOURS = 5
_PASSES = 3
_FACTORS = (0.0, 0.25, 4.0)


def learned_weights(
    casebase: Casebase, similarity: Similarity, chance: np.random.Generator
) -> Floats:
    """Scale one weight at a time, and keep a change if more neighbours have the right action."""
    known, asked = _split(casebase, chance)
    weights = similarity.weights.copy()
    if not len(asked):
        return weights
    right = casebase.lessons[asked, None] == casebase.lessons[known]
    neighbours = min(_NEIGHBOURS, len(known))

    def losses_in(feature: int) -> Floats:
        column = casebase.percepts[:, feature]
        gaps = np.abs(column[casebase.seen[asked], None] - column[casebase.seen[known]])
        return gaps / (gaps + similarity.scales[feature])  # type: ignore[no-any-return]

    def score(losses: Floats) -> float:
        last = np.partition(losses, neighbours - 1, axis=1)[:, neighbours - 1, None]
        near = losses <= last + 1e-9
        return float(np.mean((near & right).sum(axis=1) / near.sum(axis=1)))

    features = np.flatnonzero(weights).tolist()
    losses = sum((weights[f] * losses_in(f) for f in features), np.zeros(right.shape))
    best = score(losses)
    for _, feature in track(list(product(range(_PASSES), features)), "Learning feature weights"):
        own, weight = losses_in(feature), weights[feature]
        others = losses - weight * own
        alone = np.count_nonzero(weights) == 1
        tried = [weight * f for f in _FACTORS if not alone] if weight else [weights.max() / 4]
        for candidate in tried:
            trial = others + candidate * own
            # A gain of less than one case in the sample is noise.
            if (scored := score(trial)) > best + 1 / len(asked):
                best, losses, weights[feature] = scored, trial, candidate
    return weights / weights.sum()  # type: ignore[no-any-return]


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
