"""The one network learns each shape of task, and is served from the same forward pass."""

from functools import partial

import autograd.numpy as anp
import numpy as np
import pytest
from autograd.test_util import check_grads

from brain.ml import gradient
from brain.ml.network import Batch, Network, random_layers

RANDOM = partial(np.random.default_rng, 0)


def squared_error(wanted):
    return lambda outputs: anp.sum((outputs[..., 0] - wanted) ** 2)


def fitted(network, batch, loss):
    """With a trip through plain data, as when it is served."""
    return Network.of_data(gradient.lbfgs(network, batch, loss, 1e-3, 150).to_data())


def test_it_pools_over_a_list_whatever_its_order_and_padding():
    random = RANDOM()
    items, exist = random.random((300, 5, 1)), np.arange(5) < random.integers(1, 6, (300, 1))
    wanted = (items[..., 0] * exist).max(axis=1)
    batch = Batch(np.zeros((300, 0)), [(items, exist)])
    network = Network("tanh", (), random_layers((16, 1), random), (random_layers((1, 8), random),))
    network = fitted(network, batch, squared_error(wanted))

    longer = (
        np.pad(each[:, ::-1], [(0, 0), (0, 3), (0, 0)][: each.ndim]) for each in (items, exist)
    )
    outputs = network.forward(batch)[0]
    assert outputs[:, 0] == pytest.approx(wanted, abs=0.05)
    assert network.forward(batch._replace(lists=[tuple(longer)]))[0] == pytest.approx(outputs)


def test_it_scores_options():
    random, sizes = RANDOM(), np.full(200, 3)
    steps, options = random.choice([-1.0, 1.0], (200, 1)), random.normal(size=(600, 1))
    best = (options.reshape(200, 3) * steps).argmax(axis=1)
    batch = Batch(steps, options=(options, sizes))
    network = Network(
        "relu", (), random_layers((1, 8, 1), random), options=random_layers((1, 8), random)[0]
    )
    loss = partial(gradient.choice_loss, sizes=sizes, chosen=np.eye(3)[best].ravel())
    scores = fitted(network, batch, loss).forward(batch)[0]
    assert (scores.reshape(200, 3).argmax(axis=1) == best).mean() > 0.98


def test_a_recurrent_state_carries_a_cue_from_step_to_step():
    random, steps = RANDOM(), np.zeros((12, 40, 1))
    steps[0, :, 0] = cues = random.choice([-1.0, 1.0], 40)
    recurrent = (*random_layers((1, 8), random), *random_layers((4, 8), random))
    network = Network("tanh", (), random_layers((5, 1), random), recurrent=recurrent)
    network, state = fitted(network, Batch(steps), squared_error(cues)), None

    for step in steps:
        outputs, state = network.forward(Batch(step[None], state=state))
    assert outputs[0, :, 0] == pytest.approx(cues, abs=0.1)


def test_the_gradients_are_the_slopes_of_the_loss():
    random, sizes = RANDOM(), np.array([2, 3])
    trunk, *head = random_layers((2, 6, 6, 5, 1), random)
    batch = Batch(random.normal(size=(2, 2)), options=(random.normal(size=(5, 3)), sizes))
    for activation in ("relu", "tanh"):
        network = Network(
            activation, (trunk,), tuple(head), options=random_layers((3, 6), random)[0]
        )

        def loss(arrays, network=network):
            scores = network.having(arrays).forward(batch, gradient.Traced)[0]
            return gradient.choice_loss(scores, sizes, np.array([1, 0, 0, 0, 1]))

        check_grads(loss, modes=["rev"], order=1)(network.arrays)
