import json
from random import Random

import pytest

from brain import Action, Episode, Situation, Step
from brain.reports.inspection import inspect


def played(rule):
    chance, steps = Random(0), []
    for _ in range(600):
        light = chance.choice(["red", "green"])
        last = steps[-1].action.name if steps else "go"
        steps.append(Step(Situation({"light": light}), Action(rule(light, last, chance))))
    return [Episode(steps)]


@pytest.mark.parametrize(
    ("rule", "needed"),
    [
        (lambda light, last, chance: light, False),
        (lambda light, last, chance: chance.choice(["go", "stop"]), False),
        (lambda light, last, chance: "go" if (light == "red") != (last == "go") else "stop", True),
    ],
    ids=["reactive", "random", "toggling"],
)
def test_it_tells_whether_the_expert_needs_memory(rule, needed):
    assert inspect(played(rule))["memory"]["needs_memory"] is needed


def test_it_describes_features_and_actions():
    steps = [
        Step(Situation({"x": 1, "mode": "a", "never": None}), Action("kick", {"power": 10})),
        Step(Situation({"x": None, "mode": "a", "seen": True}), Action("kick", {"power": 30})),
        Step(Situation({"x": 4, "mode": "b"}), Action("wait"), "model"),
        Step(Situation({"x": 1, "mode": "a"}), Action("wait")),
    ]
    found = json.loads(json.dumps(inspect([Episode(steps[:1]), Episode(steps[1:])])))
    assert [found[key] for key in ("episodes", "steps", "examples", "longest")] == [2, 4, 3, 3]
    assert found["features"] == {
        "mode": {"kind": "category", "unobserved": 0, "distinct": 2, "values": {"a": 3, "b": 1}},
        "never": {"kind": None, "unobserved": 1},
        "seen": {
            "kind": "flag",
            "unobserved": 0.75,
            "distinct": 2,
            "values": {"true": 1, "false": 0},
        },
        "x": {"kind": "number", "unobserved": 0.25, "min": 1, "max": 4, "mean": 2},
    }
    assert found["actions"] == {
        "kick": {"count": 2, "params": {"power": {"min": 10, "max": 30, "mean": 20}}},
        "wait": {"count": 1, "params": {}},
    }
    assert (found["model_actions"], found["memory"]) == ({"wait": 1}, None)
