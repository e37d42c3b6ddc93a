"""The neural network. This one forward pass is served with numpy, and differentiated to train."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np

from brain.core.stored import Stored, require
from brain.ml.arrays import Floats, Mask, Reals, Rows


class Batch(NamedTuple):
    """Encoded steps."""

    steps: Reals
    """Steps by inputs. For a recurrent network, times by runs by inputs."""
    lists: Sequence[tuple[Reals, Mask]] = ()
    """For each list, steps by items by inputs, and which of those items exist."""
    options: tuple[Reals, Rows] | None = None
    """The options of all steps, end to end, and how many each step has."""
    state: Reals | None = None
    """What a recurrent network carries into the first time. None at an episode's start."""


class Arithmetic:
    """What the forward pass needs besides operators. Training brings its own, with gradients."""

    numpy: Any = np
    tanh: Any = np.tanh

    @staticmethod
    def relu(signal: Any) -> Any:
        return np.maximum(signal, 0)

    @staticmethod
    def repeat(signal: Any, sizes: Rows) -> Any:
        return signal.repeat(sizes, axis=0)


class Layer(Stored, frozen=True, eq=False):
    weights: Floats
    biases: Floats

    def __call__(self, signal: Any) -> Any:
        return signal @ self.weights + self.biases


class Network(Stored, frozen=True, eq=False):
    """Lists are pooled, and join the step in the trunk. Then come a state, options and the head."""

    activation: Literal["tanh", "relu"]
    trunk: tuple[Layer, ...]
    head: tuple[Layer, ...]
    """The last layer gives the outputs: for each step, or else for each option."""
    pools: tuple[tuple[Layer, ...], ...] = ()
    """For each list, the layers that each of its items goes through."""
    recurrent: tuple[Layer, Layer] | None = None
    """The gate and the proposal of a gated unit, from the trunk and from the state."""
    options: Layer | None = None
    """Adds each option's inputs to the head's first layer."""

    def forward(self, batch: Batch, using: type[Arithmetic] = Arithmetic) -> tuple[Any, Any]:
        """The outputs, and the state to carry on."""
        xp, activate = using.numpy, getattr(using, self.activation)
        signal, state = batch.steps, batch.state
        for layers, (items, exist) in zip(self.pools, batch.lists, strict=True):
            for layer in layers:
                items = using.relu(layer(items))
            items = items * exist[..., None]
            count = np.maximum(exist.sum(axis=-1, keepdims=True, dtype=np.float32), 1)
            pooled = xp.max(items, axis=-2), xp.sum(items, axis=-2) / count**0.5
            signal = xp.concatenate([signal, *pooled], axis=-1)
        for layer in self.trunk:
            signal = activate(layer(signal))
        if self.recurrent is not None:
            states = list(self._states(self.recurrent, signal, state, using))
            signal, state = xp.concatenate([signal, xp.stack(states)], axis=-1), states[-1]
        signal = self.head[0](signal)
        if self.options is not None and batch.options is not None:
            options, sizes = batch.options
            signal = using.repeat(signal, sizes) + self.options(options)
        for layer in self.head[1:]:
            signal = layer(activate(signal))
        return signal, state

    @staticmethod
    def _states(
        layers: tuple[Layer, Layer], signal: Any, state: Any, using: type[Arithmetic]
    ) -> Iterator[Any]:
        sensed, size = layers[0](signal), len(layers[1].weights)
        state = np.zeros((signal.shape[1], size), signal.dtype) if state is None else state
        for now in sensed:
            both = using.tanh(now + layers[1](state))
            state = state + (both[:, :size] + 1) / 2 * (both[:, size:] - state)
            yield state

    @property
    def layers(self) -> list[Layer]:
        pooling = [layer for layers in self.pools for layer in layers]
        extra = [*(self.recurrent or ()), *([self.options] if self.options else [])]
        return [*self.trunk, *self.head, *pooling, *extra]

    @property
    def arrays(self) -> list[Any]:
        return [array for layer in self.layers for array in (layer.weights, layer.biases)]

    def having(self, arrays: Sequence[Any]) -> Network:
        """With other `arrays` in place of its own."""
        new = iter(map(Layer, arrays[::2], arrays[1::2]))

        def like(layers: Sequence[Layer]) -> Any:
            return tuple(next(new) for _ in layers)

        trunk, head, pools = like(self.trunk), like(self.head), tuple(map(like, self.pools))
        recurrent, options = self.recurrent and like(self.recurrent), self.options and next(new)
        return Network(self.activation, trunk, head, pools, recurrent, options)

    def astype(self, precision: type[np.floating[Any]]) -> Network:
        return self.having([array.astype(precision) for array in self.arrays])

    def check(self, batch: Batch, outputs: int) -> None:
        """Raise `ValueError` unless it gives so many finite outputs for steps like these."""
        shaped = all(each.weights.shape[1:] == each.biases.shape != () for each in self.layers)
        modest = all(abs(array).max(initial=0) < 1e150 for array in self.arrays)
        try:
            fits = shaped and modest and self.forward(batch)[0].shape[-1] == outputs
        except ValueError, IndexError:
            fits = False
        require(fits, "the network's layers do not match its inputs and outputs")


def random_layers(sizes: Sequence[int], random: np.random.Generator) -> tuple[Layer, ...]:
    """Layers that lead from each of these numbers of units to the next."""
    return tuple(
        Layer(*(random.normal(0, (size + 1) ** -0.5, shape) for shape in ((size, after), after)))
        for size, after in pairwise(sizes)
    )


def softmax(scores: Reals, sizes: Rows | None = None) -> Floats:
    """Shares along the last axis, or within groups of these sizes that lie end to end."""
    if sizes is None:
        odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True), np.float64)
    starts = np.cumsum(sizes) - sizes
    odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
    return np.asarray(odds / np.add.reduceat(odds, starts).repeat(sizes), np.float64)
