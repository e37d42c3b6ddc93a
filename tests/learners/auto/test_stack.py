from random import Random

import pytest

import brain
from brain import Action, Episode, Situation, Step


def brackets(seed, depth):
    """The expert names the colour of each door as it leaves by it."""
    random, doors, steps = Random(seed), [], []
    for _ in range(300):
        move = random.choice(["enter", "leave", "stay"])
        colour = random.choice(["red", "green", "blue", "white"])
        name = doors.pop() if move == "leave" and doors else "wait"
        doors = [*doors, colour][-depth:] if move == "enter" else doors
        steps.append(Step(Situation({"move": move, "colour": colour}), Action(name)))
    return Episode(steps)


@pytest.mark.parametrize("depth", [3, 5])
def test_it_finds_a_stack_and_a_loaded_model_plays_by_it(depth, tmp_path):
    brain.save(brain.train([brackets(seed, depth) for seed in range(15)]), tmp_path / "clone")
    model, tested = brain.load(tmp_path / "clone"), brackets(99, depth).steps
    with brain.LocalAgent(model).episode() as live:
        assert [live.act(step.seen.percept) for step in tested] == [step.action for step in tested]
    assert f"the top of a stack of {depth}" in model.explain().lines[0]
