"""Similarities, weights and the casebase options."""

import random

import pytest

import brain
from brain import SettingError
from brain.storage import modelfile
from tests.learners.cases.runs import accuracy, answer, episode


def demonstration(seed, rule, steps=600, **ranges):
    chance, run = random.Random(seed), []
    for _ in range(steps):
        percept = {name: chance.uniform(0, top) for name, top in ranges.items()}
        run += [percept, rule(percept)]
    return episode(*run)


def by_x(percept):
    return "high" if percept["x"] > 0.5 else "low"


def test_by_default_the_units_of_a_feature_do_not_matter():
    def shares(unit):
        train, test = (demonstration(seed, by_x, 200, x=1, y=unit) for seed in (0, 1))
        model = brain.train([train], "knn")
        return [model.weigh(model.begin(0), step.seen).probabilities["low"] for step in test.steps]

    assert shares(1e-6) == pytest.approx(shares(1e9))


def test_one_wild_value_does_not_flatten_its_feature():
    train, test = (demonstration(seed, by_x, x=1, y=1) for seed in (0, 1))
    glitch = episode({"x": 1e12, "y": 0.5}, "high")

    assert accuracy(brain.train([train, glitch], "knn", {"compare": "scaled"}), test) > 0.95


def test_a_fitted_scale_finds_that_exactly_zero_is_special():
    def aiming(seed):
        chance, run = random.Random(seed), []
        for _ in range(900):
            angle = chance.choice([0, 0, -1, 1, chance.randint(-90, 90)])
            percept = {"angle": angle, "a": chance.random(), "b": chance.random()}
            run += [percept, "turn" if angle else "dash"]
        return episode(*run)

    assert accuracy(brain.train([aiming(0)], "knn", {"compare": "scaled"}), aiming(1)) < 0.9
    assert accuracy(brain.train([aiming(0)], "knn"), aiming(1)) > 0.98


def test_a_feature_that_tells_only_a_step_later_keeps_its_weight():
    chance, run, before = random.Random(0), [], 0.0
    for _ in range(600):
        percept = {name: chance.random() for name in ("now", "cue", "noise")}
        run += [percept, f"{percept['now'] > 0.5} {before > 0.5}"]
        before = percept["cue"]
    cue, noise, now = brain.train([episode(*run)], "n-ordered").knowledge.similarity.weights

    assert min(cue, now) > 5 * noise


def test_fitting_leaves_given_weights_and_flags_alone():
    steps = demonstration(0, by_x, given=1, x=1, y=1).steps
    run = [({**s.seen.percept, "on": n % 3 == 0}, s.action.name) for n, s in enumerate(steps)]
    model = brain.train([episode(*sum(run, ()))], "knn", {"weights": "given:2"})
    given, on, x, y = model.knowledge.similarity.weights

    assert (given, on, x + y) == pytest.approx((2 / 5, 1 / 5, 2 / 5))
    assert x > 5 * y


TWO = [episode({"ball.x": 0, "y": 0}, "first"), episode({"ball.x": 10, "y": 2}, "second")]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "second"),
        ({"weights": "BALL.*:5"}, "first"),
        ({"similarities": "ball.x:equality"}, "second"),
        ({"similarities": "y:equality"}, "first"),
        ({"similarities": "y:100"}, "first"),
    ],
)
def test_weights_and_similarities_of_single_features(settings, expected):
    model = brain.train(TWO, "knn", {"k": 1, "compare": "absolute", **settings})

    assert answer(model, {"ball.x": 1, "y": 1.9}) == expected


def test_a_feature_of_no_weight_need_not_be_sent():
    assert brain.train(TWO, "tb", {"weights": "y:0"}).features == ("ball.x",)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weights": "z:1"}, "no feature 'z'. Choose from ball.x, y"),
        ({"weights": "y:-1"}, "not a weight"),
        ({"weights": "y:nan"}, "not a weight"),
        ({"weights": "*:0"}, "every feature has weight 0"),
        ({"similarities": "y:cosine"}, "'cosine' is not a way to compare"),
        ({"similarities": "y:0"}, "'0' is not a way to compare"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(SettingError, match=message):
        brain.train(TWO, "knn", settings)


@pytest.mark.parametrize("learner", ["knn", "ib4", "sibl"])
def test_learned_weights_see_through_features_that_do_not_matter(learner):
    noise = {f"noise{at}": 1 for at in range(12)}
    train, test = (demonstration(seed, by_x, x=1, **noise) for seed in (0, 1))
    plain, learned = (
        brain.train([train], learner, {"compare": "scaled", "learn_weights": learn})
        for learn in (False, True)
    )

    assert accuracy(learned, test) > max(0.93, accuracy(plain, test) + 0.05)
    assert "Features:\n  x: weight" in str(learned.explain())


def test_balancing_brings_out_a_rare_action():
    def rarely(percept):
        return "kick" if percept["x"] < 0.02 else "dash"

    train = demonstration(0, rarely, 2000, x=1, y=1, z=1)
    kicks = demonstration(1, rarely, 100, x=0.02, y=1, z=1)
    plain, balanced = (
        brain.train([train], "knn", {"compare": "scaled", "balance": on}) for on in (False, True)
    )

    assert accuracy(balanced, kicks) > accuracy(plain, kicks) + 0.2


@pytest.mark.parametrize("learner", ["knn", "tb", "weighted"])
def test_condensing_keeps_few_cases_and_most_answers(learner):
    train, test = (demonstration(seed, by_x, x=1) for seed in (0, 1))
    model = brain.train([train], learner, {"condense": True})

    assert len(model.knowledge.casebase.cases) < len(train.steps) / 2
    assert accuracy(model, test) > 0.85


def test_a_condensed_model_is_a_small_file():
    train = [demonstration(0, by_x, x=1)]
    whole, small = (brain.train(train, "knn", {"condense": on}) for on in (False, True))

    assert len(modelfile.to_bytes(small)) < len(modelfile.to_bytes(whole)) / 5


@pytest.mark.parametrize("learner", ["n-unordered", "jaccard", "edit"])
def test_measurements_count_as_their_nearest_symbol(learner):
    train, test = (demonstration(seed, by_x, x=1) for seed in (0, 1))

    assert accuracy(brain.train([train], learner, {"n": 1, "symbols": 40}), test) > 0.95
