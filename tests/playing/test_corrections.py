import pytest

import brain
from brain import Action, LocalAgent, Reactive
from brain.clients.obstacle.client import ObstacleClient
from brain.clients.vacuum.client import VacuumClient

MAZE = ObstacleClient()
SHORT = {"episodes": 2, "steps": 300, "size": 20}


def always_right(percept):
    sonar = percept["sonar"]
    return ["backward", "reverse", "right", "forward"][min(3, int(sonar))]


def recorded(folder, agent):
    with brain.ListenedAgent(agent, brain.TraceWriter(folder)) as recording:
        MAZE.play(recording, SHORT, seed=3)
    return brain.read(folder)


def test_the_experts_memory_follows_what_the_clone_did(tmp_path):
    clone = LocalAgent(Reactive(always_right))
    with brain.ListenedAgent(clone, brain.TraceWriter(tmp_path)) as recording:
        MAZE.play(brain.CorrectedAgent(recording, brain.open_expert(MAZE, "toggle")), SHORT, seed=0)
    for episode in brain.read(tmp_path):
        advice = [step.lesson.name for step in episode.steps if step.action.name == "right"]
        assert len(advice) > 3
        assert advice == ["right"] + ["left"] * (len(advice) - 1)
        assert {step.by for step in episode.steps} == {"model"}


def test_the_first_divergence_is_where_two_separate_runs_first_differ(tmp_path):
    clone, expert = LocalAgent(Reactive(always_right)), brain.open_expert(MAZE, "toggle")
    clones, experts = recorded(tmp_path / "clone", clone), recorded(tmp_path / "expert", expert)
    expected = [
        [a.action == b.action for a, b in zip(mine.steps, theirs.steps, strict=True)].index(False)
        for mine, theirs in zip(clones, experts, strict=True)
    ]

    outcome = brain.compare(MAZE, clone, expert, SHORT, seed=3)

    comparison = outcome.pop("comparison")
    assert [each["step"] for each in comparison["divergences"]] == expected
    assert comparison["identical"] == 0
    assert 0.5 < comparison["agreement"] < 1
    assert outcome == MAZE.play(clone, SHORT, seed=3)
    assert comparison["expert"] == MAZE.play(expert, SHORT, seed=3)


def test_an_expert_that_draws_lots_is_identical_to_itself():
    vacuum = VacuumClient()
    twins = [brain.open_expert(vacuum, "straight-line") for _ in range(2)]
    comparison = brain.compare(vacuum, *twins, {"episodes": 3, "steps": 50})["comparison"]
    assert (comparison["identical"], comparison["agreement"]) == (3, 1)


def test_a_comparison_leaves_no_labels_in_a_recording(tmp_path):
    clone = LocalAgent(Reactive(always_right))
    with brain.ListenedAgent(clone, brain.TraceWriter(tmp_path)) as recording:
        brain.compare(MAZE, recording, brain.open_expert(MAZE, "toggle"), SHORT)
    lessons = [step.lesson for episode in brain.read(tmp_path) for step in episode.steps]
    assert lessons == [None] * 600


def test_each_round_adds_labels_from_new_worlds(tmp_path):
    expert = brain.open_expert(MAZE, "toggle")
    rounds = list(
        brain.correct(MAZE, expert, tmp_path, rounds=2, options=SHORT, learner="majority")
    )
    assert [done.labels for done in rounds] == [600, 1200, 1800]
    assert rounds[0].corrected == 0
    assert rounds[1].corrected > 300  # it drives into a wall, and stays there
    assert len({episode.meta["seed"] for episode in brain.read(tmp_path)}) == 6
    assert rounds[-1].model.origin.meta["client"] == "obstacle"


@pytest.mark.parametrize(
    ("other", "differs"),
    [
        (Action("turn", {"by": 1.0005}), False),
        (Action("turn", {"by": 1.002}), True),
        (Action("turn"), True),
        (Action("dash", {"by": 1}), True),
        (None, True),
    ],
)
def test_actions_differ_in_name_or_by_more_than_a_thousandth(other, differs):
    assert Action("turn", {"by": 1}).matches(other) != differs
