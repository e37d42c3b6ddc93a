"""Passing datagrams on at once and unchanged, and recording them when there is time."""

import logging
import selectors
import signal
import socket
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from time import monotonic

from brain import Agent, Outcome, SettingError

from .. import network
from ..logs.lessons import report
from ..network import Address
from ..player import SILENCE_SECONDS
from .recording import Recording, Tally

MOST_LINKS = 100

_COACH_OFFSET = 2
"""From the players' port to the coaches', on a server as teams' start scripts expect it."""
_FORGET_SECONDS = 600.0
_LONGEST_BACKLOG = 10_000

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Link:
    """The server answers each player from a port of its own, and so does the proxy."""

    player: Address
    door: socket.socket
    """Where it first called."""
    near: socket.socket
    """What the player takes for that port."""
    far: socket.socket
    """What the server takes for the player."""
    recording: Recording
    own_port: Address | None = None
    heard_at: float = field(default_factory=monotonic)
    player_gone: bool = False


class Proxy:
    def __init__(self, listen: Address, server: Address, agent: Agent, team: str | None) -> None:
        if (
            listen[1] == server[1]
            and listen[0] in (server[0], "0.0.0.0")
            and network.is_loopback(server)
        ):
            raise SettingError("--listen and --server are the same port. Listen on another.")
        self.tally = Tally()
        self.matches_heard = 0
        self._server, self._agent, self._team = server, agent, team
        self._door = network.bound(listen)
        self.address: Address = self._door.getsockname()
        self._doors = {self._door: server}
        """Each with the server's port that it leads to."""
        self._open_coaches_door()
        self._links: dict[Address, _Link] = {}
        self._backlog: deque[Callable[[], None]] = deque()
        self._selector = selectors.DefaultSelector()
        for door in self._doors:
            self._selector.register(door, selectors.EVENT_READ)

    def _open_coaches_door(self) -> None:
        (host, port), (server_host, server_port) = self.address, self._server
        if port + _COACH_OFFSET in range(server_port, server_port + _COACH_OFFSET + 1):
            return  # the server may need that port itself
        try:
            door = network.bound((host, port + _COACH_OFFSET))
        except SettingError, OverflowError:
            log.debug("The coaches' port is taken, so they must connect straight to the server.")
        else:
            self._doors[door] = server_host, server_port + _COACH_OFFSET

    def run(self, until: Callable[[], bool]) -> None:
        tidy_at = 0.0
        while not until():
            ready = [key for key, _ in self._selector.select(0 if self._backlog else 0.1)]
            # Commands first: one that is already here did not answer a see not yet passed on.
            for key in ready:
                if key.data is not None and key.fileobj is key.data.near:
                    self._from_player(key.data)
            for key in ready:
                if key.data is not None and key.fileobj is key.data.far:
                    self._from_server(key.data)
            # Closing its sockets tells the server what the player's own closed socket would.
            for link in {key.data for key in ready if key.data and key.data.player_gone}:
                self._drop(link)
            if any(key.data is None for key in ready):
                for door in self._doors:
                    self._from_door(door)
            if self._backlog and not ready:
                self._backlog.popleft()()
            while len(self._backlog) > _LONGEST_BACKLOG:
                self._backlog.popleft()()
            if not self._backlog and monotonic() > tidy_at:
                self._tidy()
                tidy_at = monotonic() + 0.5

    def close(self) -> None:
        for link in list(self._links.values()):
            self._drop(link)
        for door in self._doors:
            door.close()
        self._selector.close()
        while self._backlog:
            self._backlog.popleft()()

    def _from_door(self, door: socket.socket) -> None:
        for datagram, source in network.arrivals(door):
            if link := self._links.get(source) or self._link(source, door):
                network.send(link.far, datagram, self._doors[door])
                self._backlog.append(partial(link.recording.from_player, datagram))

    def _from_player(self, link: _Link) -> None:
        try:
            for datagram, _ in network.arrivals(link.near):
                network.send(link.far, datagram, link.own_port or self._doors[link.door])
                self._backlog.append(partial(link.recording.from_player, datagram))
        except OSError as error:
            link.player_gone |= isinstance(error, ConnectionRefusedError)

    def _from_server(self, link: _Link) -> None:
        for datagram, source in network.arrivals(link.far):
            if not network.same_host(source, self._server):
                continue
            if source[1] == self._doors[link.door][1]:
                network.send(link.door, datagram, link.player)
            else:
                link.own_port = source
                try:
                    link.near.send(datagram)
                except OSError as error:
                    link.player_gone |= isinstance(error, ConnectionRefusedError)
            link.heard_at = monotonic()
            self._backlog.append(partial(link.recording.from_server, datagram))

    def _link(self, player: Address, door: socket.socket) -> _Link | None:
        """Where there are too many, a link that the server never took up, or has left, goes."""
        if len(self._links) >= MOST_LINKS:
            idle = min(self._links.values(), key=lambda link: (_is_live(link), link.heard_at))
            if _is_live(idle):
                return None
            self._drop(idle)
        team = self._team if door is self._door else ""  # a coach is in no team that we record
        recording = Recording(self._agent, team, self.tally)
        near, far = network.bound((self.address[0], 0)), network.facing(self._server)
        near.connect(player)  # so that the system says when the player has gone
        link = self._links[player] = _Link(player, door, near, far, recording)
        for each in (near, far):
            self._selector.register(each, selectors.EVENT_READ, link)
        return link

    def _drop(self, link: _Link) -> None:
        del self._links[link.player]
        for each in (link.near, link.far):
            self._selector.unregister(each)
            each.close()
        self._backlog.append(link.recording.finish)

    def _tidy(self) -> None:
        """The server says nothing as it exits, so silence is all there is to go by."""
        links = list(self._links.values())
        finished = [link for link in links if link.recording.heard_time_over]
        if finished and not any(map(_is_live, finished)):
            self.matches_heard += 1
            for link in finished:
                self._drop(link)
        for link in list(self._links.values()):
            if monotonic() > link.heard_at + _FORGET_SECONDS:
                self._drop(link)
            elif not _is_live(link):
                link.recording.flush()


def _is_live(link: _Link) -> bool:
    return link.own_port is not None and monotonic() < link.heard_at + SILENCE_SECONDS


def overhear(
    listen: Address, server: Address, agent: Agent, *, team: str | None, matches: int | None
) -> Outcome:
    """Record until Ctrl-C or SIGTERM, or until so many matches have ended."""
    with _asked_to_stop() as stop, closing(Proxy(listen, server, agent, team)) as proxy:
        log.info(
            "Listening on %s, for the server at %s. Start the players, and end with Ctrl-C.",
            *map(network.spelt, (proxy.address, server)),
        )
        proxy.run(until=lambda: stop.is_set() or proxy.matches_heard == matches)
    players, left_out = proxy.tally.players, proxy.tally.left_out
    if not players:
        log.warning("no player%s joined the server through the proxy.", f" of {team}" * bool(team))
    report("All was passed on. In the trace", left_out, proxy.tally.not_learned)
    return {
        "steps": sum(player["steps"] for player in players),
        "left_out": left_out.total(),
        "players": players,
    }


@contextmanager
def _asked_to_stop() -> Iterator[threading.Event]:
    """Signals only set a flag, so that no lesson is lost halfway."""
    stop = threading.Event()
    can_catch = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if can_catch else ()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
