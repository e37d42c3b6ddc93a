"""Being the table manager for outside robots."""

import logging
import socket
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace

from ..cards import SEATS, BridgeError
from ..game import Game
from ..table.player import Player
from . import wording
from .line import Line, Pace, ProtocolError

log = logging.getLogger(__name__)

_GREETING_SECONDS = 10.0
_TRIES = 3


@dataclass
class Clock:
    """The seconds that each side's robots have thought, for programs that expect to be told."""

    board: list[float] = field(default_factory=lambda: [0.0, 0.0])
    total: list[float] = field(default_factory=lambda: [0.0, 0.0])


class Robot(Player):
    def __init__(self, line: Line, seat: int, team: str, clock: Clock | None) -> None:
        self.line, self.seat, self.name, self._clock = line, seat, team, clock
        self._awaited = ""

    def answer(self, ready: str, reply: str | None) -> None:
        text = self.line.receive()
        # Programs differ in what follows, such as dummy's name, and nothing hangs on it.
        if not wording.says(text, f"{SEATS[self.seat]} ready"):
            raise self.line.unexpected(text, f"'{SEATS[self.seat]} ready {ready}' was due")
        if reply is not None:
            self.line.send(reply)

    def begin(self, game: Game) -> None:
        if self._clock is not None:
            self._clock.board = [0.0, 0.0]
        self.line.send(wording.START_OF_BOARD)
        self.answer("for deal", wording.board_line(game.board))
        self.answer("for cards", wording.hand_line(SEATS[self.seat], game.hand(self.seat)))
        self._awaited = wording.awaited(game)

    def choose(self, game: Game) -> int:
        if prompt := wording.lead_line(game):
            self.line.send(prompt)
        started = time.monotonic()
        move = self._legal_move(game)
        if self._clock is not None:
            for seconds in (self._clock.board, self._clock.total):
                seconds[self.seat % 2] += time.monotonic() - started
        return move

    def _legal_move(self, game: Game) -> int:
        for _ in range(_TRIES):
            text = self.line.receive()
            try:
                return wording.parse_move(text, game)
            except BridgeError as error:
                fault = self.line.unexpected(text, str(error))
            if wording.says(text, f"{SEATS[self.seat]} ready"):  # it takes its move for made
                break
            log.warning("%s", fault)
            self.line.send("Illegal bid" if game.bidding else "Illegal card")
        raise fault

    def follow(self, game: Game, actor: int) -> None:
        if actor != self.seat:
            self.answer(f"for {self._awaited}", wording.move_line(game))
        if len(game.cards) == 1 and (dummy := game.turn) != self.seat:
            self.answer("for dummy", wording.hand_line("Dummy", game.hand(dummy)))
        if game.over and self._clock is not None:
            self.line.send(wording.timing_line(self._clock.board, self._clock.total))
        self._awaited = wording.awaited(game)


@contextmanager
def hosted(
    address: tuple[str, int], seats: Collection[int], team: str, pace: Pace, *, timing: bool
) -> Iterator[dict[int, Robot]]:
    """A robot in each of these seats, ready for the first board. `team` names a side with none."""
    robots: dict[int, Robot] = {}
    clock = Clock() if timing else None
    with ExitStack() as held:
        with _listener(address) as listener:
            listener.settimeout(pace.timeout)
            while free := [seat for seat in sorted(seats) if seat not in robots]:
                names = ", ".join(SEATS[seat] for seat in free)
                log.info("Waiting on %s:%d for %s.", *listener.getsockname()[:2], names)
                try:
                    connection = listener.accept()[0]
                except TimeoutError:
                    raise ProtocolError(
                        f"no robot came for {names} in {pace.timeout:g} s. Start one for each "
                        "seat, or give a longer --timeout."
                    ) from None
                if robot := _seated(connection, free, robots, pace, clock):
                    robots[robot.seat] = robot
                    held.callback(_dismiss, robot.line)
        teams = {seat % 2: robot.name for seat, robot in robots.items()}
        named = f'Teams : N/S : "{teams.get(0, team)}" E/W : "{teams.get(1, team)}"'
        for robot in robots.values():
            robot.answer("for teams", named)
        for robot in robots.values():
            robot.answer("to start", None)
        yield robots


def _listener(address: tuple[str, int]) -> socket.socket:
    try:
        return socket.create_server(address)
    except (OSError, UnicodeError) as error:
        raise ProtocolError(
            f"cannot listen on {address[0]}:{address[1]}: {error}. Give another --listen."
        ) from None


def _seated(
    connection: socket.socket,
    free: list[int],
    robots: dict[int, Robot],
    pace: Pace,
    clock: Clock | None,
) -> Robot | None:
    """A caller that cannot be seated is told why, and the table waits for the next."""
    line = Line(connection, "a caller", replace(pace, timeout=min(pace.timeout, _GREETING_SECONDS)))
    try:
        text = line.receive()
        team, wanted = line.understood(text, wording.parse_connecting)
        seat = free[0] if wanted is None else wanted
        if seat not in free:
            raise line.unexpected(text, f"the free seats are {', '.join(SEATS[s] for s in free)}")
        if (partner := robots.get(seat ^ 2)) and partner.name != team:
            raise line.unexpected(text, f"its partner's team is {partner.name!r:.60}")
        line.send(f'{SEATS[seat]} ("{team}") seated')
    except ProtocolError as error:
        log.warning("%s", error)
        _dismiss(line, f"Error: {error}")
        return None
    line.peer, line.pace = f"the robot in {SEATS[seat]}", pace
    return Robot(line, seat, team, clock)


def _dismiss(line: Line, words: str = wording.END_OF_SESSION) -> None:
    with closing(line), suppress(ProtocolError):
        line.send(words)
