"""Clones of bots that see things play as their experts do."""

from functools import cache
from random import Random

import pytest

import brain
from benchmarks.games.playing import demonstrations, scores, turns
from benchmarks.games.small import GAMES
from brain import Action, Episode, SchemaError, Situation, Step, plugins
from brain.storage import modelfile


@cache
def clone(game, learner="auto"):
    steps = 8000 if game == "guard" else 4000 if learner == "auto" else 200
    model = brain.train(demonstrations(GAMES[game], steps), learner)
    return modelfile.from_bytes(modelfile.to_bytes(model))


def act(model, percept):
    with brain.LocalAgent(model).episode() as live:
        return live.act(percept)


@pytest.mark.parametrize("game", GAMES)
def test_the_clone_scores_as_its_expert_does(game):
    expert, ours = (sum(scores(GAMES[game], each, range(500, 505))) for each in (None, clone(game)))
    assert ours >= 0.95 * expert > 0


def test_a_target_is_named_by_its_id_in_a_shuffled_list_longer_than_any_in_training():
    random = Random(0)
    creeps = [{"x": 3.0 * at, "y": 0, "id": 7 * at, "hp": 200 - at} for at in range(100)]
    for _ in range(5):
        random.shuffle(creeps)
        action = act(clone("tower"), {"tower": {"x": 0, "y": 0}, "creeps": creeps})
        assert action == Action("shoot", {"target": 7 * 13})
    assert "of creeps within 40 of tower, the one with the least hp" in str(
        clone("tower").explain()
    )


def test_text_and_flags_come_back_as_they_were_recorded():
    healed = act(clone("healer"), {"allies": {"ann": {"hp": 50}, "bo b": {"hp": 9}}})
    assert healed.params == {"who": "bo b", "spell": "big"}
    driven = act(clone("racer"), {"car": [0, 0], "gate": [10, 0], "heading": 180})
    assert driven.params["brake"] is True


def test_a_misspelt_list_is_an_error():
    with pytest.raises(SchemaError, match="no 'allies'"):
        act(clone("healer"), {"alies": {"ann": {"hp": 50}}})


def test_each_button_is_learned_apart_so_that_a_new_combination_is_right():
    random, steps = Random(0), []
    for _ in range(600):
        lit = random.sample(range(8), 2)
        params = {f"button {at}": at in lit for at in range(8)}
        steps.append(
            Step(
                Situation.of({"lamps": {f"lamp {at}": at in lit for at in range(8)}}),
                Action("press", params),
            )
        )
    pressed = act(brain.train([Episode(steps)]), {"lamps": {f"lamp {at}": True for at in range(8)}})
    assert list(pressed.params.values()) == [True] * 8


@pytest.mark.parametrize("learner", plugins.names("learner"))
def test_every_learner_answers_for_a_list_of_any_length(learner):
    model, game = clone("healer", learner), GAMES["healer"](9)
    with brain.LocalAgent(model).episode() as live:
        for percept, _ in zip(turns(game), range(30), strict=False):
            action = live.act(percept)
            assert all(isinstance(each, str) for each in action.params.values())
            game.step(game.expert(percept))


@pytest.mark.parametrize("seed", range(16))
def test_odd_shapes_give_a_model_that_answers(seed):
    random = Random(seed)

    def number():
        return random.choice([None, 0, 1, 1e300, random.random(), random.gauss(0, 50)][seed % 4 :])

    def record():
        return {
            "x": number(),
            "y": number(),
            "id": f"u{random.randrange(9)}",
            "on": random.random() < 0.5,
        }

    def some(make):
        return [make() for _ in range(random.randrange(4))]

    shapes = [
        record,
        lambda: some(record),
        lambda: some(number),
        lambda: some(lambda: [number(), number()]),
        lambda: some(lambda: random.choice(["7H", "QS"])),
        lambda: some(lambda: some(number)),
        lambda: {f"k{random.randrange(20)}": record() for _ in range(3)},
        lambda: [[random.choice(".#@") for _ in range(4)] for _ in range(4)],
        lambda: [[[number(), 1] for _ in range(4)] for _ in range(2)],
        lambda: [number(), number()],
        lambda: [{"x": 1, "y": 1}] * 2,
        lambda: random.choice([None, {"x": number()}, {"y": 2.0}]),
    ]
    params = [
        number,
        random.random,
        lambda: random.random() < 0.5,
        lambda: f"u{random.randrange(9)}",
    ]
    sensed, acted = random.choices(shapes, k=3), random.choices(params, k=random.randrange(4))
    steps = [
        Step(
            Situation.of({f"s{at}": make() for at, make in enumerate(sensed)}),
            Action(random.choice("ab"), {f"p{at}": make() for at, make in enumerate(acted)}),
        )
        for _ in range(random.choice([1, 5, 50]) + 10)
    ]
    model = modelfile.from_bytes(modelfile.to_bytes(brain.train([Episode(steps[10:])])))
    assert model.explain().lines
    for step, memory in brain.replay(model, Episode(steps)):
        assert model.choose(memory, step.seen).action.name in "ab"
        assert model.reason(memory, step.seen)
