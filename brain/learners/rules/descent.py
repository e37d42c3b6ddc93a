"""Fitting a network by L-BFGS."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from scipy.optimize import minimize

from brain.learners.rules.network import Inputs, Network
from brain.learners.rules.table import Codes, Floats, Rows, Table

Loss: TypeAlias = Callable[[Any], tuple[float, Any]]
"""From a network's outputs, one row for each, to their summed loss and its gradient."""


def cross_entropy(labels: Codes) -> Loss:
    steps = np.arange(len(labels))

    def loss(outputs: Floats) -> tuple[float, Floats]:
        outputs = outputs - outputs.max(axis=0)
        shares = np.exp(outputs)
        totals = shares.sum(axis=0)
        value = (np.log(totals) - outputs[labels, steps]).sum(dtype=np.float64)
        shares /= totals
        shares[labels, steps] -= 1
        return float(value), shares

    return loss


def robust_error(targets: Floats, bend: float) -> Loss:
    """Squared error up to `bend`, and absolute error beyond, so that slips pull little."""
    wanted = targets.astype(np.float32)

    def loss(outputs: Floats) -> tuple[float, Floats]:
        errors = outputs - wanted
        sizes = np.sqrt(errors * errors + bend * bend)
        return float(sizes.sum(dtype=np.float64)), errors / sizes

    return loss


def fit_network(
    table: Table,
    rows: Rows,
    loss: Loss,
    widths: tuple[int, ...],
    *,
    decay: float,
    rounds: int,
    seed: int = 0,
) -> Network:
    """`widths` are those of the hidden layers, and then of the output."""
    inputs = Inputs.of(table, rows)
    signal = np.ascontiguousarray(inputs.matrix(table, rows).T, np.float32)
    shapes = [(after, before + 1) for before, after in pairwise((len(inputs), *widths))]
    ends = np.cumsum([height * width for height, width in shapes])

    def unpack(flat: Any) -> list[Any]:
        parts = np.split(flat, ends[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]

    def objective(flat: Floats) -> tuple[float, Floats]:
        layers, signals = unpack(flat.astype(np.float32)), [signal]
        for layer in layers:
            summed = layer[:, :-1] @ signals[-1]
            summed += layer[:, -1:]
            signals.append(summed if layer is layers[-1] else np.tanh(summed, out=summed))
        value, blame = loss(signals.pop())
        slopes = []
        for layer, below in zip(reversed(layers), reversed(signals), strict=True):
            slopes.append(np.column_stack([blame @ below.T, blame.sum(axis=1)]).ravel())
            if below is not signal:
                blame = layer[:, :-1].T @ blame
                blame *= 1 - below * below
        gradient = np.concatenate(slopes[::-1]) + decay * flat
        return value + decay * float(flat @ flat) / 2, gradient

    random = np.random.default_rng(seed)
    start = np.concatenate([random.normal(0, w**-0.5, height * w) for height, w in shapes])
    limits = {"maxiter": rounds, "maxfun": 2 * rounds}
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options=limits).x
    return Network(inputs, tuple((w[:, :-1].T.copy(), w[:, -1].copy()) for w in unpack(found)))
