"""One TCP connection, as lines of text."""

import socket
import time
from collections.abc import Callable
from dataclasses import dataclass

from brain import BrainError, SettingError

from ..cards import BridgeError

USUAL_PORT = 2000
_LONGEST_LINE = 4096


class ProtocolError(BrainError):
    """The other end has gone, is silent, or said what the protocol does not allow."""


class HungUpError(ProtocolError):
    pass


@dataclass(frozen=True)
class Pace:
    timeout: float
    """The seconds to wait for any one line."""
    delay: float = 0.0
    """The seconds to wait before sending one, since some programs fail on two close together."""


def parse_address(text: str) -> tuple[str, int]:
    """`HOST:PORT`, or either alone."""
    host, colon, port = text.strip().removeprefix("tcp://").rpartition(":")
    if not colon and not port.isdecimal():
        host, port = port, str(USUAL_PORT)
    if not port.isdecimal() or len(port) > 5 or int(port) > 65535:
        raise SettingError(f"{text!r:.80} is no address. Write HOST:PORT, like 127.0.0.1:2000.")
    return host.strip("[]") or "127.0.0.1", int(port)


class Line:
    def __init__(self, connection: socket.socket, peer: str, pace: Pace) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.peer, self.pace = peer, pace
        self._socket, self._incoming = connection, connection.makefile("rb")

    def send(self, text: str) -> None:
        time.sleep(self.pace.delay)
        try:
            self._socket.sendall(f"{text}\r\n".encode())
        except OSError as error:
            raise self._hung_up() from error

    def receive(self) -> str:
        """The next line that is not blank, with single spaces."""
        self._socket.settimeout(self.pace.timeout)
        while True:
            try:
                line = self._incoming.readline(_LONGEST_LINE)
            except TimeoutError:
                raise ProtocolError(
                    f"{self.peer} said nothing for {self.pace.timeout:g} s. "
                    "If it is only slow, give a longer --timeout."
                ) from None
            except OSError as error:
                raise self._hung_up() from error
            if not line:
                raise self._hung_up()
            if len(line) == _LONGEST_LINE:
                raise ProtocolError(f"{self.peer} sent a line of over {_LONGEST_LINE} bytes.")
            if words := line.decode(errors="replace").split():
                return " ".join(words)

    def understood[T](self, text: str, parse: Callable[[str], T]) -> T:
        try:
            return parse(text)
        except BridgeError as error:
            raise self.unexpected(text, str(error)) from None

    def unexpected(self, text: str, fault: str) -> ProtocolError:
        return ProtocolError(f"{self.peer} said {text!r:.200}, but {fault}.")

    def close(self) -> None:
        self._incoming.close()
        self._socket.close()

    def _hung_up(self) -> HungUpError:
        return HungUpError(f"{self.peer} closed the connection. See its own output for the cause.")
