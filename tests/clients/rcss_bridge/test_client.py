"""Record, train and play on the built-in pitch."""

import json

import pytest

import brain
from brain import Action, LocalAgent, Profile, Situation
from brain.clients.rcss_bridge.client import SoccerClient
from brain.clients.rcss_bridge.experts import EXPERTS
from brain.clients.rcss_bridge.senses import FEATURES


def recorded(folder, expert, seed=0, **options):
    client = SoccerClient()
    with brain.ListenedAgent(brain.open_expert(client, expert), brain.TraceWriter(folder)) as agent:
        outcome = client.play(agent, options, seed=seed)
    return outcome, brain.read(folder)


def test_a_clone_trained_on_the_left_scores_on_the_right(cli):
    how = "--cycles", 3000, "--json"
    expert = json.loads(
        cli("record", "soccer", "--expert=krislet", "-otraces", "--matches=1", *how).stdout
    )
    cli("train", "traces", "-o", "clone", "--learner", "tree")
    clone = json.loads(cli("play", "soccer", "--model=clone", "--side=right", *how).stdout)
    assert (expert["side"], clone["side"]) == ("left", "right")
    assert expert["goals_for"] >= 8
    assert clone["goals_for"] >= 0.8 * expert["goals_for"]


def test_a_seed_gives_one_match(tmp_path):
    def steps(name, seed):
        _, episodes = recorded(tmp_path / name, "krislet", seed, opponent="krislet", cycles=100)
        return list(episodes[0].steps)

    assert steps("first", 1) == steps("again", 1) != steps("other", 2)


def test_a_trace_remembers_the_eyes_and_the_pace(tmp_path):
    _, (episode,) = recorded(tmp_path, "krislet", protocol=19, view="wide", pace=4, cycles=60)
    meta = brain.train([episode], "majority").origin.meta
    assert (meta["version"], meta["view"], meta["cycles_between_decisions"]) == (19, "wide", 4)
    assert [step.scene["time"] for step in episode.steps[4:7]] == [7, 11, 15]


def test_passers_hold_their_places_and_pass(tmp_path):
    _, episodes = recorded(tmp_path, "passer", players=5, cycles=500, opponent="passer")
    steps = [step for episode in episodes for step in episode.steps]
    kicks = [step for step in steps if step.action.name == "kick"]
    assert {step.action.name for step in steps} == {"move", "turn", "dash", "kick"}
    assert any(k.action.params["direction"] == k.seen.percept["teammate_direction"] for k in kicks)
    at_home = [step for step in steps if (step.seen.percept["home_distance"] or 0) <= 11]
    assert len(at_home) > len(steps) / 2


def test_the_expert_with_memory_does_not_kick_straight_after_a_dash():
    expert = EXPERTS["krislet-if-last-dashed"]
    at_ball = {"ball_distance": 0.5, "ball_direction": 0, "opponent_goal_direction": 3}
    seen = Situation(dict.fromkeys(FEATURES) | at_ball)
    for last, now in [("dash", "turn"), ("turn", "kick")]:
        memory = expert.advance(expert.begin(0), seen, Action(last))
        assert expert.choose(memory, seen).action.name == now


def test_a_person_at_the_keyboard_sees_the_pitch():
    scene = {"time": 7, "score": [1, 0], "ball": [0, 0], "players": [[-99, 0, 90, 1, 2]]}
    lines = SoccerClient().picture(scene, {"number": 2}).splitlines()
    assert lines[0].startswith("cycle 7   1 : 0")
    assert ":↓" + " " * 34 + "o" + " " * 35 + ":" in lines


@pytest.mark.parametrize(
    ("profile", "options", "complaint"),
    [
        (Profile(features=("sonar",)), {}, "does not fit soccer"),
        (Profile(meta={"view": "wide)(bye"}), {}, "no soccer player can have"),
        (Profile(), {"server": "127.0.0.1:99999"}, "not an address"),
        (Profile(), {"server": "127.0.0.1:0", "matches": 2}, "for the built-in pitch"),
    ],
)
def test_mistakes_are_named_before_play(profile, options, complaint):
    agent = LocalAgent(EXPERTS["krislet"])
    agent.profile = profile
    with pytest.raises(brain.BrainError, match=complaint):
        SoccerClient().play(agent, options, seed=0)
