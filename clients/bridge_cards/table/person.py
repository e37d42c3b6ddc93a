"""A person at the terminal, who sees the table on standard error and types each move."""

import sys
from collections.abc import Iterator, Sequence

import click

from brain import StopPlaying

from ..auction import CALLS, DOUBLE, PASS, parse_call
from ..cards import CARDS, HIGH_SUIT_FIRST, SEATS, BridgeError, holding, holding_text, parse_card
from ..game import VULNERABILITIES, Game
from .player import Player

_SYMBOLS = "♣♦♥♠"
_AS_LETTERS = str.maketrans(_SYMBOLS, "CDHS", " \t\r\n")
_COLUMN = 22


class Person(Player):
    name = "person"

    def __init__(self, seat: int) -> None:
        self._seat = seat

    def choose(self, game: Game) -> int:
        _say("", *picture(game.seen_by(self._seat)))
        while True:
            click.echo(_prompt(game), err=True, nl=False)
            line = sys.stdin.readline()
            if not line or line.strip().lower() in ("quit", "exit"):
                _say("")
                raise StopPlaying
            try:
                return typed_move(game, line)
            except BridgeError as error:
                _say(f"{str(error)[0].upper()}{str(error)[1:]}.")

    def follow(self, game: Game, actor: int) -> None:
        if game.cards and not game.trick:
            trick = _cards(game, len(game.cards) - 4)
            _say(f"Trick {len(game.cards) // 4}: {trick}. {SEATS[game.winner]} wins it.")
        elif not game.bidding and not game.cards and game.contract is not None:
            role = " You are dummy." if game.contract.dummy == self._seat else ""
            _say(
                "", *_auction(game), f"{SEATS[game.contract.declarer]} plays {game.contract}.{role}"
            )

    def end(self, game: Game) -> None:
        if game.over:
            _say("", *_compass([_hand(SEATS[at], game.board.hands[at]) for at in range(4)]))
            _say(f"Board {game.board.number}: {game.result}. North-South score {game.score}.")


def typed_move(game: Game, line: str) -> int:
    """A legal move from what was typed. A rank alone, or nothing, does if only one card fits."""
    text, legal = line.translate(_AS_LETTERS).upper().replace("10", "T"), game.legal()
    if game.bidding:
        move = parse_call(text)
    elif len(text) < 2 and len(fits := [c for c in legal if CARDS[c][1].startswith(text)]) == 1:
        move = fits[0]
    else:
        move = parse_card(text) if len(text) > 1 else -1
    if move not in legal:
        raise BridgeError(f"choose among {_choices(game)}")
    return move


def picture(game: Game) -> Iterator[str]:
    board, contract = game.board, game.contract
    vulnerable = VULNERABILITIES[board.vulnerability]
    yield f"Board {board.number}. Dealer {SEATS[board.dealer]}. Vulnerable: {vulnerable}."
    if contract is None:
        yield from _auction(game)
        yield from _hand(SEATS[game.turn], game.hand(game.turn))
        return
    north_south, east_west = game.tricks
    yield f"{contract} by {SEATS[contract.declarer]}. Tricks: NS {north_south}, EW {east_west}."
    names = [f"{name} (dummy)" if at == contract.dummy else name for at, name in enumerate(SEATS)]
    yield from _compass(
        [_hand(names[at], game.hand(at)) if board.hands[at] else [names[at]] for at in range(4)]
    )
    if game.trick:
        yield f"On the table: {_cards(game, len(game.cards) - len(game.trick))}"


def _prompt(game: Game) -> str:
    verb = "call" if game.bidding else "play"
    return f"{SEATS[game.turn]} to {verb} ({_choices(game)}, or quit): "


def _choices(game: Game) -> str:
    legal = game.legal()
    if not game.bidding:
        return " ".join(CARDS[card] for card in reversed(legal))
    names = [CALLS[call] for call in legal if call == PASS or call >= DOUBLE]
    return ", ".join(names + [f"{CALLS[bid]} and up" for bid in legal if bid < PASS][:1])


def _auction(game: Game) -> Iterator[str]:
    cells = [*SEATS, *[""] * game.board.dealer, *(CALLS[call] for call in game.calls)]
    cells += ["?"] * game.bidding
    for at in range(0, len(cells), 4):
        yield "".join(cell.ljust(7) for cell in cells[at : at + 4]).rstrip()


def _hand(title: str, hand: int) -> list[str]:
    held = (" ".join(holding_text(holding(hand, suit))) or "-" for suit in HIGH_SUIT_FIRST)
    return [title, *map("{} {}".format, _SYMBOLS[::-1], held)]


def _compass(hands: Sequence[Sequence[str]]) -> Iterator[str]:
    north, east, south, west = hands
    yield from (" " * _COLUMN + line for line in north)
    for row in range(max(len(west), len(east))):
        left, right = (hand[row] if row < len(hand) else "" for hand in (west, east))
        yield (left.ljust(2 * _COLUMN) + right).rstrip()
    yield from (" " * _COLUMN + line for line in south)


def _cards(game: Game, start: int) -> str:
    played = zip(game.players[start:], game.cards[start:], strict=True)
    return ", ".join(f"{SEATS[at]} {_SYMBOLS[card // 13]}{CARDS[card][1]}" for at, card in played)


def _say(*lines: str) -> None:
    click.echo("\n".join(lines), err=True)
