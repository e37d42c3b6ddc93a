"""Both ends over TCP: against each other, and each against a script of the other."""

import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import brain
from brain import SettingError
from brain.clients.bridge_cards.protocol.line import ProtocolError
from tests.clients.bridge_cards.helpers import match

PATIENCE = 60

PASSED_OUT = """\
> Connecting "Us" as North using protocol version 18
< North ("Us") seated
> North ready for teams
< Teams : N/S : "Us" E/W : "brain"
> North ready to start
< Start of board
> North ready for deal
< Board number 1. Dealer North. Neither vulnerable.
> North ready for cards
< North's cards : S A K 3 2. H Q 3 2. D 4 3 2. C J 3 2.
> North passes
> North ready for East's bid
< East passes
> North ready for South's bid
< South passes
> North ready for West's bid
< West passes
< Timing - N/S : this board 00:00, total 0:00:00. E/W : this board 00:00, total 0:00:00.
< End of session"""
FLAT_DEAL = "N:AK32.Q32.432.J32 Q54.AK54.J65.765 J76.T76.AKQ7.T98 T98.J98.T98.AKQ4"


def converse(connection, script, says):
    """Send the lines marked `says`, and expect the others to the letter."""
    connection.settimeout(PATIENCE)
    with connection, connection.makefile("rb") as incoming:
        for line in script.splitlines():
            if line[0] == says:
                connection.sendall(f"{line[2:]}\r\n".encode())
            else:
                heard = re.sub(
                    r"(?<=0:)\d\d(?=[,.])", "00", incoming.readline().decode()
                )  # any time
                assert heard == f"{line[2:]}\r\n"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def soon(connect):
    """As soon as the table listens."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return connect()
        except (ConnectionRefusedError, ProtocolError) as error:
            if "refused" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


@contextmanager
def table(tmp_path, **more):
    """Our table, with North free and a deal that the bots pass out. Gives a way in."""
    port, deals = free_port(), tmp_path / "flat.pbn"
    deals.write_text(f'[Board "1"]\n[Deal "{FLAT_DEAL}"]\n')
    with ThreadPoolExecutor() as pool:
        options = {"north": "robot", "listen": str(port), "deals": deals, "timeout": PATIENCE}
        hosting = pool.submit(match, **options, **more)
        yield hosting, lambda: soon(lambda: socket.create_connection(("127.0.0.1", port)))


def visit(script, **options):
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(PATIENCE)
        managing = pool.submit(lambda: converse(listener.accept()[0], script, "<"))
        server = f"127.0.0.1:{listener.getsockname()[1]}"
        outcome = match(server=server, seat="north", team="Us", **options)
        managing.result()
    return outcome


def test_a_match_over_tcp_is_the_match_played_locally_and_is_recorded(cli, tmp_path):
    address = f"127.0.0.1:{free_port()}"
    seats = [word for seat in ("north", "east", "south", "west") for word in (f"--{seat}", "robot")]
    with ThreadPoolExecutor() as pool:
        hosting = pool.submit(
            cli,
            *("record", "bridge", *seats, "--listen", address, "--timeout", PATIENCE),
            *("--boards", 3, "--seed", 1, "-o", "traces", "--pbn", "hosted.pbn"),
        )
        soon(lambda: socket.create_connection(("127.0.0.1", int(address[10:])))).close()
        away = match(server=address, seat="north,east,south,west", pbn=tmp_path / "away.pbn")
        hosting.result()
    assert away == match(boards=3)
    assert away["passed_out"] < 3

    def lessons(name):
        return sorted(list(episode.lessons()) for episode in brain.read(tmp_path / name))

    assert lessons("traces") == lessons("hosted.pbn") == lessons("away.pbn")


def test_our_table_speaks_the_protocol_to_the_letter(tmp_path):
    with table(tmp_path) as (hosting, connect):
        converse(connect(), PASSED_OUT, ">")
        assert hosting.result()["passed_out"] == 1


def test_the_timing_line_can_be_left_out(tmp_path):
    with table(tmp_path, timing=False) as (hosting, connect):
        converse(connect(), re.sub("< Timing.*\n", "", PASSED_OUT), ">")
        assert hosting.result()["passed_out"] == 1


def test_our_table_outlasts_a_wrong_caller_and_an_illegal_call(tmp_path):
    script = PASSED_OUT.replace("> North passes", "> North doubles\n< Illegal bid\n> NORTH PASSES")
    with table(tmp_path) as (hosting, connect):
        with connect() as stranger:
            stranger.sendall(b'Connecting "Us" as East using protocol version 18\r\n')
            assert b"the free seats are North" in stranger.recv(1000)
        converse(connect(), script.replace("as North", "as ANYPL"), ">")
        assert hosting.result()["passed_out"] == 1


def test_our_table_names_a_robot_that_leaves(tmp_path):
    with table(tmp_path) as (hosting, connect):
        converse(connect(), PASSED_OUT.partition("> North passes")[0], ">")
        with pytest.raises(ProtocolError, match="the robot in North closed the connection"):
            hosting.result()


def test_our_guest_speaks_the_protocol_to_the_letter():
    assert visit(PASSED_OUT)["passed_out"] == 1


def test_our_guest_follows_a_manager_that_restarts_a_board_and_words_things_otherwise():
    board = PASSED_OUT[PASSED_OUT.index("< Start") : PASSED_OUT.index("< South passes")]
    script = PASSED_OUT.replace(board, board * 2).replace('("Us")', "Us")
    script = script.replace("West passes", "WEST  PASSES.").replace("End of session", "NS: 0")
    assert visit(script)["boards"] == 1


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ('North ("Us") seated', "Seat taken", "said 'Seat taken', but did not seat us"),
        ("East passes", "East redoubles", "XX is not legal now"),
        ("East passes", "West passes", "it is East's turn"),
        ("S A K 3 2.", "S A K 3.", "the deal is impossible"),
    ],
)
def test_our_guest_says_what_the_manager_got_wrong(right, wrong, words):
    with pytest.raises(ProtocolError, match=words):
        visit(PASSED_OUT.replace(right, wrong))


def test_a_silent_or_absent_manager_is_named():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        server = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ProtocolError, match=r"said nothing for 0\.05 s"):
            match(server=server, seat="north", timeout=0.05)
    with pytest.raises(ProtocolError, match=f"cannot reach the table manager at {server}"):
        match(server=server, seat="north")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "go together"),
        ({"seat": "middle"}, "a seat is unreadable"),
        ({"seat": "north", "boards": 2}, "--boards is for the table manager"),
        ({"seat": "north", "team": 'a"b'}, "without quotes"),
    ],
)
def test_options_that_do_not_fit_are_refused_before_connecting(options, words):
    with pytest.raises(SettingError, match=words):
        match(server="127.0.0.1:port", **options)
