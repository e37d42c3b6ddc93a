from random import Random

import pytest

import brain
from brain import Action, Episode, Situation, Step
from brain.evaluation import rehearsal
from brain.evaluation.candidates import Candidate
from brain.evaluation.verdict import Verdict
from brain.training import count_lessons


def played(rule, episodes=20, steps=50):
    dice = Random(0)

    def step(number):
        percept = {"x": dice.randrange(10) + 0.5, "at_fork": number == steps - 1}
        return Step(Situation(percept), Action.of(rule(percept, dice)))

    return [Episode(list(map(step, range(steps)))) for _ in range(episodes)]


def steer(percept, dice):
    return "left" if percept["x"] < 5 else "right"


def verdict(episodes, model=None):
    examples = count_lessons(episodes)
    fold = rehearsal.choose_fold(episodes, examples)
    own = rehearsal.on_own_steps(model or brain.train(episodes, "tree"), fold, 0)
    return Verdict(rehearsal.rehearse(Candidate("tree"), fold, 0), own, examples)


@pytest.mark.parametrize(
    ("rule", "grade", "words"),
    [
        (steer, "exact", "100% of 300 held-out steps"),
        (lambda p, dice: steer(p, dice) if dice.random() < 0.98 else "left", "close", "may help"),
        (lambda p, dice: "jump" if dice.random() < 0.02 else steer(p, dice), "poor", "jump (F1 0"),
        (
            lambda p, dice: (steer(p, dice), {"by": dice.random()}),
            "poor",
            "Parameters not learned: left.by",
        ),
        (
            lambda p, dice: dice.choice(["left", "right"]) if p["at_fork"] else steer(p, dice),
            "poor",
            "fails most where at_fork is true",
        ),
    ],
    ids=["exact", "slips", "rare action", "parameter", "fork"],
)
def test_the_grade_and_its_reason(rule, grade, words):
    judged = verdict(played(rule, episodes=100 if "fork" in words else 20))
    assert judged.grade == grade, judged.lines()
    assert words in " ".join(judged.lines())


def test_an_action_that_could_not_be_tested_bars_a_good_grade():
    episodes = played(steer)
    episodes[0].steps[:20] = [Step(Situation({"x": 99, "at_fork": False}), Action("jump"))] * 20
    assert verdict(episodes).grade in ("unproven", "poor")


def test_a_good_copy_does_not_vouch_for_a_bad_model():
    episodes = played(steer)
    assert verdict(episodes, brain.train(episodes, "majority")).grade == "poor"


def test_train_gives_a_verdict_and_saves_the_model_of_all_steps(cli, tmp_path):
    brain.write(played(steer), tmp_path / "a.jsonl")
    printed = cli("train", "a.jsonl", "-o", "a.brain", "--learner", "naive-bayes").stdout
    assert "Verdict: exact. A copy trained on 700 steps" in printed
    brain.save(brain.train(brain.read(tmp_path / "a.jsonl"), "naive-bayes"), tmp_path / "b.brain")
    assert (tmp_path / "a.brain").read_bytes() == (tmp_path / "b.brain").read_bytes()
