"""The player, against a server whose every word the test chooses."""

from contextlib import contextmanager
from queue import Queue

import pytest

import brain
from brain import Action, LocalAgent, Profile, Reactive
from brain.clients.rcss_bridge import player
from brain.clients.rcss_bridge.client import SoccerClient
from brain.clients.rcss_bridge.experts import krislet
from brain.clients.rcss_bridge.network import ServerError
from tests.clients.rcss_bridge.helpers import JUNK, PATIENCE, Socket, body, meanwhile, see

TIME_OVER = "(hear 9 referee time_over)"


@pytest.fixture(autouse=True)
def patient_players(monkeypatch):
    monkeypatch.setattr(player, "SILENCE_SECONDS", PATIENCE)


def agent_of(rule=krislet, **meta):
    agent = LocalAgent(Reactive(rule))
    agent.profile = Profile(meta=meta)
    return agent


def play_at(door, agent, **options):
    options["server"] = "{}:{}".format(*door.address)
    return meanwhile(lambda: SoccerClient().play(agent, options, seed=0))


@contextmanager
def match(agent, welcome="(init l 1 play_on)", **options):
    """Gives the server's own socket for the player. Afterwards, that has the `outcome`."""
    with Socket() as door, Socket() as line, play_at(door, agent, **options) as outcome:
        line.init = door.hear()
        line.say(welcome, to=door.peer)
        line.opening = line.hear_until("(score)")
        yield line
        line.say(TIME_OVER)
        line.last_words = line.hear_until("(bye)")
    (line.outcome,) = outcome


def cycle(line, time, *more):
    """One cycle of synch mode, and the player's commands in it."""
    line.say(body(time), *more, "(think)")
    return line.hear_until("(done)")


def in_step(line):
    line.say("(server_param (synch_mode 1))")


def test_it_keeps_the_pace_and_answers_every_think():
    with match(agent_of()) as line:
        in_step(line)
        said = [cycle(line, time, see(time, time + 1)) for time in range(1, 6)]
    assert said == [["(dash 20)"], [], ["(dash 40)"], [], ["(dash 60)"]]
    assert (line.outcome["decisions"], line.outcome["late_cycles"]) == (3, 0)


@pytest.mark.parametrize(("waits", "second"), [(True, []), (False, ["(turn 7)"])])
def test_it_waits_to_see_its_last_action_if_its_expert_did(waits, second):
    with match(agent_of(cycles_between_decisions=1, waits_for_sight=waits)) as line:
        in_step(line)
        assert [cycle(line, 1, see(1, 5, 7)), cycle(line, 2)] == [["(turn 7)"], second]


def test_it_has_the_eyes_and_the_starting_place_of_its_expert():
    meta = {"version": 15, "view": "wide", "synch_see": True, "start_3": [-7.5, 2], "goalie": 1}
    with match(agent_of(**meta), "(init r 3 before_kick_off)") as line:
        pass
    assert line.init == "(init Brain (version 15) (goalie))"
    assert line.opening == ["(synch_see)", "(change_view wide)", "(move -7.5 2)"]
    assert line.outcome["side"] == "right"


def test_a_late_answer_is_never_sent_and_is_recorded_as_not_taken(tmp_path):
    asked, allowed = Queue(), Queue()

    def slow(percept):
        asked.put(None)
        allowed.get(timeout=PATIENCE)
        return krislet(percept)

    agent = brain.ListenedAgent(agent_of(slow), brain.TraceWriter(tmp_path))
    with agent, match(agent) as line:
        line.say(body(1), see(1, 5, 11))
        asked.get(timeout=PATIENCE)
        line.say(body(2), see(2, 5, 22))
        allowed.put(None)
        allowed.put(None)
        assert line.hear() == "(turn 22)"
    assert line.last_words == []
    assert line.outcome["late_cycles"] == 1
    (episode,) = brain.read(tmp_path)
    assert [step.action for step in episode.steps] == [None, Action("turn", {"moment": 22})]


def test_no_datagram_ends_it_and_a_stranger_is_not_heard():
    with match(agent_of(cycles_between_decisions=1)) as line, Socket() as stranger:
        in_step(line)
        for time, junk in enumerate(JUNK):
            cycle(line, time, junk)
        stranger.say(TIME_OVER, to=line.peer)
        assert cycle(line, 99, see(99, 3)) == ["(dash 30)"]


def test_a_stray_think_does_not_stop_play_in_real_time():
    with match(agent_of()) as line:
        cycle(line, 0)
        line.say(body(1), body(2), body(3), see(3, 4))
        assert line.hear() == "(dash 40)"


def test_a_move_that_the_server_would_ignore_is_not_sent():
    with match(agent_of(lambda _: ("move", {"x": -1, "y": 2}), cycles_between_decisions=1)) as line:
        in_step(line)
        assert cycle(line, 1, see(1, 3)) == []
        assert cycle(line, 2, "(hear 2 referee goal_l_1)", see(2, 3)) == ["(move -1 2)"]


@pytest.mark.parametrize(
    "params", [{"moment": "1)(bye"}, {"moment": "10"}, {"moment": True}, {"moment": 1, "neck": ""}]
)
def test_a_parameter_that_is_no_number_never_reaches_the_server(params):
    with Socket() as door, Socket() as line:
        with (
            pytest.raises(brain.SchemaError, match=r"^the '\w+' .* needs a number there\.$"),
            play_at(door, agent_of(lambda _: ("turn", params))),
        ):
            door.hear()
            line.say("(init l 1 play_on)", to=door.peer)
            line.hear_until("(score)")
            line.say(body(1), see(1, 3))
        assert line.hear_until("(bye)") == []


def test_a_late_joiner_asks_the_score():
    with match(agent_of()) as line:
        line.say("(score 500 2 3)", "(hear 600 referee goal_l_3)")
    assert (line.outcome["goals_for"], line.outcome["goals_against"]) == (3, 3)


def test_the_score_outlasts_a_red_card_for_the_first_player(caplog):
    with (
        Socket() as door,
        Socket() as first,
        Socket() as second,
        play_at(door, agent_of(), players=2) as outcome,
    ):
        joined = set()
        for number, line in enumerate((first, second), 1):
            while door.hear() and door.peer in joined:  # it may have knocked twice
                pass
            joined.add(door.peer)
            line.say(f"(init l {number} play_on)", to=door.peer)
            line.hear_until("(score)")
        first.say(body(1), "(hear 1 referee red_card_l_1)")
        first.hear_until("(bye)")
        second.say(body(9), "(hear 9 referee goal_l_2)", TIME_OVER)
    assert (outcome[0]["goals_for"], outcome[0]["cycles"]) == (2, 9)
    assert "silent" not in caplog.text


def test_a_tackle_has_a_power_in_an_old_version():
    with match(agent_of(lambda _: ("tackle", {"direction": -20}), version=9)) as line:
        in_step(line)
        assert cycle(line, 1, see(1, 1)) == ["(tackle 100)"]


@pytest.mark.parametrize(
    ("refusal", "way_out"),
    [
        ("no_more_team", "--team"),
        ("illegal_client_version", "version 9.*--protocol"),
        ("no_more_player_or_goalie_or_illegal_client_version", "version 9.*--protocol"),
    ],
)
def test_a_refusal_is_an_error_that_names_it(refusal, way_out):
    with (
        pytest.raises(ServerError, match=f"{refusal}.*{way_out}"),
        Socket() as door,
        play_at(door, agent_of()),
    ):
        door.hear()
        door.say(f"(error {refusal})")


def test_a_server_that_does_not_answer_is_an_error(monkeypatch):
    monkeypatch.setattr(player, "JOIN_SECONDS", 0.05)
    with (
        pytest.raises(ServerError, match="no soccer server answers"),
        Socket() as door,
        play_at(door, agent_of()) as outcome,
    ):
        pass
    assert len(outcome) == 1


def test_a_team_name_cannot_carry_a_command(cli):
    with Socket() as door:
        at = "{}:{}".format(*door.address)
        name = "A (version 9))(bye"
        done = cli("play", "soccer", "--expert=krislet", "--server", at, "--team", name, fails=True)
        door.say("(first)", to=door.address)
        assert door.hear() == "(first)"
    assert "cannot be a team's name" in done.stderr
