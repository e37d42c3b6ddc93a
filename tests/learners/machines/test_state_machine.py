import pytest

import brain
from brain import Action, Episode, Situation, Step

OPEN, NORTH, SOUTH = "01010101", "00010101", "01010001"
R1 = [(OPEN, "up"), (NORTH, "down"), (OPEN, "down"), (SOUTH, "up"), (OPEN, "up")]
R2 = [(OPEN, "down"), (SOUTH, "up"), (OPEN, "up"), (NORTH, "down"), (OPEN, "down")]


def seeing(bits):
    return Situation({"view": f"e{bits}"})


def machine(run, algorithm="compact"):
    episode = Episode([Step(seeing(bits), Action(name)) for bits, name in run])
    return brain.train([episode], "state-machine", {"algorithm": algorithm})


def play(model, percepts):
    with brain.LocalAgent(model).episode() as episode:
        return [episode.act(seeing(bits).percept).name for bits in percepts]


def arrows(model):
    (diagram,) = model.explain().diagrams
    return {(each.source[-1], each.label, each.target[-1]) for each in diagram.transitions}


@pytest.mark.parametrize("run", [R1, R2])
def test_algorithm_4_makes_the_chains_of_figures_2_5_and_2_7(run):
    chain = {(str(n), f"view=e{e}: {a}", str(n + 1)) for n, (e, a) in enumerate(run, 1)}
    assert arrows(machine(run, "simple")) == chain


@pytest.mark.parametrize(("run", "up", "down"), [(R1, "1", "2"), (R2, "2", "1")])
def test_algorithm_5_makes_figure_2_6_from_either_run(run, up, down):
    assert arrows(machine(run)) == {
        (up, f"view=e{OPEN}: up", up),
        (up, f"view=e{NORTH}: down", down),
        (down, f"view=e{OPEN}: down", down),
        (down, f"view=e{SOUTH}: up", up),
    }


@pytest.mark.parametrize("algorithm", ["simple", "compact"])
def test_both_machines_play_their_run_again(algorithm):
    assert play(machine(R1, algorithm), [bits for bits, _ in R1]) == [name for _, name in R1]


def test_the_compact_machine_plays_runs_that_it_never_saw():
    percepts = [OPEN, OPEN, NORTH, OPEN, OPEN, OPEN, SOUTH, OPEN]
    assert play(machine(R1), percepts) == ["up"] * 2 + ["down"] * 4 + ["up"] * 2


def test_in_place_of_catch_it_acts_and_goes_on_as_other_states_did():
    model = machine(R1, "simple")
    assert play(model, [NORTH, OPEN]) == ["down", "down"]
    assert "only other states met" in model.reason(model.begin(0), seeing(NORTH))
