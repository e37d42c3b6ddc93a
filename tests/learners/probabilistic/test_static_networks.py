import itertools
import random

import numpy as np
import pandas as pd
import pytest
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork
from pgmpy.readwrite import BIFReader
from sklearn.naive_bayes import GaussianNB

import brain
from brain import Action, Episode, Situation, Step

EXACT = {"smoothing": 0}


def train(learner, names, rows, settings=None):
    steps = [Step(Situation(dict(zip(names, row, strict=False))), Action(row[-1])) for row in rows]
    return brain.train([Episode(steps)], learner, settings)


def posterior(model, **percept):
    return model.weigh(None, Situation(percept)).probabilities


TABLE_5_1 = [
    (True, False, "turn"),
    (True, True, "dash"),
    (False, True, "turn"),
    (True, False, "dash"),
]
TABLE_6_9 = [(2.4, "turn"), (0, "dash"), (None, "turn"), (0, "dash")]


def test_thesis_5_1_4_the_table_is_even_on_an_unseen_row():
    model = train("bn", ["ball", "goal"], TABLE_5_1)
    assert posterior(model, ball=False, goal=False) == {"dash": 0.5, "turn": 0.5}
    assert posterior(model, ball=True, goal=True) == {"dash": 1, "turn": 0}


def test_thesis_5_1_4_naive_bayes_makes_the_leap():
    model = train("naive-bayes", ["ball", "goal"], TABLE_5_1, EXACT)
    row = model.schema.encode({"ball": False, "goal": False})
    assert np.exp(model.scores(None, row)) == pytest.approx([0, 0.125], abs=1e-15)
    assert posterior(model, ball=False, goal=False) == {"dash": 0, "turn": 1}


def test_thesis_6_3_2_an_unobserved_feature_is_integrated_out():
    model = train("naive-bayes", ["direction"], TABLE_6_9)
    assert posterior(model, direction=None) == {"dash": 0.5, "turn": 0.5}


def test_thesis_6_3_3_the_indicator_turns_when_the_ball_is_unseen():
    model = train("indicator", ["direction"], TABLE_6_9, EXACT)
    assert posterior(model, direction=None) == {"dash": 0, "turn": 1}
    assert posterior(model, direction=0)["dash"] > 0.9
    assert posterior(model, direction=2.4)["turn"] > 0.9


VALUES = {"a": ["red", "green", "blue"], "b": [1, 2], "c": [3, 4, 5]}


def noisy_rows(seed, count=60):
    chance = random.Random(seed)
    for _ in range(count):
        a, b, c = (chance.choice(values) for values in VALUES.values())
        yield a, b, c, chance.choice(["x", "y", "z" if a == "red" else "x", "xy"[b - 1]])


@pytest.mark.parametrize("learner", ["bn", "naive-bayes"])
def test_posteriors_agree_with_pgmpy_and_so_does_the_bif_file(learner):
    rows = list(noisy_rows(seed=1))
    model = train(learner, VALUES, rows, EXACT)
    edges = [(name, "action") if learner == "bn" else ("action", name) for name in VALUES]
    network = DiscreteBayesianNetwork(edges)
    network.fit(pd.DataFrame(rows, columns=[*VALUES, "action"]).astype(str))
    oracles = map(VariableElimination, [network, BIFReader(string=model.to_bif()).get_model()])

    for oracle in oracles:
        for values in itertools.product(*([None, *each] for each in VALUES.values())):
            percept = dict(zip(VALUES, values, strict=True))
            evidence = {name: str(value) for name, value in percept.items() if value is not None}
            answer = oracle.query(["action"], evidence, show_progress=False)
            expected = dict(zip(answer.state_names["action"], answer.values, strict=True))
            assert posterior(model, **percept) == pytest.approx(expected, abs=1e-9)


def test_gaussian_posteriors_agree_with_scikit_learn():
    generator = np.random.default_rng(0)
    actions = generator.integers(3, size=3000)
    values = generator.normal(actions[:, None] * [1, -200], (1 + actions[:, None]) * [1, 300])
    model = train("naive-bayes", "pq", [(*row, a) for row, a in zip(values, actions, strict=True)])
    ours = [list(posterior(model, p=p, q=q).values()) for p, q in values[:50]]
    theirs = GaussianNB(var_smoothing=0).fit(values, actions).predict_proba(values[:50])
    assert np.array(ours) == pytest.approx(theirs, abs=1e-3)


def test_bif_takes_any_names_and_says_what_it_leaves_out(caplog):
    names = ["action", "a b", "a,b", "speed"]
    rows = [("{x}", True, "p;q", 0.5, "go left"), ("(y)", False, "p q", 1.5, "go_left")]
    network = BIFReader(string=train("naive-bayes", names, rows).to_bif()).get_model()
    assert network.check_model()
    assert set(network.get_children("action")) == {"action_", "a_b", "a_b_"}
    assert "it lacks speed" in caplog.text


def chaser_rows(seed, count):
    """Krislet's rule, among forty useless features that come and go."""
    chance = random.Random(seed)
    for _ in range(count):
        ball = chance.choice([None, chance.uniform(0, 3), chance.uniform(0, 30)])
        goal = chance.choice([None, chance.uniform(-45, 45)])
        noise = [chance.choice([None, chance.random()]) for _ in range(40)]
        close = "turn" if goal is None else "kick"
        yield ball, goal, *noise, "turn" if ball is None else "dash" if ball > 1.5 else close


@pytest.mark.parametrize("learner", ["bn", "indicator"])
def test_it_finds_the_threshold_among_many_features(learner):
    model = train(learner, ["ball", "goal", *map(str, range(40))], chaser_rows(0, 1500))
    assert model.features == ("ball", "goal")
    assert "ball below 1.5, goal observed: kick 100%" in str(model.explain())
    seen = Situation({"ball": 1.49, "goal": None})
    assert model.reason(None, seen).startswith("turn 100%: ball below 1.5, goal not observed")


def test_a_legal_action_keeps_its_rank_however_unlikely():
    rows = [
        (centre + n / 100, name)
        for centre, name in ((0, "a"), (50, "b"), (99, "c"))
        for n in range(40)
    ]
    model = train("naive-bayes", ["x"], rows)
    assert model.weigh(None, Situation({"x": 0.2}, legal=("c", "b"))).action.name == "b"


def test_units_do_not_matter():
    rows = [(n % 7 / 3 + (n % 2), n % 2) for n in range(50)]
    small = train("naive-bayes", "x", [(x * 1e-9, action) for x, action in rows])
    assert posterior(small, x=1.4e-9) == pytest.approx(
        posterior(train("naive-bayes", "x", rows), x=1.4)
    )
