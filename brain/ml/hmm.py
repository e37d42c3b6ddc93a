"""The forward-backward pass of a hidden Markov model whose moves follow an input."""

from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np

from brain.ml.arrays import Codes, Floats, Rows
from brain.support.compiled import compiled


class Tables(NamedTuple):
    """Probabilities, or how often each is expected to have been used."""

    moves: Floats
    """Inputs by states by next states. A step's input moves the state, which then emits."""
    emits: Floats
    """Outputs by states."""

    def blank(self) -> Tables:
        return Tables(np.zeros_like(self.moves), np.zeros_like(self.emits))


def expect(
    model: Tables,
    counts: Tables,
    steps: Codes,
    bounds: Rows,
    start: Floats,
    negligible: float = 0.0,
) -> tuple[float, Floats]:
    """Add runs to the counts. `steps` has a row of inputs and one of outputs, cut at `bounds`.

    Returns the log likelihood, and the belief before each output is known. States whose
    probability is `negligible` are passed over, which is far quicker once most are.
    """
    forecasts = np.zeros((steps.shape[1], len(start)))
    beliefs = np.empty((np.diff(bounds).max() + 3, len(start)))
    beliefs[0] = start
    likelihood = 0.0
    for first, stop in pairwise(bounds.tolist()):
        run, foreseen = np.ascontiguousarray(steps[:, first:stop]), forecasts[first:stop]
        likelihood += _passes(*model, *counts, run, beliefs, foreseen, negligible)
    return likelihood, forecasts


@compiled
def _passes(
    moves: Floats,
    emits: Floats,
    moved: Floats,
    emitted: Floats,
    steps: Codes,
    beliefs: Floats,
    forecasts: Floats,
    negligible: float,
) -> float:
    length, size = forecasts.shape
    likelihood = 0.0
    for step in range(length):
        move, emit, forecast = moves[steps[0, step]], emits[steps[1, step]], forecasts[step]
        for old in range(size):
            share = beliefs[step, old]
            if share > negligible:
                for new in range(size):
                    forecast[new] += share * move[old, new]
        total = 0.0
        for state in range(size):
            total += forecast[state] * emit[state]
        for state in range(size):
            beliefs[step + 1, state] = forecast[state] * emit[state] / total
        likelihood += log(total)
    future, ahead = beliefs[length + 1], beliefs[length + 2]
    for state in range(size):
        future[state] = 1.0
    for step in range(length - 1, -1, -1):
        move, emit, counts = moves[steps[0, step]], emits[steps[1, step]], moved[steps[0, step]]
        total = 1e-300
        for state in range(size):
            ahead[state] = future[state] * emit[state]
            total += ahead[state] * forecasts[step, state]
        for state in range(size):
            ahead[state] /= total
            emitted[steps[1, step], state] += ahead[state] * forecasts[step, state]
        for old in range(size):
            reach, share = 0.0, beliefs[step, old]
            if share > negligible:
                for new in range(size):
                    reach += move[old, new] * ahead[new]
                    counts[old, new] += share * move[old, new] * ahead[new]
            future[old] = reach
    return likelihood
