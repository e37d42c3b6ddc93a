"""The caller's sockets: deadlines, resending, and replies matched to their requests."""

import os
from contextlib import suppress
from functools import cache
from itertools import count
from time import monotonic
from typing import NamedTuple

import zmq

from brain.core.errors import BrainError, SettingError
from brain.serving.addresses import full_address, is_ipv6
from brain.serving.protocol import Message, accepted, decode, encode

FINDING_SECONDS = 5.0
RESEND_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 2.0

_MORE = int(zmq.SNDMORE | zmq.DONTWAIT)
_LAST = int(zmq.DONTWAIT)


class NoAnswerError(BrainError):
    """The deadline passed. The server may or may not have got the request."""


class _Silence(NamedTuple):
    seconds: float
    ended: float
    diagnosis: str


@cache
def _context(process: int) -> zmq.Context[zmq.Socket[bytes]]:
    """One for each process, since a context does not survive a fork."""
    context = zmq.Context()
    context.set(zmq.MAX_SOCKETS, 16_384)
    return context


class Link:
    """The way to one server. Threads may share it: each request borrows an idle socket."""

    def __init__(self, address: str, keys: str | os.PathLike[str] | None = None) -> None:
        self.address = full_address(address)
        self._keys: dict[int, bytes] = {}
        if keys:
            from brain.serving.keys import client_options

            self._keys = client_options(keys)
        self._idle: list[zmq.Socket[bytes]] = []
        self._numbers = count()
        self._closed = False
        self._silence: _Silence | None = None

    def call(self, request: Message, timeout: float) -> Message:
        return accepted(self.ask(encode(request), timeout))

    def ask(self, request: bytes, timeout: float) -> Message:
        """Send until a reply comes. That is safe, because a repeated request moves nothing."""
        try:
            socket = self._idle.pop()
        except IndexError:
            socket = self._connect(self._socket())
        raw = None
        try:
            raw = _exchange(socket, b"%d" % next(self._numbers), request, timeout)
        finally:
            if raw is None or self._closed:
                socket.close()  # with whatever it has not sent yet
            else:
                self._idle.append(socket)
        if raw is None:
            diagnosis = self._diagnosis(timeout)
            self._silence = _Silence(timeout, monotonic(), diagnosis)
            raise NoAnswerError(diagnosis)
        self._silence = None
        with suppress(ValueError, RecursionError):
            if isinstance(reply := decode(raw), dict):
                return reply
        raise self.stranger()

    def require_hope(self, timeout: float) -> None:
        """Fail at once if another request has just waited as long as this in vain."""
        last = self._silence
        if last and last.seconds >= timeout and monotonic() - last.ended < LONGEST_PAUSE_SECONDS:
            raise NoAnswerError(last.diagnosis)

    def stranger(self) -> BrainError:
        return SettingError(f"{self.address} is not a brain server. Check the address.")

    def close(self) -> None:
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _socket(self) -> zmq.Socket[bytes]:
        socket: zmq.Socket[bytes] = _context(os.getpid()).socket(zmq.DEALER)
        socket.linger = 0
        socket.reconnect_ivl = 20
        socket.rcvtimeo = round(RESEND_SECONDS * 1000)
        socket.ipv6 = is_ipv6(self.address)
        for option, key in self._keys.items():
            socket.set(option, key)
        return socket

    def _connect(self, socket: zmq.Socket[bytes]) -> zmq.Socket[bytes]:
        try:
            socket.connect(self.address)
        except zmq.ZMQError:
            socket.close()
            raise SettingError(
                f"cannot connect to {self.address}. Name the server's host and port."
            ) from None
        return socket

    def _diagnosis(self, timeout: float) -> str:
        """ZeroMQ hides why it cannot talk, so watch one more attempt to connect."""
        from zmq.utils.monitor import recv_monitor_message

        seen = 0
        with self._socket() as socket, socket.get_monitor_socket() as monitor:
            self._connect(socket)
            verdicts = zmq.EVENT_CONNECT_RETRIED | zmq.EVENT_HANDSHAKE_SUCCEEDED
            while not seen & verdicts and monitor.poll(200):
                seen |= recv_monitor_message(monitor)["event"]
            socket.disable_monitor()
        if seen & zmq.EVENT_HANDSHAKE_FAILED_AUTH:
            return f"{self.address} refused our key. Add it to the server's allowed folder."
        if not seen & zmq.EVENT_CONNECTED:
            return f"nothing is listening at {self.address}. Start a server with `brain serve`."
        if seen & zmq.EVENT_DISCONNECTED:
            return (
                f"{self.address} hung up on us. Check that it is a brain server, and that "
                "both sides have --keys from the same `brain keys`, or neither has."
            )
        return f"{self.address} did not answer within {timeout:g} s. See the server's log."


def _exchange(
    socket: zmq.Socket[bytes], tag: bytes, request: bytes, timeout: float
) -> bytes | None:
    """The server echoes the tag, so a late reply to an earlier request is never taken for ours."""
    now = resend_at = monotonic()
    deadline, pause = now + timeout, RESEND_SECONDS
    while now < deadline:
        try:
            if now >= resend_at:
                resend_at, pause = now + pause, min(1.5 * pause, LONGEST_PAUSE_SECONDS)
                socket.send(tag, _MORE)
                socket.send(b"", _MORE)
                socket.send(request, _LAST)
            may_wait = deadline - now > RESEND_SECONDS
            if (may_wait or socket.poll(round(1000 * (deadline - now)))) and socket.recv() == tag:
                socket.recv()  # the empty frame
                return socket.recv()
        except zmq.Again:
            pass
        now = monotonic()
    return None
