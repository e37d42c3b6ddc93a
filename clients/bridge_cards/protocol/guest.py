"""Taking a seat at someone else's table manager."""

import socket
from collections.abc import Callable, Iterator
from contextlib import closing, suppress

from ..cards import SEATS
from ..game import Game
from ..table.player import Player, play_board
from . import wording
from .line import HungUpError, Line, Pace, ProtocolError
from .wording import says

_CONNECT_SECONDS = 10


class _BrokenOffError(Exception):
    """The manager has left the board unfinished, to start another or to end the session."""


def sit(
    address: tuple[str, int], seat: int, team: str, player: Player, pace: Pace
) -> Iterator[tuple[Game, list[str]]]:
    """Play a session. Each finished board is given with the two teams' names."""
    where = "the table manager at {}:{}".format(*address)
    try:
        connection = socket.create_connection(address, _CONNECT_SECONDS)
    except (OSError, UnicodeError) as error:
        raise ProtocolError(f"cannot reach {where}: {error}. Start it first.") from None
    with closing(Line(connection, where, pace)) as line:
        manager = _Manager(line, seat)
        teams = manager.greet(team)
        players = [player if at == seat else manager for at in range(4)]
        while manager.has_another_board():
            with suppress(_BrokenOffError):
                game = manager.deal()
                play_board(game, players)
                yield game, teams


class _Manager(Player):
    """The three other seats, whose moves it tells when asked."""

    name = "table manager"

    def __init__(self, line: Line, seat: int) -> None:
        self._line, self._seat = line, seat
        self._unread: list[str] = []
        self._boards = 0

    def greet(self, team: str) -> list[str]:
        self._line.send(wording.connecting(team, self._seat))
        reply = self._line.receive()
        if not (says(reply, SEATS[self._seat]) and reply.lower().rstrip(".").endswith("seated")):
            raise self._line.unexpected(reply, "did not seat us. Check --seat and --team")
        self._ready("for teams")
        teams = self._line.understood(self._line.receive(), wording.parse_teams)
        self._ready("to start")
        return teams

    def has_another_board(self) -> bool:
        while True:
            try:
                text = self._unread.pop() if self._unread else self._line.receive()
            except HungUpError:
                if self._boards:  # not every manager says goodbye
                    return False
                raise
            if says(text, wording.START_OF_BOARD):
                self._boards += 1
                return True
            if says(text, wording.END_OF_SESSION) or says(text, "NS:"):
                return False
            if not (says(text, "Timing") or says(text, "Teams")):
                raise self._line.unexpected(text, "a board or the session's end was due")

    def deal(self) -> Game:
        game = Game(self._ask("deal", wording.parse_board))
        self._ask("cards", lambda text: game.reveal(self._seat, wording.parse_hand(text)))
        return game

    def choose(self, game: Game) -> int:
        return self._ask(wording.awaited(game), lambda text: wording.parse_move(text, game))

    def follow(self, game: Game, actor: int) -> None:
        if actor == self._seat:
            self._line.send(wording.move_line(game))
        if len(game.cards) == 1 and (dummy := game.turn) != self._seat:
            self._ask("dummy", lambda text: game.reveal(dummy, wording.parse_hand(text)))
        if game.actor == self._seat and (prompt := wording.lead_line(game)):
            text = self._receive()
            if "to lead" not in text.lower():
                raise self._line.unexpected(text, f"{prompt!r} was due")

    def _ready(self, words: str) -> None:
        self._line.send(f"{SEATS[self._seat]} ready {words}")

    def _ask[T](self, wanted: str, parse: Callable[[str], T]) -> T:
        self._ready(f"for {wanted}")
        return self._line.understood(self._receive(), parse)

    def _receive(self) -> str:
        text = self._line.receive()
        if says(text, wording.START_OF_BOARD) or says(text, wording.END_OF_SESSION):
            self._unread.append(text)
            raise _BrokenOffError
        return text
