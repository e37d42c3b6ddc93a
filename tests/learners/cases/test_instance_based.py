"""`ib4` and `sibl`."""

import random

import pytest

import brain
from brain.learners.cases.ib4 import bound
from tests.learners.cases.runs import accuracy, episode


def noisy(seed, slips):
    chance, run = random.Random(seed), []
    for _ in range(1500):
        x = chance.random()
        run += [x, "high" if (x > 0.5) != (chance.random() < slips) else "low"]
    return episode(*run)


def echoing(seed):
    """An expert who names the colour that it saw one step before."""
    chance, run, before = random.Random(seed), [], "red"
    for _ in range(500):
        colour = chance.choice(["red", "green", "blue"])
        run += [{"colour": colour, "noise": chance.random()}, before]
        before = colour
    return episode(*run)


def test_the_confidence_interval_is_wilsons():
    assert (bound(8, 10, -1.96), bound(8, 10, 1.96)) == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_ib4_keeps_few_cases_and_leaves_the_experts_slips_out():
    train, test = noisy(0, slips=0.2), noisy(1, slips=0)
    model = brain.train([train], "ib4")

    assert len(model.knowledge.casebase.cases) < 150
    assert accuracy(model, test) > 0.92
    assert accuracy(brain.train([train], "knn", {"k": 1}), test) < 0.85


def test_only_sequences_show_what_came_before():
    train, test = [echoing(0)], echoing(1)

    assert accuracy(brain.train(train, "ib4"), test) < 0.45
    assert accuracy(brain.train(train, "ib4", {"length": 2}), test) > 0.95
    assert accuracy(brain.train(train, "sibl"), test) > 0.95


@pytest.mark.parametrize("learner", ["ib4", "sibl"])
def test_a_full_store_makes_room(learner):
    model = brain.train([noisy(0, slips=0.1)], learner, {"capacity": 30})

    assert len(model.knowledge.casebase.cases) <= 30
    assert accuracy(model, noisy(1, slips=0)) > 0.8
