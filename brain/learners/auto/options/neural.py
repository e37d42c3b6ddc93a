"""Training a network on the softmax of each step's options."""

from itertools import chain
from typing import Any

import numpy as np
from autograd.tracer import getval

from brain.learners.auto.options.choices import Choices
from brain.learners.auto.options.scores import OptionNetwork
from brain.ml.arrays import Reals, Rows, Singles, starts_of
from brain.ml.encoder import Encoder
from brain.ml.gradient import Loss, adam, choice_loss
from brain.ml.network import Batch, Layer, Network, random_layers, softmax
from brain.support.progress import track

_PASSES, _BATCH_STEPS, _FEWEST_BATCHES = 12, 512, 40
_WIDE, _NARROW = 128, 64
_DROPPED = 0.2
_RIVALS = 8
_SAMPLED_STEPS = 8000


def fit_network(choices: Choices, random: np.random.Generator) -> OptionNetwork:
    inputs, steps = choices.inputs, choices.useful
    sample, _ = choices.at(random.permutation(steps)[:_SAMPLED_STEPS])
    categorical = [each.kind == "category" for each in inputs.columns]
    own = Encoder.fit(sample.own, categorical[: len(inputs.own_columns)], "ramps", ramps=8)
    step = Encoder.fit(sample.steps, categorical[len(inputs.own_columns) :], "ramps", ramps=16)
    own_mean, step_mean = own(sample.own[::8]).mean(axis=0), step(sample.steps).mean(axis=0)
    trunk, *head = random_layers((len(step_mean), _WIDE, _WIDE, _NARROW, 1), random)
    (options,) = random_layers((len(own_mean), _WIDE), random)
    # Most options are soon known to be absurd, so those are only sampled, and weighted up.
    believed = (1 / choices.options.sizes).astype(np.float32).repeat(choices.options.sizes)

    def prepared(batch: Rows) -> tuple[Batch, Loss]:
        (offer, chosen), members = choices.at(batch), choices.members(batch)
        odds = np.minimum(_RIVALS * believed[members] + (1 / offer.sizes).repeat(offer.sizes), 1)
        kept = (random.random(len(members)) < odds) | chosen
        sizes = np.add.reduceat(kept, starts_of(offer.sizes), dtype=np.intp)
        offsets = -np.log(odds[kept, None]).astype(np.float32)

        def loss(scores: Any) -> Any:
            scores = scores + offsets
            believed[members[kept]] = softmax(getval(scores)[:, 0], sizes) * odds[kept]
            return choice_loss(scores, sizes, chosen[kept]) / len(batch)

        described, percepts = own(offer.own[kept]), step(offer.steps)
        described -= own_mean
        percepts -= step_mean
        percepts *= _dropout(len(step_mean), len(batch), random).T
        # A step's options lose the same inputs, or the noise would drown their differences.
        described *= _dropout(len(own_mean), len(batch), random).repeat(sizes, axis=1).T
        return Batch(percepts, options=(described, sizes)), loss

    count = max(len(steps) // _BATCH_STEPS, _FEWEST_BATCHES)
    passes = (np.array_split(random.permutation(steps), count) for _ in range(_PASSES))
    batches = track(chain.from_iterable(passes), "Training a network", _PASSES * count)
    network = Network("relu", (trunk,), tuple(head), options=options)
    network = adam(network, map(prepared, batches), _PASSES * count, rate=0.008, decay=6.0)
    trunk, options = network.trunk[0], network.options or options
    network = network.but(
        trunk=(_centring(trunk, step_mean),), options=_centring(options, own_mean)
    )
    return OptionNetwork(own, step, network)


def _centring(layer: Layer, means: Reals) -> Layer:
    """The layer that does for plain inputs what this one does for centred ones."""
    return layer.but(biases=layer.biases - means @ layer.weights)


def _dropout(inputs: int, steps: int, random: np.random.Generator) -> Singles:
    kept = random.random((inputs, steps), np.float32) >= _DROPPED
    return kept.astype(np.float32) / np.float32(1 - _DROPPED)
