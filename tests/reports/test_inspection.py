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
        (lambda light, last, chance: chance.choice(["go", "stop"]), None),
        (lambda light, last, chance: "go" if (light == "red") != (last == "go") else "stop", True),
    ],
    ids=["reactive", "random", "toggling"],
)
def test_it_tells_whether_the_expert_needs_memory(rule, needed):
    assert inspect(played(rule))["memory"]["needs_memory"] is needed


def test_one_remembered_step_in_a_hundred_is_not_passed_over():
    def run(cue):
        middle = [Step(Situation({"see": "hall"}), Action("go"))] * 98
        ends = (
            Step(Situation({"see": cue}), Action("go")),
            Step(Situation({"see": "fork"}), Action(cue)),
        )
        return Episode([ends[0], *middle, ends[1]])

    assert inspect([run(cue) for cue in "abbabaab"])["memory"]["needs_memory"] is not False


def test_memory_may_hide_in_the_size_of_a_parameter():
    steps = [Step(Situation({"x": n % 2}), Action("push", {"force": n})) for n in range(200)]
    assert inspect([Episode(steps)])["memory"]["needs_memory"] is not False


def test_features_that_seldom_show_are_counted_without_a_column_each():
    steps = [Step(Situation({f"enemy.e{n}": 0.5}), Action(f"m{n % 500}")) for n in range(2000)]
    features = inspect([Episode(steps)])["features"]
    assert len(features) == 2000
    assert {about["unobserved"] for about in features.values()} == {1 - 1 / 2000}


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


def test_a_parameter_that_is_text_or_a_flag_is_counted_by_value():
    steps = [Step(Situation({}), Action("act", {"gun": gun, "fire": True})) for gun in "aab"]
    params = inspect([Episode(steps)])["actions"]["act"]["params"]
    assert params["gun"]["values"] == {"a": 2, "b": 1}
    assert params["fire"]["values"] == {"true": 3, "false": 0}


def test_it_says_why_a_feature_is_left_out(cli, tmp_path):
    rows = "".join(f"note {n},{n % 3},{'ab'[n % 3 > 0]}\n" for n in range(300))
    (tmp_path / "notes.csv").write_text(f"note,x,action\n{rows}")
    assert cli("inspect", "notes.csv").stdout.count("never recur") == 1
