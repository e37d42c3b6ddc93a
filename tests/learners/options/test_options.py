"""`auto` on steps with described options, in a made-up game of picking a shop."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

import brain
from brain import Action, Episode, SchemaError, Situation, Step
from brain.learners.options.choices import Choices
from brain.learners.options.descent import _gradients, fit_network
from brain.learners.options.network import Network, layers, shapes
from brain.learners.options.scorer import softmax


def shopping(seed, count, noise=0):
    """The expert takes the nearest shop in a hurry, and else the cheapest."""
    chance, steps = Random(seed), []
    for _ in range(count):
        hurry, size = chance.random() < 0.5, chance.randint(2, 5)
        prices, distances = chance.sample(range(9), size), chance.sample(range(9), size)
        options = {
            f"shop {name}": {"price": price, "distance": distance}
            | {f"noise_{at}": chance.randrange(2) for at in range(noise)}
            for name, price, distance in zip(
                chance.sample(range(20), size), prices, distances, strict=True
            )
        }
        best = min(options, key=lambda name: options[name]["distance" if hurry else "price"])
        steps.append(Step(Situation({"hurry": hurry}, options=options), Action(best)))
    return [Episode(steps[at : at + 20]) for at in range(0, count, 20)]


def accuracy(model, episodes):
    return brain.evaluate(episodes, model=model, baselines=False).results[0].accuracy


def choice(model, percept, options):
    return model.choose(model.begin(0), Situation(percept, options=options)).action.name


@pytest.fixture(scope="module")
def model():
    return brain.train(shopping(0, 400))


def test_it_learns_a_preference_that_depends_on_the_percept(model):
    assert accuracy(model, shopping(1, 200)) > 0.97


def test_options_with_new_names_are_judged_by_their_features(model):
    options = {"mall": {"price": 1, "distance": 7}, "kiosk": {"price": 7, "distance": 1}}
    assert [choice(model, {"hurry": hurry}, options) for hurry in (False, True)] == [*options]


def test_the_reason_names_the_feature_that_decided(model):
    options = {"mall": {"price": 1, "distance": 4}, "kiosk": {"price": 7, "distance": 4}}
    reason = model.reason(None, Situation({"hurry": False}, options=options))
    assert reason.startswith("mall (")
    assert "price" in reason


@pytest.mark.parametrize("about", [{"prise": 1, "distance": 1}, {"prise": 1, "distanse": 1}])
def test_a_misspelt_feature_is_an_error(model, about):
    with pytest.raises(SchemaError, match="price"):
        choice(model, {"hurry": True}, {"shop 1": about, "shop 2": about})


def test_each_kind_of_step_is_learned_apart():
    def tipping(size):
        options = {f"tip {at}": {"coins": at} for at in range(size)}
        return Step(Situation({"hurry": None}, options=options), Action(f"tip {size - 1}"))

    both = brain.train([*shopping(0, 200), Episode([tipping(2 + at % 3) for at in range(30)])])
    assert both.features == ("hurry",)
    assert accuracy(both, [Episode([tipping(7)])]) == 1
    assert accuracy(both, shopping(1, 100)) > 0.9


def test_many_rich_examples_add_a_network_that_survives_saving(tmp_path):
    model, unseen = brain.train(shopping(0, 2000, noise=38)), shopping(1, 100, noise=38)
    brain.save(model, tmp_path / "shops.brain")
    loaded = brain.load(tmp_path / "shops.brain")
    assert "trees and 3 neural networks" in "".join(loaded.explain().lines)
    assert accuracy(loaded, unseen) > 0.9
    for step in unseen[0].steps:
        assert loaded.weigh(None, step.seen) == model.weigh(None, step.seen)


@pytest.fixture(scope="module")
def trained():
    (kind,) = Choices.of(shopping(0, 600)).kinds
    inputs = kind.inputs()
    return inputs, fit_network(inputs, kind.examples(inputs), np.random.default_rng(0))


def test_the_network_learns_by_itself(trained):
    inputs, network = trained
    (episode,) = shopping(1, 20)
    for step in episode.steps:
        scores = network.scores(inputs.rows(step.seen.percept, step.seen.options, None))
        assert step.seen.legal[scores.argmax()] == step.action.name


def test_a_damaged_network_is_refused(trained):
    inputs, network = trained
    weights, own = network.weights, network.own
    for damaged in (
        replace(network, weights={**weights, "score": weights["score"][1:]}),
        replace(network, weights={**weights, "own": weights["own"] * np.nan}),
        replace(network, own=replace(own, column=own.column + 99)),
        replace(network, own=replace(own, high=own.low[: len(own.high)])),
    ):
        with pytest.raises(ValueError, match="do not match"):
            Network.from_data(damaged.to_data(), inputs)


def test_the_gradients_are_the_slopes_of_the_loss():
    chance, sizes = np.random.default_rng(0), np.array([2, 3])
    weights = {name: chance.normal(size=shape) for name, shape in shapes(3, 2, 6, 5).items()}
    options, percepts = chance.normal(size=(5, 3)), chance.normal(size=(2, 2))
    chosen = np.array([True, False, False, False, True])

    def loss(weights):
        return -np.log(softmax(layers(weights, options, percepts, sizes)[-1], sizes)[chosen]).sum()

    outputs = layers(weights, options, percepts, sizes)
    errors = softmax(outputs[-1], sizes) - chosen
    for name, slope in _gradients(weights, options, percepts, sizes, outputs, errors).items():
        nudge = 1e-7 * chance.normal(size=slope.shape)
        change = loss(weights | {name: weights[name] + nudge}) - loss(weights)
        assert change == pytest.approx((slope * nudge).sum(), rel=1e-3, abs=1e-13)
