import json
import re
import signal
import subprocess
import sys
import zlib
from contextlib import ExitStack, closing, contextmanager, suppress
from threading import Event

import pytest

import brain
from brain import LocalAgent
from brain.clients.rcss_bridge import network
from brain.clients.rcss_bridge.matches.rcssserver import free_ports
from brain.clients.rcss_bridge.proxy.relay import MOST_LINKS, Proxy
from tests.clients.rcss_bridge.helpers import JUNK, PATIENCE, Socket, body, meanwhile, see


@pytest.fixture
def sockets():
    with ExitStack() as held:
        yield lambda: held.enter_context(Socket())


@pytest.fixture
def door(sockets):
    """The server's port for init."""
    return sockets()


@contextmanager
def proxy_to(door, folder, team=None):
    stop = Event()
    with (
        brain.ListenedAgent(LocalAgent(by="expert"), brain.TraceWriter(folder)) as agent,
        closing(Proxy(("127.0.0.1", 0), door.address, agent, team)) as proxy,
        meanwhile(lambda: proxy.run(stop.is_set)),
    ):
        try:
            yield proxy.address
        finally:
            stop.set()


def join(sockets, entrance, door, team="Us", number=1):
    """A player's socket and the server's socket for it, each with the proxy as its peer."""
    player, line = sockets(), sockets()
    player.say(f"(init {team} (version 19))", to=entrance)
    assert door.hear() == f"(init {team} (version 19))"
    line.peer = door.peer
    through(line, player, f"(init l {number} play_on)")
    assert player.peer != entrance
    return player, line


def through(sender, receiver, *messages):
    datagrams = [m if isinstance(m, bytes) else f"{m}\0".encode() for m in messages]
    sender.say(*datagrams)
    assert [receiver.hear_bytes() for _ in datagrams] == datagrams


def play(player, line, time):
    through(line, player, body(time), see(time, time), "(think)")
    through(player, line, f"(dash {time})", "(turn 5)", "(done)")


def dashes(episode):
    return [(s.seen.percept["ball_distance"], s.action.params["power"]) for s in episode.steps]


def test_22_players_play_through_the_command_and_each_gets_an_episode(sockets, door, tmp_path):
    command = ["record", "soccer", "--listen=0", "--server", network.spelt(door.address), "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-mbrain", *command, "-o", tmp_path], **pipes) as proxy:
        try:
            entrance = network.address_of(re.search(r"on (\S+),", proxy.stderr.readline())[1])
            pairs = [join(sockets, entrance, door, t, n) for t in "AB" for n in range(1, 12)]
            for time in range(1, 6):
                for pair in pairs:
                    play(*pair, time)
        finally:
            proxy.send_signal(signal.SIGTERM)
        outcome = json.loads(proxy.communicate()[0])
    assert entrance[0] == "127.0.0.1"
    assert (outcome["steps"], outcome["left_out"]) == (110, 110)
    episodes = brain.read(tmp_path)
    assert len({(episode.meta["team"], episode.meta["number"]) for episode in episodes}) == 22
    assert all(dashes(episode) == [(n, n) for n in range(1, 6)] for episode in episodes)


def test_junk_is_passed_on_and_ends_nothing(sockets, door, tmp_path):
    with proxy_to(door, tmp_path) as entrance:
        player, line = join(sockets, entrance, door)
        for junk in JUNK:
            through(player, line, junk)
            through(line, player, junk)
        play(player, line, 7)
    assert dashes(*brain.read(tmp_path)) == [(7, 7)]


def test_many_strangers_neither_displace_a_player_nor_keep_one_out(sockets, door, tmp_path):
    with proxy_to(door, tmp_path) as entrance:
        first = join(sockets, entrance, door)
        for time in range(MOST_LINKS + 10):
            stranger = sockets()
            stranger.peer = entrance
            through(stranger, door, "(nonsense)")
            play(*first, time)
        play(*join(sockets, entrance, door, number=2), 1)
    assert sorted(len(episode.steps) for episode in brain.read(tmp_path)) == [1, MOST_LINKS + 10]


def test_only_the_named_team_is_recorded_even_if_it_compresses(sockets, door, tmp_path):
    with proxy_to(door, tmp_path, team="Us.2") as entrance:
        play(*join(sockets, entrance, door, team="Them"), 3)
        player, line = join(sockets, entrance, door, team="Us.2")
        through(line, player, *(zlib.compress(f"{m}\0".encode()) for m in (body(4), see(4, 4))))
        through(player, line, zlib.compress(b"(dash 4)\0"))
    assert dashes(*brain.read(tmp_path)) == [(4, 4)]


def test_the_server_learns_that_a_player_has_gone(sockets, door, tmp_path):
    """Or else a server in synch mode would wait for it in every cycle, and then give up."""
    with proxy_to(door, tmp_path) as entrance:
        player, line = join(sockets, entrance, door)
        play(player, line, 1)
        player.close()
        line.connect(line.peer)
        line.settimeout(0.01)
        with pytest.raises(ConnectionRefusedError):
            for _ in range(PATIENCE * 100):
                line.send(b"(think)\0")
                with suppress(TimeoutError):
                    line.recv(1)
    assert dashes(*brain.read(tmp_path)) == [(1, 1)]


def test_a_busy_port_and_a_loop_are_refused(sockets, door):
    with pytest.raises(brain.SettingError, match="cannot listen"):
        Proxy(sockets().address, door.address, LocalAgent(), None)
    with pytest.raises(brain.SettingError, match="the same port"):
        Proxy(door.address, door.address, LocalAgent(), None)


def test_a_coach_is_passed_on_to_its_own_port_and_is_not_recorded(sockets):
    def door_and_coaches_door():
        port, _, coach_port = free_ports(3)
        return ("127.0.0.1", port), ("127.0.0.1", coach_port)

    stop = Event()
    server, coaches = door_and_coaches_door()
    with Socket(coaches) as door, Socket(server):
        listen, entrance = door_and_coaches_door()
        with (
            closing(Proxy(listen, server, LocalAgent(), None)) as proxy,
            meanwhile(lambda: proxy.run(stop.is_set)),
        ):
            try:
                coach, line = join(sockets, entrance, door)
                through(coach, line, "(change_player_type 2 5)")
            finally:
                stop.set()
    assert proxy.tally.players == []
