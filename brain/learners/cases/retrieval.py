"""What every way of retrieving cases returns, and the shortlist that they all keep."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from brain.learners.cases.similarity import Ints
from brain.ml.arrays import Floats
from brain.support.compiled import compiled

type Allowed = NDArray[np.bool_]
"""For each action, whether it is legal now."""


_GRAIN = 2.0**36
SLACK = 4 / _GRAIN
"""More than rounding moves a loss."""


class Found(NamedTuple):
    """Retrieved cases. One row stands for all the cases that retrieval cannot tell from it."""

    rows: Ints
    counts: Ints
    similarities: Floats
    votes: Floats
    note: str = ""

    @classmethod
    def by_similarity(cls, rows: Ints, counts: Ints, losses: Floats, note: str = "") -> Found:
        return cls(rows, counts, *_squared_votes(counts, losses), note)


class Retrieval(Protocol):
    def retrieve(self, run: Floats, allowed: Allowed) -> Found:
        """The cases that answer for this run, among those whose action is allowed."""


@compiled
def _squared_votes(counts: Ints, losses: Floats) -> tuple[Floats, Floats]:
    """A case votes with its similarity squared. Where nothing is similar, each still has a say."""
    similarities, votes = np.empty(len(losses)), np.empty(len(losses))
    for at in range(len(losses)):
        similarities[at] = max(1 - losses[at], 0.0)
        votes[at] = counts[at] * max(similarities[at] ** 2, 1e-12)
    return similarities, votes


@compiled
def rounded(loss: float) -> float:
    """Equal losses must tie, in whatever order their terms were added."""
    return float(np.rint(loss * _GRAIN) / _GRAIN)


@compiled
def loss_between(run: Floats, other: Floats, scales: Floats, weights: Floats) -> float:
    """Over the length of `run`; the others may be longer."""
    total = 0.0
    for at in range(len(run)):
        gap = abs(run[at] - other[at])
        total += weights[at] * (gap / (gap + scales[at]))
    return total


@compiled
def admit(best: Floats, loss: float, count: int) -> float:
    """Add `count` cases to the k lowest losses so far, in order; return the highest of those."""
    for _ in range(min(count, len(best))):
        at = len(best) - 1
        if loss >= best[at]:
            break
        while at > 0 and best[at - 1] > loss:
            best[at] = best[at - 1]
            at -= 1
        best[at] = loss
    return float(best[-1])


@compiled
def within(entries: Ints, losses: Floats, size: int, limit: float) -> tuple[Ints, Floats]:
    """Of the first `size` entries, those with a loss up to the limit. All that tie are kept."""
    kept = 0
    for at in range(size):
        if losses[at] <= limit:
            entries[kept], losses[kept] = entries[at], losses[at]
            kept += 1
    return entries[:kept].copy(), losses[:kept].copy()
