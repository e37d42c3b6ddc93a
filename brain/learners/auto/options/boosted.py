"""Fitting a score to choices by the conditional logit: first linear, and then by boosting."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from brain.learners.auto.options.choices import Choices
from brain.learners.auto.options.inputs import Inputs, Offer
from brain.learners.auto.options.scores import OptionNetwork
from brain.ml.arrays import Floats, Mask, Rows, starts_of
from brain.ml.boosting import Booster
from brain.ml.encoder import Encoder
from brain.ml.forest import Forest
from brain.ml.gradient import choice_loss, lbfgs
from brain.ml.network import Layer, Network, softmax
from brain.support.progress import track

_FOLDS, _MOST_CROSS_VALIDATED, _MOST_HELD_OUT = 4, 3_000, 8_000
_PENALTIES = (30.0, 3.0, 0.3, 0.003)
_MOST_ROUNDS, _ROUNDS_AT_ONCE, _PATIENCE = 700, 10, 30


type _Sample = tuple[Offer, Mask]


def fit_boosted(choices: Choices, seed: int) -> tuple[OptionNetwork, Forest]:
    """The linear score, and trees on what it leaves. Held-out steps say how much of each."""
    inputs, whole = choices.inputs, choices.at(choices.useful)
    folds = [(choices.at(fitted), choices.at(held)) for fitted, held in _folds(choices.useful)]
    tried: list[tuple[float, float, list[OptionNetwork]]] = []
    for penalty in _PENALTIES if folds else _PENALTIES[2:3]:
        fits = [_fit_linear(inputs, fitted, penalty) for fitted, _ in folds]
        loss = sum(
            _loss(fit.scores(held[0]), held) for fit, (_, held) in zip(fits, folds, strict=True)
        )
        if tried and loss > tried[-1][0]:
            break
        tried.append((loss, penalty, fits))
    _, penalty, fits = tried[-1]
    start = partial(_booster, inputs, _settings(inputs, len(choices.useful), seed))
    growths = [
        _held_out_losses(start(fitted, fit), fitted, held, fit.scores(held[0]))
        for fit, (fitted, held) in zip(fits, folds, strict=True)
    ]
    best, least = 0, np.inf
    rounds = range(0, _MOST_ROUNDS + 1, _ROUNDS_AT_ONCE)
    for done, *losses in zip(track(rounds, "Growing trees"), *growths, strict=False):
        if sum(losses) < least * (1 - 1e-4) - 0.01:
            best, least = done, sum(losses)
        elif done - best >= _PATIENCE:
            break
    linear = _fit_linear(inputs, whole, penalty)
    booster = start(whole, linear)
    booster.grow(best, partial(_derivatives, whole))
    return linear, booster.forest()


def _folds(steps: Rows) -> Iterator[tuple[Rows, Rows]]:
    """Runs of steps stay together, as neighbours are alike."""
    if len(steps) > _MOST_CROSS_VALIDATED:
        cut = len(steps) - min(len(steps) // _FOLDS, _MOST_HELD_OUT)
        yield steps[:cut], steps[cut:]
    elif len(steps) >= _FOLDS:
        yield from ((np.setdiff1d(steps, held), held) for held in np.array_split(steps, _FOLDS))


def _loss(scores: Floats, sample: _Sample) -> float:
    return float(-np.log(softmax(scores, sample[0].sizes)[sample[1]] + 1e-9).sum())


def _derivatives(sample: _Sample, scores: Floats) -> tuple[Floats, Floats]:
    shares = softmax(scores, sample[0].sizes)
    return shares - sample[1], np.maximum(shares * (1 - shares), 1e-6)


def _fit_linear(inputs: Inputs, sample: _Sample, penalty: float) -> OptionNetwork:
    offer, chosen = sample
    own = np.ma.masked_invalid(offer.own[:, inputs.numbers].astype(np.float64))
    usual = own.mean(axis=0).filled(0.0)
    centred = (own - usual).filled(0.0)
    # Only differences within a step matter, so those set each feature's scale.
    means = np.add.reduceat(centred, starts_of(offer.sizes)) / offer.sizes[:, None]
    spreads = (centred - means.repeat(offer.sizes, axis=0)).std(axis=0)
    varies, none = spreads > 1e-12, np.zeros(0, np.int32)
    numbers = np.array(inputs.numbers, np.int32)[varies]
    blind = Encoder(none, usual[:0], usual[:0], (-1e20, 1e20), none, usual[:0], none)
    head, weights = (Layer(np.zeros((size, 1)), np.zeros(1)) for size in (0, len(numbers)))
    linear = OptionNetwork(
        blind.but(numbers=numbers, centres=usual[varies], spreads=spreads[varies]),
        blind,
        Network("relu", (), (head,), options=weights),
    )
    loss = partial(choice_loss, sizes=offer.sizes, chosen=chosen)
    return linear.but(network=lbfgs(linear.network, linear.batch(offer), loss, penalty, rounds=60))


def _booster(
    inputs: Inputs, settings: dict[str, Any], sample: _Sample, linear: OptionNetwork
) -> Booster:
    categorical = [each.kind == "category" for each in inputs.columns]
    return Booster(sample[0].joined(), sample[1], categorical, settings, linear.scores(sample[0]))


def _held_out_losses(
    booster: Booster, fitted: _Sample, held: _Sample, scores: Floats
) -> Iterator[float]:
    """With no trees, and then with more and more."""
    rows = held[0].joined()
    while True:
        yield _loss(scores, held)
        first = booster.rounds
        booster.grow(_ROUNDS_AT_ONCE, partial(_derivatives, fitted))
        scores = scores + booster.forest(first).scores(rows)[:, 0]


def _settings(inputs: Inputs, steps: int, seed: int) -> dict[str, Any]:
    rich = inputs.is_rich
    return {
        "objective": "none",
        "learning_rate": 0.1,
        "num_leaves": int(np.clip(steps**0.5 / 3, 8, 160)),
        "min_data_in_leaf": int(np.clip(steps**0.5 / 10, 1, 40)),
        "min_data_per_group": int(np.clip(steps**0.5 / 2, 1, 200)),
        "min_sum_hessian_in_leaf": 1e-3,
        "lambda_l2": float(np.clip(steps**0.5 / 20, 1, 30)) if rich else 1.0,
        "max_cat_to_onehot": 8,
        "feature_fraction": 0.35 if rich else 1.0,
        "extra_trees": rich,
        "max_bin": 63 if rich else 255,
        "seed": seed,
    }
