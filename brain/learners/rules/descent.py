"""Fitting a network by L-BFGS."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.optimize import minimize

from brain.learners.rules.network import Inputs, Network
from brain.learners.rules.table import Rows, Table, Targets
from brain.learners.threads import one_thread

_HIDDEN = (24, 16)
_STAGES = ((10.0, 25), (3.0, 35), (1.0, 40), (0.2, 70), (0.03, 100), (0.004, 120))
"""The price of large weights, and the rounds of descent at that price."""
_MOST_STEPS = 12_000
_BEND = 0.05  # standard deviations


def descend(table: Table, rows: Rows, targets: Targets, seed: int) -> Iterator[Network]:
    """Ever closer fits, each starting from the last."""
    random = np.random.default_rng(seed)
    rows = random.permutation(rows)[:_MOST_STEPS]
    inputs, wanted = Inputs.of(table, rows), targets.values[rows]
    loss = _Error(wanted) if targets.width == 1 else _Surprise(wanted, targets.width)
    signal = np.ascontiguousarray(inputs.matrix(table, rows).T, np.float32)
    sizes = pairwise((len(inputs), *_HIDDEN, targets.width))
    layers = [random.normal(0, (size + 1) ** -0.5, (after, size + 1)) for size, after in sizes]
    # A number must be met closely, and on few steps a round is cheap.
    effort = min(4, max(1, 6000 // len(rows))) if targets.width == 1 else 1
    for decay, rounds in _STAGES:
        with one_thread():
            layers = _improved(layers, decay, signal, loss, rounds * (effort if decay < 1 else 1))
            loss.review(_signals(layers, signal)[-1])
        yield loss.network(inputs, [layer.T.copy() for layer in layers])


class _Surprise:
    """Cross-entropy that allows for slips, which would else blur every boundary."""

    def __init__(self, labels: Any, kinds: int) -> None:
        self.taken = labels * len(labels) + np.arange(len(labels))  # places in the flat outputs
        self.kinds, self.slips = kinds, 0.01

    def __call__(self, outputs: Any) -> tuple[float, Any]:
        shares = self._shares(outputs)
        meant = (1 - self.slips) * shares.take(self.taken)
        likelihood = meant + self.slips / self.kinds
        shares.ravel()[self.taken] -= 1
        return -float(np.log(likelihood).sum(dtype=np.float64)), shares * (meant / likelihood)

    def review(self, outputs: Any) -> None:
        """Estimate the share of slips, by EM."""
        right = self._shares(outputs).take(self.taken)
        for _ in range(20):
            slipped = self.slips / (self.slips + self.kinds * (1 - self.slips) * right)
            self.slips = min(0.5, float(slipped.sum() + 0.5) / (len(right) + 1))

    def network(self, inputs: Inputs, layers: list[Any]) -> Network:
        return Network(inputs, tuple(layers), self.slips)

    @staticmethod
    def _shares(outputs: Any) -> Any:
        weights = np.exp(np.maximum(outputs - outputs.max(axis=0), -40))  # denormals are slow
        return weights / weights.sum(axis=0)


class _Error:
    """Squared error up to a bend, and absolute error beyond, so that slips pull little."""

    def __init__(self, numbers: Any) -> None:
        self.mean, self.spread = numbers.mean(), numbers.std() or 1.0
        self.wanted = ((numbers - self.mean) / self.spread).astype(np.float32)
        self.bend = 0.5
        # Answers are clipped, so where the expert is at a limit of its own, beyond is as good.
        ends = numbers == numbers.min(), numbers == numbers.max()
        self.least, self.most = (
            np.where(end & (end.sum() > 2), 0, far).astype(np.float32)
            for end, far in zip(ends, (-np.inf, np.inf), strict=True)
        )

    def __call__(self, outputs: Any) -> tuple[float, Any]:
        errors = self._errors(outputs)
        sizes = np.sqrt(errors * errors + self.bend**2)
        return float(sizes.sum(dtype=np.float64)), errors / sizes

    def review(self, outputs: Any) -> None:
        self.bend = max(_BEND, 2 * float(np.median(abs(self._errors(outputs)))))

    def _errors(self, outputs: Any) -> Any:
        return np.clip(outputs - self.wanted, self.least, self.most)

    def network(self, inputs: Inputs, layers: list[Any]) -> Network:
        layers[-1] *= self.spread
        layers[-1][-1] += self.mean
        return Network(inputs, tuple(layers))


def _signals(layers: list[Any], signal: Any) -> list[Any]:
    """What enters each layer, ending in a row of ones, and then the outputs. Steps are columns."""
    signals = [signal]
    for layer in layers[:-1]:
        hidden = np.ones((len(layer) + 1, signal.shape[1]), np.float32)
        np.tanh(np.matmul(layer.astype(np.float32), signals[-1], hidden[:-1]), hidden[:-1])
        signals.append(hidden)
    return [*signals, layers[-1].astype(np.float32) @ signals[-1]]


def _improved(
    layers: list[Any], decay: float, signal: Any, loss: _Surprise | _Error, rounds: int
) -> list[Any]:
    ends = np.cumsum([0, *(layer.size for layer in layers)]).tolist()

    def unpack(flat: Any) -> list[Any]:
        spans = zip(pairwise(ends), layers, strict=True)
        return [flat[start:stop].reshape(layer.shape) for (start, stop), layer in spans]

    def objective(flat: Any) -> tuple[float, Any]:
        weights = unpack(flat.astype(np.float32))
        *signals, outputs = _signals(weights, signal)
        value, blame = loss(outputs)
        slopes = []
        for layer, below in zip(reversed(weights), reversed(signals), strict=True):
            slopes.append(blame @ below.T)
            if below is not signal:
                blame = layer[:, :-1].T @ blame
                blame *= np.subtract(1, np.square(below, below), below)[:-1]
        gradient = np.concatenate(slopes[::-1], axis=None) + decay * flat
        return value + decay * float(flat @ flat) / 2, gradient

    start = np.concatenate(layers, axis=None)
    limits = {"maxiter": rounds, "maxfun": 2 * rounds, "ftol": 1e-5}
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options=limits).x
    return unpack(found)
