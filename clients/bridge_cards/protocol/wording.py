"""The protocol's sentences. They are read leniently, since programs differ, and written one way."""

import re

from ..auction import CALLS, DOUBLE, PASS, REDOUBLE, parse_call
from ..cards import (
    CARDS,
    HIGH_SUIT_FIRST,
    SEATS,
    SUITS,
    BridgeError,
    holding,
    holding_text,
    parse_card,
    parse_holding,
    parse_seat,
)
from ..game import HIDDEN, Board, Game

VERSION = 18
START_OF_BOARD = "Start of board"
END_OF_SESSION = "End of session"

_VULNERABLE = ("Neither", "N/S", "E/W", "Both")
_VERBS = {PASS: "passes", DOUBLE: "doubles", REDOUBLE: "redoubles"}
_SEAT = "(north|east|south|west)"
_CONNECTING = rf'connecting ?"(.*)" ?as (?:{_SEAT}|anypl) using protocol version ([0-9]{{1,4}})'
_BOARD = rf"board number ([0-9]+)\.? dealer {_SEAT}\.? (neither|n/s|e/w|both) vulnerable"
_CALL = rf"{_SEAT} (?:bids ([1-7] ?(?:nt?|[cdhs]))|(passes|doubles|redoubles))\b"
_CARD = rf"(?:{_SEAT}|dummy) plays (\w\w0?\w?)\b"


def says(line: str, opening: str) -> bool:
    return line.lower().startswith(opening.lower())


def _parts(pattern: str, line: str, wanted: str) -> tuple[str, ...]:
    found = re.match(pattern, line, re.IGNORECASE | re.ASCII)
    if found is None:
        raise BridgeError(f"it is not {wanted}")
    return found.groups("")


def connecting(team: str, seat: int) -> str:
    return f'Connecting "{team}" as {SEATS[seat]} using protocol version {VERSION}'


def parse_connecting(line: str) -> tuple[str, int | None]:
    """The team, and the seat that it wants, or None for any."""
    team, seat, version = _parts(_CONNECTING, line, f"like '{connecting('Team', 0)}'")
    if int(version) != VERSION:
        raise BridgeError(f"this table speaks version {VERSION}, not {version}")
    return team, parse_seat(seat) if seat else None


def board_line(board: Board) -> str:
    number = board.number if board.number.isascii() and board.number.isdigit() else "1"
    vulnerable = _VULNERABLE[board.vulnerability]
    return f"Board number {number}. Dealer {SEATS[board.dealer]}. {vulnerable} vulnerable."


def parse_board(line: str) -> Board:
    number, dealer, vulnerable = _parts(_BOARD, line, "a board's number, dealer and vulnerability")
    vulnerability = [name.lower() for name in _VULNERABLE].index(vulnerable.lower())
    return Board(number, parse_seat(dealer), vulnerability, (HIDDEN,) * 4)


def hand_line(owner: str, hand: int) -> str:
    suits = (
        f"{SUITS[suit]} {' '.join(holding_text(holding(hand, suit))) or '-'}."
        for suit in HIGH_SUIT_FIRST
    )
    return f"{owner}'s cards : {' '.join(suits)}"


def parse_hand(line: str) -> int:
    (listed,) = _parts(r"\w+'s cards ?:(.*)", line, "a hand")
    holdings = dict(re.findall("([SHDC])([^SHDC]*)", re.sub("[ .]", "", listed.upper())))
    return sum(parse_holding(held) << 13 * SUITS.index(suit) for suit, held in holdings.items())


def move_line(game: Game) -> str:
    """The game's latest move."""
    if game.cards:
        return f"{SEATS[game.players[-1]]} plays {CARDS[game.cards[-1]][::-1]}"
    call, seat = game.calls[-1], (game.board.dealer + len(game.calls) - 1) % 4
    return f"{SEATS[seat]} {_VERBS.get(call, f'bids {CALLS[call]}')}"


def parse_move(line: str, game: Game) -> int:
    """The game's next move, which must be legal. An alert or a comment after it is dropped."""
    if game.bidding:
        seat, bid, verb = _parts(_CALL, line, "a call")
        by_verb = {name: call for call, name in _VERBS.items()}
        move = parse_call(bid.replace(" ", "")) if bid else by_verb[verb.lower()]
    else:
        seat, card = _parts(_CARD, line, "a card")
        move = parse_card(card)
    if seat and parse_seat(seat) not in (game.turn, game.actor):
        raise BridgeError(f"it is {SEATS[game.turn]}'s turn")
    if move not in game.legal():
        raise BridgeError(f"{game.name(move)} is not legal now")
    return move


def awaited(game: Game) -> str:
    """What a seat that does not make the next move is `ready for`."""
    if game.contract is None:
        return f"{SEATS[game.turn]}'s bid"
    owner = "dummy" if game.turn == game.contract.dummy else SEATS[game.turn]
    return f"{owner}'s card to trick {len(game.cards) // 4 + 1}"


def lead_line(game: Game) -> str | None:
    """The prompt that the actor waits for, if the next move is a lead."""
    if game.bidding or game.over or game.trick:
        return None
    return f"{SEATS[game.turn] if game.turn == game.actor else 'Dummy'} to lead"


def timing_line(board: list[float], total: list[float]) -> str:
    def side(at: int) -> str:
        minutes, seconds = divmod(round(total[at]), 60)
        this = "{:02}:{:02}".format(*divmod(round(board[at]), 60))
        return f"this board {this}, total {minutes // 60}:{minutes % 60:02}:{seconds:02}."

    return f"Timing - N/S : {side(0)} E/W : {side(1)}"


def parse_teams(line: str) -> list[str]:
    return list(_parts(r'teams[^"]*"([^"]*)"[^"]*"([^"]*)"', line, "the two teams' names"))
