"""Memory that people write: averages, growing waits, cues, and machines with many states."""

from random import Random

import pytest

import brain
from brain import Action, Episode, Situation, Step
from brain.learners.auto.memory.variable import Update, Variable
from brain.ml.condition import Condition


def episodes_of(expert, sense, count=60, steps=60):
    def episode(random):
        bias = random.random()
        percepts = [sense(random, bias, at) for at in range(steps)]
        return Episode(list(map(Step, map(Situation, percepts), map(Action, expert(percepts)))))

    return [episode(Random(seed)) for seed in range(count)]


def clone_of(episodes):
    """Its explanation, once it has repeated ten unseen episodes live."""
    model = brain.train(episodes[10:])
    for episode in episodes[:10]:
        with brain.LocalAgent(model).episode() as live:
            assert all(live.act(step.seen.percept) == step.action for step in episode.steps)
    return str(model.explain())


def hits(random, bias, at):
    return {"hit": random.random() < bias}


@pytest.mark.parametrize(("window", "words"), [(12, "the last 12 steps"), (99, "so far")])
def test_it_finds_a_share(window, words):
    def expert(percepts):
        for at in range(1, len(percepts) + 1):
            recent = [each["hit"] for each in percepts[:at][-window:]]
            yield ("calm", "wary", "angry")[sum(sum(recent) / len(recent) > x for x in (0.25, 0.5))]

    assert words in clone_of(episodes_of(expert, hits))


def test_it_finds_a_wait_that_doubles():
    def expert(percepts):
        left, wait = 0, 2
        for each in percepts:
            if each["hit"] and not left:
                left, wait = wait, 2 * wait
            yield "wait" if left else "send"
            left = max(0, left - 1)

    assert "Remember countdown" in clone_of(episodes_of(expert, hits, steps=100))


def test_it_matches_a_cue_that_it_saw_once():
    def sense(random, bias, at):
        sign, door = (random.choice(["key", "ball"]) if at == t else "none" for t in (2, 19))
        return {"sign": sign, "left_door": door, "noise": random.random()}

    def expert(percepts):
        same = percepts[2]["sign"] == percepts[-1]["left_door"]
        return ["forward"] * 19 + ["left" if same else "right"]

    assert "Remember matches" in clone_of(episodes_of(expert, sense, count=160, steps=20))


def test_it_finds_a_machine_of_some_thirty_states():
    draw, inputs = Random(0), "abcdef"
    table = {(s, x): (draw.randrange(30), draw.choice("pq")) for s in range(30) for x in inputs}

    def expert(percepts):
        state = 0
        for each in percepts:
            state, answer = table[state, each["message"]]
            yield answer

    def sense(random, bias, at):
        return {"message": random.choice(inputs)}

    assert "one of 29 states" in clone_of(episodes_of(expert, sense, count=1000, steps=12))


def test_a_variable_can_lose_any_update_limit_or_condition():
    hit = (Condition.among(0, 1),)
    counter = Variable.of(5, Update(hit, "add"), Update((), "add", 0.0), high=9.0)
    assert set(counter.simplifications()) == {
        Variable.of(5, Update((), "add", 0.0), high=9.0),
        Variable.of(5, Update(hit, "add"), high=9.0),
        Variable.of(5, Update(hit, "add"), Update((), "add", 0.0)),
        Variable.of(5, Update((), "add"), Update((), "add", 0.0), high=9.0),
    }


def test_a_limit_that_is_never_reached_is_not_saved():
    def expert(percepts):
        since = 0
        for each in percepts:
            since = 0 if each["hit"] else since + 1
            yield "rest" if since in (4, 7) else "go"

    words = clone_of(episodes_of(expert, hits))
    assert "never above 250" not in words
    assert "or is not set" not in words
