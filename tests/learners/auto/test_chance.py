"""A clone draws lots only where the traces show that the expert does."""

from random import Random

import pytest

import brain
from brain import Action, Episode, Situation, Step


def episodes_of(expert, count, steps):
    def episode(random):
        percepts = [{"hit": random.random() < 0.5} for _ in range(steps)]
        actions = (expert(percepts[: at + 1], random) for at in range(steps))
        return Episode(list(map(Step, map(Situation, percepts), map(Action, actions))))

    return [episode(Random(seed)) for seed in range(count)]


def scrambled(percepts, random):
    return Random(str(percepts)).choice(["left", "right"])


def dice(percepts, random):
    return random.choice(["left", "right"])


def answers(model):
    def first(seed):
        with brain.LocalAgent(model).episode(seed=seed) as live:
            return live.act({"hit": True}).name

    return set(map(first, range(30)))


@pytest.mark.parametrize(
    ("expert", "chance", "draws"),
    [
        (scrambled, "auto", False),
        (scrambled, "always", True),
        (dice, "auto", True),
        (dice, "never", False),
    ],
)
def test_one_history_with_two_actions_is_chance_unless_overruled(expert, chance, draws):
    model = brain.train(episodes_of(expert, 30, 12), "tree", {"chance": chance})
    words = str(model.explain())
    assert words.startswith("No memory was found.")
    assert ("at random" in words, "unexplained" in words) == (draws, not draws)
    assert len(answers(model)) == 1 + draws


def test_errors_that_come_in_spells_have_a_cause():
    def moody(percepts, random):
        return Random(sum(each["hit"] for each in percepts) // 4).choice(["left", "right"])

    assert "unexplained" in str(brain.train(episodes_of(moody, 1, 400), "tree").explain())


def test_a_rare_case_of_an_expert_that_never_slips_gets_its_rule():
    cases = [(a, b) for a in "pqr" for b in "xyz"]
    usual = [
        Step(Situation({"a": a, "b": b}), Action(a if b == "x" else b)) for a, b in cases[:-1] * 40
    ]
    rare = Step(Situation({"a": "r", "b": "z"}), Action("p"))
    with brain.LocalAgent(brain.train([Episode([*usual, rare])], "tree")).episode() as live:
        assert live.act(rare.seen.percept) == rare.action
