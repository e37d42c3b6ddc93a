"""Fitting an ensemble's members. Each fitter gives ever closer fits, for validation to choose."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import autograd.numpy as anp
import numpy as np
from numpy.typing import NDArray

from brain.ml.arrays import Rows, thinned
from brain.ml.boosting import Booster
from brain.ml.encoder import Encoder
from brain.ml.ensemble import Boosted, Member, Neural
from brain.ml.gradient import adam, lbfgs, shares_of
from brain.ml.network import Batch, Layer, Network, random_layers
from brain.ml.table import Table, matrix
from brain.ml.threads import one_thread

_ROUNDS = (30, 30, 40, 150)
_MOST_BOOSTED_STEPS = 300_000
_HIDDEN = (24, 16)
_STAGES = ((10.0, 25), (3.0, 35), (1.0, 40), (0.2, 70), (0.03, 100), (0.004, 120))
"""The price of large weights, and the rounds of descent at that price."""
_MOST_NETWORK_STEPS = 12_000
_WIDE, _UPDATES, _BATCH = (64, 64), 3000, 256
_BEND = 0.05  # standard deviations


@dataclass(frozen=True)
class Targets:
    """What to predict at each step: a number if `width` is 1, else one of so many labels."""

    values: NDArray[Any]
    width: int


type Fitter = Callable[[Table, Rows, Targets, int], Iterator[Member]]


def fit_forests(table: Table, rows: Rows, targets: Targets, seed: int) -> Iterator[Boosted]:
    rows, keys, width = thinned(rows, _MOST_BOOSTED_STEPS), tuple(table), targets.width
    settings = {
        "objective": {1: "regression", 2: "binary"}.get(width, "multiclass"),
        "num_class": width if width > 2 else 1,
        "min_data_in_leaf": min(20, 2 + len(rows) // 50),
        "lambda_l2": 0.1,
        "max_delta_step": 0 if width == 1 else 10,  # a rare label's leaves would else run away
        "seed": seed,
    }
    categorical = [column.categorical for column in table.values()]
    booster = Booster(matrix(table, keys, rows), targets.values[rows], categorical, settings)
    for rounds in _ROUNDS:
        booster.grow(rounds)
        yield Boosted(keys, booster.forest(), binary=width == 2)


def fit_networks(table: Table, rows: Rows, targets: Targets, seed: int) -> Iterator[Neural]:
    random, keys = np.random.default_rng(seed), tuple(table)
    rows = random.permutation(rows)[:_MOST_NETWORK_STEPS]
    values, wanted = matrix(table, keys, rows), targets.values[rows]
    encoder = Encoder.fit(values, [column.categorical for column in table.values()])
    batch = Batch(encoder(values).astype(np.float32))
    loss = _PseudoHuber(wanted) if targets.width == 1 else _CrossEntropy(wanted, targets.width)
    *trunk, head = random_layers((len(encoder.sources), *_HIDDEN, targets.width), random)
    network = Network("tanh", tuple(trunk), (head,))
    # A number must be met closely, and on few steps a round is cheap.
    effort = min(4, max(1, 6000 // len(rows))) if targets.width == 1 else 1
    for decay, rounds in _STAGES:
        with one_thread():
            network = lbfgs(network, batch, loss, decay, rounds * (effort if decay < 1 else 1))
            loss.review(network.forward(batch)[0])
        yield loss.finished(Neural(keys, encoder, network))


def fit_wide_networks(table: Table, rows: Rows, targets: Targets, seed: int) -> Iterator[Neural]:
    """For labels. With many steps, its straight pieces follow clamps and kinks more closely."""
    random, keys = np.random.default_rng(seed), tuple(table)
    values, labels = matrix(table, keys, rows), targets.values[rows]
    encoder = Encoder.fit(values, [column.categorical for column in table.values()])
    inputs = np.ascontiguousarray(encoder(values), np.float32)
    *trunk, head = random_layers((len(encoder.sources), *_WIDE, targets.width), random)
    network = Network("relu", tuple(trunk), (head,))
    draws = random.integers(len(rows), size=(_UPDATES, _BATCH))
    batches = ((Batch(inputs[at]), _CrossEntropy(labels[at], targets.width)) for at in draws)
    with one_thread():
        network = adam(network, batches, _UPDATES, rate=0.02, decay=1.0)
    yield Neural(keys, encoder, network)


class _CrossEntropy:
    """It allows for slips, which would else blur every boundary."""

    def __init__(self, labels: Any, kinds: int) -> None:
        self.labels, self.kinds, self.slips = labels, kinds, 0.01

    def __call__(self, outputs: Any) -> Any:
        meant = (1 - self.slips) * shares_of(outputs, self.labels)
        return -anp.sum(anp.log(meant + self.slips / self.kinds))

    def review(self, outputs: Any) -> None:
        """Estimate the share of slips, by EM."""
        right = shares_of(outputs, self.labels)
        for _ in range(20):
            slipped = self.slips / (self.slips + self.kinds * (1 - self.slips) * right)
            self.slips = min(0.5, float(slipped.sum() + 0.5) / (len(right) + 1))

    def finished(self, member: Neural) -> Neural:
        return member.but(slips=self.slips)


class _PseudoHuber:
    """Squared error up to a bend, and absolute error beyond, so that slips pull little."""

    def __init__(self, numbers: Any) -> None:
        self.mean, self.spread = numbers.mean(), numbers.std() or 1.0
        self.wanted = ((numbers - self.mean) / self.spread).astype(np.float32)
        self.bend = 0.5
        # Answers are clipped, so where the expert is at a limit of its own, beyond is as good.
        lowest, highest = (
            end & (end.sum() > 2) for end in numbers == [[numbers.min()], [numbers.max()]]
        )
        self.outwards = highest.astype(np.float32) - lowest

    def __call__(self, outputs: Any) -> Any:
        errors = self._errors(outputs)
        return anp.sum(anp.sqrt(errors * errors + self.bend**2))

    def review(self, outputs: Any) -> None:
        self.bend = max(_BEND, 2 * float(np.median(abs(self._errors(outputs)))))

    def _errors(self, outputs: Any) -> Any:
        errors = anp.ravel(outputs) - self.wanted
        return errors * (errors * self.outwards <= 0)

    def finished(self, member: Neural) -> Neural:
        (last,) = member.network.head
        last = Layer(last.weights * self.spread, last.biases * self.spread + self.mean)
        return member.but(network=member.network.but(head=(last,)))
