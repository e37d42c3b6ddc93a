"""UDP sockets, and the loop that attends to whoever holds them."""

import selectors
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from math import inf
from time import monotonic
from typing import Protocol

from brain import BrainError, SettingError

type Address = tuple[str, int]

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 6000

_LARGEST_DATAGRAM = 65535
_DATAGRAMS_AT_ONCE = 4096
_LONGEST_SLEEP = 0.2


class ServerError(BrainError):
    """The soccer server cannot be started or reached, or turned a player away."""


class Party(Protocol):
    """A player, a pitch or a proxy: it never waits, but is called when there is work."""

    @property
    def sockets(self) -> Sequence[socket.socket]: ...

    @property
    def wake_at(self) -> float:
        """When to call it even if nothing arrives, by `time.monotonic`."""

    @property
    def done(self) -> bool: ...

    def attend(self) -> None: ...


def run(parties: Sequence[Party], until: Callable[[], bool] = lambda: False) -> None:
    """Attend to the parties, always in their given order, until all are done or `until` holds."""
    with selectors.DefaultSelector() as selector:
        active = [party for party in parties if not party.done]
        for party in active:
            for each in party.sockets:
                selector.register(each, selectors.EVENT_READ, party)
        while active and not until():
            wait = min([party.wake_at for party in active], default=inf) - monotonic()
            ready = {key.data for key, _ in selector.select(min(wait, _LONGEST_SLEEP))}
            now = monotonic()
            for party in active:
                if party in ready or party.wake_at <= now:
                    party.attend()
                    if party.done:
                        active = [each for each in active if each is not party]
                        for each in party.sockets:
                            selector.unregister(each)


def bound(address: Address = (LOOPBACK, 0)) -> socket.socket:
    made = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        made.bind(address)
    except OSError as error:
        made.close()
        raise SettingError(
            f"cannot listen on {spelt(address)}: {error.strerror}. Choose another port."
        ) from error
    made.setblocking(False)
    return made


def facing(server: Address) -> socket.socket:
    """A socket from which to reach the server, open to other computers only if that is one."""
    return bound((LOOPBACK if is_loopback(server) else "", 0))


def is_loopback(address: Address) -> bool:
    return address[0].startswith("127.")


def same_host(one: Address, another: Address) -> bool:
    """A server that is asked at 127.0.1.1 answers from 127.0.0.1."""
    return one[0] == another[0] or (is_loopback(one) and is_loopback(another))


def send(through: socket.socket, datagram: bytes, to: Address) -> None:
    with suppress(OSError):  # as good as lost on the way, which must not stop a match
        through.sendto(datagram, to)


def say(through: socket.socket, message: str, to: Address) -> None:
    send(through, f"{message}\0".encode(), to)


def arrivals(source: socket.socket) -> Iterator[tuple[bytes, Address]]:
    """The datagrams that are waiting, but not so many that a flood starves everyone else."""
    for _ in range(_DATAGRAMS_AT_ONCE):
        try:
            yield source.recvfrom(_LARGEST_DATAGRAM)
        except BlockingIOError:
            return
        except ConnectionResetError:  # Windows reports here that an earlier datagram found nobody
            continue


def address_of(text: str) -> Address:
    """`HOST:PORT`, `HOST` or `PORT` as an IPv4 address, the only kind that rcssserver has."""
    host, colon, port = text.strip().removeprefix("udp://").rpartition(":")
    if not colon and not port.isdecimal():
        host, port = port, str(DEFAULT_PORT)
    if not port.isdecimal() or len(port) > 5 or int(port) > 65535 or "/" in host:
        raise SettingError(f"{text!r:.60} is not an address. Write it like 127.0.0.1:6000.")
    try:
        return socket.gethostbyname(host or LOOPBACK), int(port)
    except (OSError, ValueError, TypeError) as error:
        raise SettingError(
            f"the host {host!r:.60} cannot be found. Write the address like 127.0.0.1:6000."
        ) from error


def spelt(address: Address) -> str:
    return f"{address[0]}:{address[1]}"
