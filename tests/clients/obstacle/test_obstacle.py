from collections import Counter
from statistics import fmean, stdev

import pytest

import brain
from brain import Action
from brain.clients.obstacle.client import ObstacleClient
from brain.clients.obstacle.world import ObstacleWorld

MAZE = ObstacleClient()
CODES = "1:backward,2:forward,3:left,4:reverse,5:right"


@pytest.fixture
def originals(data):
    options = {"columns": "sonar,action", "codes": CODES}
    return brain.read(data / "obstacle/toggle-sonar", options=options)


def shares(episodes):
    counts = Counter(step.action.name for episode in episodes for step in episode.steps)
    return {name: count / counts.total() for name, count in counts.items()}


def test_the_world_keeps_its_promises():
    brain.check_world(MAZE, "toggle")


def test_against_a_wall_it_stays_put_and_the_sonar_reads_one_with_noise():
    world, percepts = ObstacleWorld(0), []
    for _ in range(2050):
        world.step(Action("forward"))
        percepts.append(world.sense().percept)
    sonar = [percept["sonar"] for percept in percepts[50:]]
    assert {percept["touch"] for percept in percepts[50:]} == {1}
    # The mean and the deviation of max(0, 1 + a unit Gaussian).
    assert (fmean(sonar), stdev(sonar)) == pytest.approx((1.083, 0.867), abs=0.05)
    assert sum(percept["sound"] == 2 for percept in percepts) == pytest.approx(205, abs=40)


def test_turns_are_on_the_spot_and_backward_undoes_forward():
    world = ObstacleWorld(0)
    start = world.scene()
    for name, quarters in [("right", 1), ("reverse", 3), ("left", 2), ("reverse", 0)]:
        world.step(Action(name))
        assert world.scene() == {"at": start["at"], "heading": (start["heading"] + quarters) % 4}
    while world.sense().percept["touch"]:
        world.step(Action("right"))
    world.step(Action("forward"))
    world.step(Action("backward"))
    assert (world.scene()["at"], world.score) == (start["at"], 2)
    middle_row = MAZE.picture(world.scene(), world.meta).splitlines()[7]
    assert middle_row.split()[7] == ">v<^"[world.scene()["heading"]]


def test_toggle_takes_every_action_of_the_original_traces(originals):
    toggle = MAZE.experts["toggle"]
    for episode in originals:
        for step, memory in brain.replay(toggle, episode):
            assert toggle.choose(memory, step.seen).action == step.action


def test_our_mazes_call_for_each_action_about_as_often_as_the_original(originals, tmp_path):
    expert = brain.open_expert(MAZE, "toggle")
    with brain.ListenedAgent(expert, brain.TraceWriter(tmp_path)) as agent:
        MAZE.play(agent, {"steps": 500}, seed=0)
    assert shares(brain.read(tmp_path)) == pytest.approx(shares(originals), abs=0.03)
