import random

import pytest

import brain
from brain import Action, Episode, Situation, Step


def accuracy(episode, settings=None):
    model = brain.train(map(episode, range(20)), "mlp", settings)
    return brain.evaluate([episode(99)], model=model, baselines=False).results[0].accuracy


def echo(seed):
    """Names the colour of two steps ago, unless it has just rested or the light is out."""
    chance, steps, colours, name = random.Random(seed), [], ["none", "none"], ""
    for _ in range(100):
        colours.append(chance.choice(["red", "green", "blue"]))
        light = chance.choice([None, chance.random(), chance.random()])
        name = "rest" if light is None and name != "rest" else colours[-3]
        steps.append(Step(Situation({"colour": colours[-1], "light": light}), Action(name)))
    return Episode(steps)


@pytest.mark.parametrize(("window", "least", "most"), [(3, 0.98, 1), (2, 0, 0.7)])
def test_it_sees_as_far_back_as_its_window(window, least, most):
    assert least <= accuracy(echo, {"window": window}) <= most


def test_its_reason_names_the_input_that_decides():
    model = brain.train(map(echo, range(5)), "mlp", {"window": 3})
    steps = list(brain.replay(model, echo(99)))[5:]
    reasons = [model.reason(memory, s.seen) for s, memory in steps if s.action.name != "rest"]

    assert sum("rests most on colour 2 back" in each for each in reasons) > 0.8 * len(reasons)


def test_it_learns_two_actions_from_an_exact_value():
    def episode(seed):
        chance = random.Random(seed)
        directions = [
            chance.choice([0, chance.choice([-1, 1]), chance.uniform(-180, 180)])
            for _ in range(100)
        ]
        return Episode([Step(Situation({"x": x}), Action(x == 0)) for x in directions])

    assert accuracy(episode) > 0.98
