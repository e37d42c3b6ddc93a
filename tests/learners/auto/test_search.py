"""`auto` finds each kind of memory, and none where there is none."""

from random import Random

import numpy as np
import pytest

import brain
from benchmarks.generated.families import FAMILIES
from brain import Action, Dataset, Episode, Situation, Step
from brain.learners.auto.preparation import openings


def accuracy(model, episodes):
    steps = [pair for episode in episodes for pair in brain.replay(model, episode)]
    return np.mean([model.weigh(memory, step.seen).action == step.action for step, memory in steps])


@pytest.mark.parametrize(
    "family",
    [
        *("latch", "toggle", "count", "timer", "cycle", "delay", "last-seen", "accumulator"),
        *("parameters", "slips", "machine", "mixture"),
    ],
)
def test_it_finds_the_memory_and_a_loaded_model_has_it(family, tmp_path):
    training, tested = FAMILIES[family].episodes(seed=2)
    brain.save(brain.train(training), tmp_path / "clone")
    model = brain.load(tmp_path / "clone")
    assert accuracy(model, tested) >= 0.99
    assert model.explain().lines[0].startswith("Remember")


@pytest.mark.parametrize("family", ["reactive", "reactive-slips"])
def test_a_reactive_expert_gets_no_memory_and_its_slips_are_not_played(family):
    training, tested = FAMILIES[family].episodes(seed=2, count=4)
    model = brain.train(training)
    slips = FAMILIES[family].slips
    assert model.explain().lines[0] == ("No memory was found." if slips else "It needs no memory.")
    with brain.LocalAgent(model).episode() as live:
        same = [live.act(step.seen.percept) == step.action for step in tested[0].steps]
    assert np.mean(same) >= 0.995


def episodes_of(rule, count=6, steps=500):
    def episode(random):
        percepts = [{key: random.random() < 0.3 for key in "abcd"} for _ in range(steps)]
        actions = map(Action, rule(percepts, random))
        return Episode(list(map(Step, map(Situation, percepts), actions)))

    return [episode(Random(seed)) for seed in range(count)]


def test_it_finds_a_tally_of_three_events():
    def rule(percepts, random):
        lead = 0
        for each in percepts:
            lead += each["a"] - (each["b"] and not each["c"]) - (each["c"] and each["d"])
            yield "left" if lead > 0 else "right"

    *training, tested = episodes_of(rule, count=21, steps=200)
    assert accuracy(brain.train(training), [tested]) == 1


def test_it_finds_the_integral_and_the_derivative_of_a_controller():
    def episode(random):
        error, total, last, steps = 0.0, 0.0, 0.0, []
        for _ in range(300):
            total += error
            push = max(-3, min(3, 1.2 * error + 0.15 * total + 0.4 * (error - last)))
            steps.append(Step(Situation({"error": error}), Action("act", {"push": push})))
            last, error = error, error - 0.3 * push + random.gauss(0, 0.5)
        return Episode(steps)

    *training, tested = (episode(Random(seed)) for seed in range(5))
    assert brain.evaluate([tested], model=brain.train(training)).results[0].exact == 1


def test_it_turns_towards_where_the_ball_was_last_seen():
    random, last, steps = Random(0), 0, []
    for _ in range(1000):
        ball = random.randint(-90, 90) if random.random() < 0.3 else None
        last = last if ball is None else ball
        action = Action("turn", {"by": last}) if ball is None else Action("dash")
        steps.append(Step(Situation({"ball": ball}), action))
    with brain.LocalAgent(brain.train([Episode(steps)])).episode() as live:
        played = [live.act({"ball": ball}) for ball in (37.5, None, None)]
    assert played == [Action("dash"), *[Action("turn", {"by": 37.5})] * 2]


def test_an_expert_that_draws_lots_gets_a_clone_that_does_by_its_seed():
    def rule(percepts, random):
        return (
            "stop" if p["a"] else random.choices(["left", "right"], [2, 1])[0] for p in percepts
        )

    agent = brain.LocalAgent(brain.train(episodes_of(rule)))

    def play(seed):
        with agent.episode(seed=seed) as live:
            return [live.act(dict.fromkeys("abcd", False)).name for _ in range(600)]

    assert play(1) == play(1) != play(2)
    assert play(1).count("left") == pytest.approx(400, abs=50)
    assert "stop" not in play(1)


def test_a_noisy_expert_led_by_many_past_steps_gets_a_window():
    def rule(percepts, random):
        for at in range(len(percepts)):
            past = enumerate(reversed(percepts[max(0, at - 9) : at]))
            lean = sum((-1) ** (n // 2) * (p["a"] - p["b"]) * (1 + n % 3) for n, p in past)
            yield "left" if lean + random.gauss(0, 1) > 0 else "right"

    *training, tested = episodes_of(rule, count=21)
    model = brain.train(training)
    assert "as they were at each of the last 9 steps" in str(model.explain())
    assert accuracy(model, [tested]) > 0.85


@pytest.mark.parametrize("seed", range(25))
def test_odd_traces_give_a_model_that_answers(seed):
    random = Random(seed)
    sensors = [
        lambda: None,
        lambda: 3,
        lambda: random.choice([None, 1e300, -1e300, 0.5]),
        lambda: random.gauss(0, 1),
        lambda: random.randint(0, 3),
        lambda: random.choice(["red", "green", None]),
        lambda: random.random() < 0.2,
    ]
    used = dict(enumerate(random.choices(sensors, k=random.randint(1, 5))))
    names, lag = "abcd"[: random.randint(1, 4)], random.randint(1, 3)

    def episode():
        steps = []
        for at in range(random.choice([1, 2, 40, 150])):
            past = str(steps[-lag].seen.percept["x0"])[:2] if at >= lag else ""
            name = (
                random.choice(names)
                if random.random() < 0.2
                else names[sum(past.encode()) % len(names)]
            )
            params = {"by": random.choice([1, at % 3, random.random()])} if seed % 2 else {}
            action = None if at and random.random() < 0.05 else Action(name, params)
            steps.append(Step(Situation({f"x{n}": sense() for n, sense in used.items()}), action))
        return Episode(steps)

    episodes = [episode() for _ in range(random.randint(1, 5))]
    model = brain.train(episodes)
    assert model.explain().lines
    for each in episodes:
        for step, memory in brain.replay(model, each):
            assert model.choose(memory, step.seen).action.name in names


def test_a_sample_keeps_whole_openings_from_several_episodes():
    dataset = Dataset.of(episodes_of(lambda percepts, _: "ab" * 250, count=20))
    ages = dataset.ages[openings(dataset.ages, dataset.lessons.codes, 2000)]
    assert 2000 <= len(ages) < 2500
    assert np.count_nonzero(ages == 0) >= 8
    assert all(age in (0, before + 1) for before, age in zip([-1, *ages], ages, strict=False))
