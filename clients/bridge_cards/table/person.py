"""A person at the terminal, who sees the table on standard error and types each move."""

import sys

import click

from brain import StopPlaying

from ..auction import CALLS, DOUBLE, PASS, parse_call
from ..cards import CARDS, SEATS, BridgeError, hand_text, parse_card
from ..describing.turns import Style, meta_of, scene_of
from ..game import Game
from .picture import SYMBOLS, auction, cards, compass, picture
from .player import Player

_AS_LETTERS = str.maketrans("".join(SYMBOLS.values()), "".join(SYMBOLS), " \t\r\n")


class Person(Player):
    name = "person"

    def __init__(self, seat: int) -> None:
        self._seat = seat

    def choose(self, game: Game) -> int:
        _say("", picture(scene_of(game), meta_of(game.board, self._seat, Style())))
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
        contract = game.contract
        if game.cards and not game.trick:
            trick = cards(scene_of(game)["played"])
            _say(f"Trick {len(game.cards) // 4}: {trick}. {SEATS[game.winner]} wins it.")
        elif contract is not None and not game.cards:
            dummy = "You are" if contract.dummy == self._seat else f"{SEATS[contract.dummy]} is"
            calls = auction(game.board.dealer, [CALLS[call] for call in game.calls])
            _say("", *calls, f"{SEATS[contract.declarer]} plays {contract}. {dummy} dummy.")

    def end(self, game: Game) -> None:
        if game.over:
            _say("", *compass([hand_text(hand) if hand else None for hand in game.board.hands]))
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


def _prompt(game: Game) -> str:
    verb = "call" if game.bidding else "play"
    return f"{SEATS[game.turn]} to {verb} ({_choices(game)}, or quit): "


def _choices(game: Game) -> str:
    legal = game.legal()
    if not game.bidding:
        return " ".join(CARDS[card] for card in reversed(legal))
    names = [CALLS[call] for call in legal if call == PASS or call >= DOUBLE]
    return ", ".join(names + [f"{CALLS[bid]} and up" for bid in legal if bid < PASS][:1])


def _say(*lines: str) -> None:
    click.echo("\n".join(lines), err=True)
