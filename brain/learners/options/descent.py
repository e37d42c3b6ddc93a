"""Training the network: gradient descent on the softmax of each step's options."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from brain.learners.options.choices import Examples
from brain.learners.options.inputs import Inputs, Rows
from brain.learners.options.network import Network, Spread, Weights, layers, shapes, slopes
from brain.learners.options.scorer import softmax
from brain.progress import track

T = dict(passes=8, wide=128, narrow=64, rate=0.003, decay=1.5, drop=0.1, odrop=0.1, batch=512, muon=0, rivals=4, ramps=8)
_SAMPLED_ROWS = 40_000


def fit_network(inputs: Inputs, examples: Examples, seed: int) -> Network:
    chance, steps = np.random.default_rng(seed), len(examples.sizes)

    def some(rows: NDArray[np.floating[Any]]) -> Rows:
        return rows[chance.integers(len(rows), size=min(len(rows), _SAMPLED_ROWS))].astype(np.float32)

    own = Spread.of(some(examples.own), inputs.own_columns, most_ramps=T["ramps"])
    percept = Spread.of(some(examples.percepts), inputs.percept.features, most_ramps=16)
    batches = max(steps // T["batch"], 40)
    total = T["passes"] * batches
    optimiser = _Optimiser(shapes(len(own), len(percept), T["wide"], T["narrow"]), total, chance)
    rivals = _Rivals(examples, chance)
    order = (
        batch for _ in range(T["passes"]) for batch in np.array_split(chance.permutation(steps), batches)
    )
    for batch in track(order, "Training the network", total):
        rows, sizes, offsets = rivals.draw(batch)
        options, percepts = own(examples.own[rows]), percept(examples.percepts[batch])
        keep = np.float32(1 - T["drop"])
        percepts *= (chance.random(percepts.shape[::-1], np.float32).T < keep) / keep
        if T["odrop"]:
            keep = np.float32(1 - T["odrop"])
            options *= ((chance.random((len(own), len(batch)), np.float32) < keep) / keep).repeat(sizes, axis=1).T
        outputs = layers(optimiser.weights, options, percepts, sizes)
        shares = softmax(outputs[-1] + offsets, sizes)
        rivals.note(rows, shares * np.exp(-offsets))
        errors = (shares - examples.chosen[rows]).round(6).astype(np.float32) / len(batch)
        optimiser.step(_gradients(optimiser.weights, options, percepts, sizes, outputs, errors))
    return Network(own, percept, optimiser.weights, len(inputs.own_columns))


class _Rivals:
    """Most options are soon known to be absurd, so those are only sampled, and weighted up."""

    def __init__(self, examples: Examples, chance: np.random.Generator) -> None:
        self._sizes, self._chosen, self._chance = examples.sizes, examples.chosen, chance
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._shares = (1 / self._sizes).astype(np.float32).repeat(self._sizes)

    def draw(self, steps: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp], Rows]:
        """The rows to score, how many each step has, and what to add to each one's score."""
        sizes = self._sizes[steps]
        starts = np.cumsum(sizes) - sizes
        rows = np.arange(sizes.sum()) + (self._starts[steps] - starts).repeat(sizes)
        odds = np.minimum(2 * T["rivals"] * self._shares[rows] + (1 / sizes).repeat(sizes), 1)
        kept = (self._chance.random(len(rows)) < odds) | self._chosen[rows]
        offsets = -np.log(odds[kept]).astype(np.float32)
        return rows[kept], np.add.reduceat(kept, starts, dtype=np.intp), offsets

    def note(self, rows: NDArray[np.intp], shares: NDArray[np.floating[Any]]) -> None:
        self._shares[rows] = shares


def _gradients(
    weights: Weights,
    options: Rows,
    percepts: Rows,
    sizes: NDArray[np.intp],
    outputs: tuple[Rows, Rows, Rows, Rows],
    errors: Rows,
) -> Weights:
    context, first, second, _ = outputs
    by_first, by_second = slopes(weights, first, second, errors)
    count = len(errors)
    sums = csr_array((np.ones(count, np.float32), np.arange(count), np.append(0, sizes.cumsum())))
    by_step = sums @ by_first
    by_context = (by_step @ weights["context"].T) * (context > 0)
    return {
        "percept": percepts.T @ by_context,
        "percept_bias": by_context.sum(axis=0),
        "context": context.T @ by_step,
        "own": options.T @ by_first,
        "first_bias": by_step.sum(axis=0),
        "second": first.T @ by_second,
        "second_bias": by_second.sum(axis=0),
        "score": errors @ second,
    }


class _Optimiser:
    """Muon (Jordan and others 2024) for matrices and Adam for the rest, slowing to a stop."""

    def __init__(
        self, wanted: dict[str, tuple[int, ...]], total: int, chance: np.random.Generator
    ) -> None:
        self.weights = {
            name: chance.standard_normal(shape, np.float32) * (shape[0] + 1) ** -0.5
            for name, shape in wanted.items()
        }
        self._momenta = {name: np.zeros_like(each) for name, each in self.weights.items()}
        self._squares = {name: np.zeros_like(each) for name, each in self.weights.items()}
        self._done, self._total = 0, total

    def step(self, gradients: Weights) -> None:
        self._done += 1
        pace = min(self._done / 20, 1) * (1 - self._done / self._total)
        for name, gradient in gradients.items():
            momentum, square = self._momenta[name], self._squares[name]
            # The tiny term keeps a dead unit's numbers from the slow subnormal range.
            momentum += 0.1 * (gradient - momentum) + 1e-15
            if gradient.ndim == 2 and T["muon"]:
                change = _orthogonal(0.9 * momentum + 0.1 * gradient) * (0.2 * max(gradient.shape) ** 0.5)
            else:
                square += max(0.01, 1 / self._done) * (gradient * gradient - square) + 1e-20
                change = momentum / np.sqrt(square)
            self.weights[name] *= 1 - pace * 2 * T["decay"] / self._total
            self.weights[name] -= pace * T["rate"] * change


def _orthogonal(matrix: Rows) -> Rows:
    """With every singular value brought near 1, by Newton-Schulz iteration."""
    matrix = matrix / (np.linalg.norm(matrix) + 1e-12)
    # The iteration needs only the small Gram matrix, so the tall one is multiplied once.
    gram = matrix.T @ matrix
    whole = identity = np.eye(len(gram), dtype=np.float32)
    for _ in range(4):
        factor = 3.4445 * identity - 4.775 * gram + 2.0315 * (gram @ gram)
        whole, gram = whole @ factor, factor @ gram @ factor
    return matrix @ whole
