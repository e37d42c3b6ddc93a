from contextlib import closing
from select import select

import pytest

from brain.clients.rcss_bridge.pitch.server import Pitch
from tests.clients.rcss_bridge.helpers import JUNK, PATIENCE, Socket


@pytest.fixture
def pitch():
    with closing(Pitch(100, seed=0)) as pitch:
        yield pitch


def tell(pitch, player, message, to=None):
    player.say(message, to=to)
    select(pitch.sockets, [], [], PATIENCE)
    pitch.attend()


def answer_to(pitch, init):
    with Socket() as player:
        tell(pitch, player, init, to=pitch.address)
        return player.hear()


def test_players_are_admitted_and_refused_as_by_rcssserver(pitch):
    inits = ["A (version 9)", "B (version 19)", "A (version 7)", "C (version 9)", "A (version 20)"]
    assert [answer_to(pitch, f"(init {init})") for init in inits] == [
        "(init l 1 before_kick_off)",
        "(init r 1 before_kick_off)",
        "(init l 2 before_kick_off)",
        "(error no_more_team)",
        "(error no_more_player_or_goalie_or_illegal_client_version)",
    ]


def test_only_the_first_body_command_of_a_cycle_runs_whatever_else_is_sent(pitch):
    with Socket() as player:
        tell(pitch, player, "(init A (version 9))", to=pitch.address)
        player.hear()
        assert player.peer != pitch.address
        for junk in JUNK:
            tell(pitch, player, junk)
            tell(pitch, player, junk, to=pitch.address)
        tell(pitch, player, "(move -5 6)(move -7 8)")
    assert pitch.truth("l")["players"] == [[-5, 6, 0, 1, 1]]
