import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader

import brain
from brain import Action, Dataset, Episode, Situation, Step
from brain.learners.probabilistic.em import Lessons


def toggle(seed, steps=1000):
    chance = random.Random(seed)
    return toggling([chance.gammavariate(2, 3) for _ in range(steps)])


def toggling(sonars):
    """Algorithm 1 of the thesis."""
    turns = itertools.cycle(["right", "left"])
    names = [
        "backward" if s < 1 else "reverse" if s < 2 else next(turns) if s < 3 else "forward"
        for s in sonars
    ]
    pairs = zip(sonars, names, strict=True)
    return Episode([Step(Situation({"sonar": sonar}), Action(name)) for sonar, name in pairs])


@pytest.fixture(scope="module")
def dbn():
    return brain.train([toggle(seed) for seed in range(3)], "dbn")


def f1_of_turns(model, episodes):
    result = brain.evaluate(episodes, model=model, baselines=False).results[0]
    return min(result.per_action[side].f1 for side in ("left", "right"))


def test_dbn_finds_the_toggle_and_draws_it(dbn):
    assert f1_of_turns(dbn, [toggle(9)]) > 0.99
    (diagram,) = dbn.explain().diagrams
    first, second = diagram.states
    arrows = {(each.source, each.target): each.label.split(",")[0] for each in diagram.transitions}
    assert arrows == {(first, second): "after right", (second, first): "after left"}


def test_dgbn_spends_its_states_on_the_toggle_and_not_on_the_approach_to_a_wall():
    def driving(seed):
        chance = random.Random(seed)
        walls = (range(chance.randint(3, 25), 1, -1) for _ in range(150))
        return toggling([abs(gap + chance.gauss(0, 1)) for wall in walls for gap in wall])

    model = brain.train(map(driving, range(3)), "dgbn")
    assert model.chain.states == 2
    assert f1_of_turns(model, [driving(9)]) >= 0.95


def test_dgbn_learns_the_toggle_of_the_thesis(data):
    codes = {"codes": "1:backward,2:forward,3:left,4:reverse,5:right"}
    *training, tested = brain.read(data / "obstacle/toggle-sonar", options=codes)
    assert f1_of_turns(brain.train(training, "dgbn"), [tested]) >= 0.95


def test_memory_follows_the_action_taken_and_not_the_one_chosen(dbn):
    near = Situation({"sonar": 2.5})
    memory = dbn.advance(dbn.begin(0), Situation({"sonar": 9}), Action("forward"))
    assert dbn.weigh(memory, near).action.name == "right"
    for taken, then in (("right", "left"), ("left", "right")):
        assert dbn.weigh(dbn.advance(memory, near, Action(taken)), near).action.name == then


def test_dbn_remembers_a_cue_that_changes_no_action_at_once():
    def episode(seed):
        chance, armed, steps = random.Random(seed), False, []
        for _ in range(400):
            cue, asked = chance.random() < 0.15, chance.random() < 0.3
            name = ("fire" if armed else "hold") if asked else "wait"
            armed = cue or (armed and not asked)
            steps.append(Step(Situation({"cue": cue, "asked": asked}), Action(name)))
        return Episode(steps)

    model = brain.train(map(episode, range(5)), "dbn")
    assert brain.evaluate([episode(9)], model=model, baselines=False).results[0].accuracy > 0.99


def test_a_reactive_expert_gets_no_hidden_state():
    steps = [
        Step(Situation({"x": x}), Action(x % 2)) for x in random.Random(0).choices(range(4), k=300)
    ]
    assert brain.train([Episode(steps)], "dbn").explain().lines[0] == "It needs no memory."


def test_one_step_of_the_dbn_agrees_with_pgmpy_on_its_bif_file(dbn):
    oracle = VariableElimination(BIFReader(string=dbn.to_bif()).get_model())
    evidence = {"previous_state": "state_1", "previous_action": "start", "percept": "sonar_2_to_3"}
    answer = oracle.query(["action"], evidence, show_progress=False)
    ours = dbn.weigh(dbn.begin(0), Situation({"sonar": 2.5})).probabilities
    assert ours == pytest.approx(
        dict(zip(answer.state_names["action"], answer.values, strict=True))
    )


STEP = st.tuples(st.integers(0, 2), st.integers(0, 2), st.booleans())


def lessons_of(runs):
    """Each run is (symbol, action, whether an expert took it) triples, after one sure lesson."""
    runs = [[(0, 0, True), *run] for run in runs]
    episodes = [
        Episode([Step(Situation({}), Action(a), "expert" if own else "model") for _, a, own in run])
        for run in runs
    ]
    return Lessons(Dataset.of(episodes), np.array([step[0] for run in runs for step in run]))


@given(
    st.lists(st.lists(STEP, max_size=40), min_size=1, max_size=3), st.integers(1, 5), st.booleans()
)
def test_the_likelihood_never_falls(runs, states, sticky):
    lessons = lessons_of(runs)
    attempt = lessons.iterate(lessons.start(states, np.random.default_rng(0), sticky=sticky), 30)
    assert np.diff(attempt.log_likelihoods).min() > -1e-7


@given(st.lists(STEP, max_size=5))
def test_a_round_of_em_equals_the_sum_over_every_hidden_path(run):
    lessons = lessons_of([run])
    attempt = lessons.start(2, np.random.default_rng(0), sticky=False)
    moves, acts = (
        each / each.sum(axis=-1, keepdims=True) for each in (attempt.moves, attempt.acts)
    )
    moved, acted, total = np.zeros_like(moves), np.zeros_like(acts), 0.0
    taught = lessons.actions >= 0
    for path in map(np.array, itertools.product(range(2), repeat=len(run) + 1)):
        walked = lessons.vias, np.array([0, *path[:-1]]), path
        shown = lessons.symbols[taught], path[taught], lessons.actions[taught]
        weight = moves[walked].prod() * acts[shown].prod()
        np.add.at(moved, walked, weight)
        np.add.at(acted, shown, weight)
        total += weight

    lessons.iterate(attempt, 1)
    assert attempt.log_likelihood == pytest.approx(np.log(total), abs=1e-9)
    assert attempt.moves == pytest.approx(moved / total)
    assert attempt.acts == pytest.approx(acted / total)
