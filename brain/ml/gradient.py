"""Training a network, with gradients from autograd. Serving needs none of this."""

from collections.abc import Callable, Iterable
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd import grad, value_and_grad
from autograd.extend import defvjp, primitive
from autograd.tracer import getval
from scipy.optimize import minimize
from scipy.sparse import csr_array

from brain.ml.arrays import Reals, Rows, starts_of
from brain.ml.network import Arithmetic, Batch, Network

type Loss = Callable[[Any], Any]
"""From a network's outputs to one number, in autograd's numpy."""


def _group_sums(signal: Any, sizes: Rows) -> Any:
    """As a sparse product, which is several times quicker than `reduceat`."""
    count = len(signal)
    ends = np.append(0, sizes.cumsum())
    return csr_array((np.ones(count, signal.dtype), np.arange(count), ends)) @ signal


class Traced(Arithmetic):
    """autograd has no `repeat` by sizes, and these two activations take it several passes."""

    numpy = anp
    tanh = staticmethod(primitive(np.tanh))
    relu = staticmethod(primitive(Arithmetic.relu))
    repeat = staticmethod(primitive(Arithmetic.repeat))


group_sums = primitive(_group_sums)
defvjp(group_sums, lambda _, __, sizes: lambda slope: slope.repeat(sizes, axis=0))
defvjp(Traced.repeat, lambda _, __, sizes: lambda slope: _group_sums(slope, sizes))
defvjp(Traced.tanh, lambda output, _: lambda slope: slope * (1 - output * output))
defvjp(Traced.relu, lambda output, _: lambda slope: slope * (output > 0))

_LEAST_LOGIT = -40  # arithmetic on the subnormal numbers below is many times slower


def shares_of(outputs: Any, labels: Rows) -> Any:
    """Each step's probability of its label. Steps go last, which is quicker with few labels."""
    scores = outputs.T
    odds = anp.exp(_above(scores - getval(scores).max(axis=0), _LEAST_LOGIT))
    wanted = labels == np.arange(len(scores))[:, None]
    return anp.sum(odds * wanted, axis=0) / anp.sum(odds, axis=0)


def choice_loss(scores: Any, sizes: Rows, chosen: Any) -> Any:
    """The cross-entropy of the chosen options, summed over steps."""
    scores = anp.ravel(scores)
    tops = np.maximum.reduceat(getval(scores), starts_of(sizes)).repeat(sizes)
    scores = scores - tops
    totals = group_sums(anp.exp(scores) * (getval(scores) > -14), sizes)
    return anp.sum(anp.log(totals)) - anp.sum(scores * chosen)


def _above(signal: Any, least: float) -> Any:
    return Traced.relu(signal - least) + least


def lbfgs(network: Network, batch: Batch, loss: Loss, decay: float, rounds: int) -> Network:
    """For few enough steps to take at once. `decay` is the price of large weights."""
    shapes = [array.shape for array in network.arrays]
    ends = np.cumsum([array.size for array in network.arrays])[:-1]
    cost = value_and_grad(lambda arrays: loss(network.having(arrays).forward(batch, Traced)[0]))

    def unpacked(flat: Reals) -> list[Reals]:
        return list(map(np.reshape, np.split(flat, ends), shapes))

    def objective(flat: Reals) -> tuple[float, Reals]:
        value, slopes = cost(unpacked(flat.astype(np.float32)))
        gradient = np.concatenate(slopes, axis=None) + decay * flat
        return float(value) + decay * float(flat @ flat) / 2, gradient

    start = np.concatenate(network.arrays, axis=None)
    limits = {"maxiter": rounds, "maxfun": 2 * rounds, "ftol": 1e-5}
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options=limits).x
    return network.having(unpacked(found))


def adam(
    network: Network, batches: Iterable[tuple[Batch, Loss]], total: int, rate: float, decay: float
) -> Network:
    """Over `total` batches, slowing to a stop. `decay` is the weight decay of the whole run."""
    arrays = network.astype(np.float32).arrays
    momenta, squares = ([np.zeros_like(array) for array in arrays] for _ in range(2))
    slopes = grad(lambda ours, batch, loss: loss(network.having(ours).forward(batch, Traced)[0]))
    for done, (batch, loss) in enumerate(batches, 1):
        pace = min(done / 20, 1) * (1 - done / total)
        parts = zip(arrays, momenta, squares, slopes(arrays, batch, loss), strict=True)
        for array, momentum, square, slope in parts:
            # The tiny terms keep a dead unit's numbers from the slow subnormal range.
            momentum += 0.1 * (slope - momentum) + 1e-15
            square += max(0.01, 1 / done) * (slope * slope - square) + 1e-20
            array *= 1 - pace * decay / total
            array -= pace * rate * momentum / np.sqrt(square)
    return network.having(arrays).astype(np.float64)
