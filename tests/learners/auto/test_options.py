"""`auto` on steps with described options, in a made-up game of picking a shop."""

from random import Random

import numpy as np
import pytest

import brain
from brain import Action, Episode, SchemaError, Situation, Step
from brain.learners.auto.learner import Auto


def shopping(seed, count, noise=0, mixed=0):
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
        first, second = ("distance", "price") if hurry else ("price", "distance")
        costs = {name: about[first] + mixed * about[second] for name, about in options.items()}
        best = min(costs, key=costs.get)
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
    reason = model.reason(model.begin(0), Situation({"hurry": False}, options=options))
    assert reason.endswith("the option with the least price")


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
    model, unseen = brain.train(shopping(0, 2000, 38, mixed=0.43)), shopping(1, 100, 38, mixed=0.43)
    brain.save(model, tmp_path / "shops.brain")
    loaded = brain.load(tmp_path / "shops.brain")
    assert "trees and 3 neural networks" in "".join(loaded.explain().lines)
    assert accuracy(loaded, unseen) > 0.9
    for step in unseen[0].steps:
        assert loaded.weigh(loaded.begin(0), step.seen) == model.weigh(model.begin(0), step.seen)


def counting(seed, preference, names=20, first=0):
    """At every fourth step the expert wants a near shop, and else a cheap one."""
    chance, steps = Random(seed), []
    for at in range(first + 60):
        options = {
            f"shop {name}": {"price": chance.random(), "distance": chance.random()}
            for name in chance.sample(range(names), min(names, chance.randint(2, 5)))
        }
        best = min(options, key=lambda name: preference(at % 4 == 3, name, **options[name]))
        seen = Situation({"noise": chance.random()}, options=options if at >= first else None)
        steps.append(Step(seen, Action(best if at >= first else "wait")))
    return Episode(steps)


PREFERENCES = {
    "one feature": lambda fourth, name, price, distance: distance if fourth else price,
    "a sum": lambda fourth, name, price, distance: price + distance * (3 if fourth else -0.5),
    "a name": lambda fourth, name, price, distance: (name == "shop 0") != fourth,
}


@pytest.mark.parametrize(
    ("by", "names", "first"),
    [
        ("one feature", 20, 0),
        ("one feature", 2, 0),
        ("one feature", 20, 130),
        ("a name", 2, 0),
        ("a name", 2, 101),
    ],
)
def test_an_expert_that_counts_and_chooses_is_cloned_live(by, names, first, tmp_path):
    *training, tested = (counting(seed, PREFERENCES[by], names, first) for seed in range(21))
    brain.save(brain.train(training), tmp_path / "clone")
    with brain.LocalAgent(brain.load(tmp_path / "clone")).episode() as live:
        played = [live.act(step.seen.percept, options=step.seen.options) for step in tested.steps]
    assert played == [step.action for step in tested.steps]


def test_scores_read_the_registers():
    episodes = [counting(seed, PREFERENCES["a sum"]) for seed in range(110)]
    model = brain.train(episodes[10:])
    assert "phase" in str(model.explain())
    assert accuracy(model, episodes[:10]) > 0.96


def test_a_damaged_scorer_is_refused():
    model = brain.train([counting(seed, PREFERENCES["a sum"]) for seed in range(5)])
    for part, spoilt in [("numbers", np.array([99, 0])), ("spreads", np.zeros(2))]:
        data = model.to_data()
        data["scores"]["kinds"][0]["networks"][0]["own"][part] = spoilt
        with pytest.raises(ValueError, match="do not match"):
            Auto().load(model.schema, data)
