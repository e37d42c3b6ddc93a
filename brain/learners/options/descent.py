"""Training a network: gradient descent on the softmax of each step's options."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from brain.learners.options.choices import Examples
from brain.learners.options.inputs import Inputs, Rows
from brain.learners.options.network import Network, Spread, Weights, layers, shapes, slopes
from brain.learners.options.scorer import softmax
from brain.support.progress import track

_PASSES = 12
_BATCH_STEPS = 512
_FEWEST_BATCHES = 40
_WIDE, _NARROW = 128, 64
_RATE = 0.008
_DECAY = 6.0
_DROPPED = 0.2
_RIVALS = 8
_SAMPLED_ROWS = 40_000


def fit_network(inputs: Inputs, examples: Examples, chance: np.random.Generator) -> Network:
    steps = len(examples.sizes)
    own = Spread.of(_some(examples.own, chance), inputs.own_columns, most_ramps=8)
    percept = Spread.of(_some(examples.percepts, chance), inputs.percept.features, most_ramps=16)
    batches = max(steps // _BATCH_STEPS, _FEWEST_BATCHES)
    total = _PASSES * batches
    optimiser = _Adam(shapes(len(own), len(percept), _WIDE, _NARROW), total, chance)
    rivals = _Rivals(examples, chance)
    passes = (np.array_split(chance.permutation(steps), batches) for _ in range(_PASSES))
    for batch in track(chain.from_iterable(passes), "Training a network", total):
        rows, sizes, offsets = rivals.draw(batch)
        options, percepts = own(examples.own[rows]), percept(examples.percepts[batch])
        percepts *= _dropout(len(percept), len(batch), chance).T
        # A step's options lose the same inputs, or the noise would drown their differences.
        options *= _dropout(len(own), len(batch), chance).repeat(sizes, axis=1).T
        outputs = layers(optimiser.weights, options, percepts, sizes)
        shares = softmax(outputs[-1] + offsets, sizes)
        rivals.note(rows, shares * np.exp(-offsets))
        # Rounded, since arithmetic on subnormal numbers is many times slower.
        errors = ((shares - examples.chosen[rows]).round(6) / len(batch)).astype(np.float32)
        optimiser.step(_gradients(optimiser.weights, options, percepts, sizes, outputs, errors))
    return Network(own, percept, optimiser.weights, len(inputs.own_columns))


def _some(rows: NDArray[np.floating[Any]], chance: np.random.Generator) -> Rows:
    return rows[chance.integers(len(rows), size=min(len(rows), _SAMPLED_ROWS))].astype(np.float32)


def _dropout(inputs: int, steps: int, chance: np.random.Generator) -> Rows:
    kept = chance.random((inputs, steps), np.float32) >= _DROPPED
    return kept.astype(np.float32) / np.float32(1 - _DROPPED)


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
        odds = np.minimum(_RIVALS * self._shares[rows] + (1 / sizes).repeat(sizes), 1)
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


class _Adam:
    """Adam with weight decay, slowing to a stop."""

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
            square += max(0.01, 1 / self._done) * (gradient * gradient - square) + 1e-20
            self.weights[name] *= 1 - pace * _DECAY / self._total
            self.weights[name] -= pace * _RATE * momentum / np.sqrt(square)
