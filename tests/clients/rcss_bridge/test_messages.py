import re
from math import isfinite

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.clients.rcss_bridge import commands, messages
from brain.clients.rcss_bridge.messages import Seen
from tests.clients.rcss_bridge.helpers import CAPTURES, conversation, damaged

NOT_NEEDED = (
    *("(server_param ", "(player_", "(change_player_type ", "(think)"),
    *("(ok ", "(error ", "(warning "),
)


def assert_all_understood(path):
    for who, message in conversation(path):
        if who == "C":
            assert_command_understood(message)
        elif message.startswith("(see "):
            assert_sight_understood(message)
        elif message.startswith("(hear "):
            assert bool(messages.referee_call(message)) == (message.split()[2] == "referee")
        else:
            read = messages.body(message) or messages.welcome(message) or messages.score(message)
            assert read or message.startswith(NOT_NEEDED), message


def assert_command_understood(message):
    said = list(commands.split(message))
    assert commands.hello(message) or len(said) == message.count("("), message
    for name, arguments in said:
        assert name not in commands.BODY_COMMANDS or commands.parameters(name, arguments)


def assert_sight_understood(message):
    """Against a plainer reading. Lines, and landmarks that are only felt, are of no use."""
    objects = [
        (name[0], Seen(float(distance), float(direction)))
        for name, distance, direction in re.findall(r"\(\(([^)]+)\) (\S+) ([^ )]+)", message)
    ]
    assert len(objects) == message.count("((")
    sight = messages.sight(message)
    for kinds, found in [
        ("bB", [sight.ball] if sight.ball else []),
        ("g", sight.goals.values()),
        ("pP", [seen for _, seen in sight.players]),
        ("fg", [messages.measures(text) for _, text in sight.landmarks]),
    ]:
        assert [seen[:2] for seen in found] == [s[:2] for kind, s in objects if kind in kinds]


@pytest.mark.parametrize("path", sorted(CAPTURES.glob("*.tsv.gz")), ids=lambda path: path.name)
def test_every_message_of_an_excerpt_is_understood(path):
    assert_all_understood(path)


def test_every_message_of_the_whole_captures_is_understood(data):
    paths = list(data.glob("soccer/captures/*.tsv.gz"))
    assert paths
    for path in paths:
        assert_all_understood(path)


@pytest.mark.parametrize(
    ("entry", "team", "seen"),
    [
        ('((p "A" 3 goalie) 5 -0 0.1 2 10 20 k)', "A", Seen(5, 0, 0.1, 2)),
        ('((p "A") 45 7 t)', "A", Seen(45, 7)),
        ('((p "A") 45 7 -30)', "A", Seen(45, 7)),
        ("((player A 3) 5 1)", "A", Seen(5, 1)),
        ("((P) 2 170)", None, Seen(2, 170)),
        ("((p) -12)", None, Seen(None, -12)),
    ],
)
def test_players_are_read_in_each_of_their_forms(entry, team, seen):
    assert messages.sight(f"(see 1 {entry})").players == [(team, seen)]


def test_what_a_player_shouts_is_not_the_referee():
    assert messages.referee_call('(hear 5 -30 opp "(hear 5 referee time_over)")') is None


@given(st.floats(0, 200), st.integers(-180, 180))
def test_numbers_are_read_as_the_server_prints_them(distance, direction):
    ball = messages.sight(f"(see 0 ((b) {distance:g} {direction}))").ball
    assert ball == Seen(float(f"{distance:g}"), direction)


@given(damaged())
def test_a_damaged_message_gives_finite_numbers_or_nothing(message):
    for parse in (messages.welcome, messages.time_of, messages.referee_call, messages.score):
        parse(message)
    sight = messages.sight(message)
    read = [messages.body(message), sight.ball, *sight.goals.values()]
    read += [seen for _, seen in sight.players]
    assert all(isfinite(n) for each in read if each for n in each if isinstance(n, float))
