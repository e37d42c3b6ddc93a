"""A game's next move as a turn for an agent: its situation, tags and scene."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from brain import Meta, Percept, Situation, Turn

from ..auction import CALLS, PASS, Contract
from ..cards import CARDS, SEATS, TEN, hand_text
from ..game import VULNERABILITIES, Board, Game
from .bidding import describe_calls
from .paper import paper_percept
from .playing import CardPlay, describe_cards

MERGED_CARDS = tuple(name if at % 13 >= TEN else f"{name[0]}x" for at, name in enumerate(CARDS))


@dataclass(frozen=True)
class Style:
    """How steps are put to a learner. A model's meta keeps it, so that live play matches."""

    paper: bool = False
    merged: bool = False
    masked: bool = True
    """Whether the legal cards are given."""

    @classmethod
    def of(cls, meta: Meta) -> Style:
        return cls(meta.get("view") == "paper", meta.get("low_cards") == "merged")

    @property
    def card_names(self) -> tuple[str, ...]:
        return MERGED_CARDS if self.merged else CARDS

    @property
    def features(self) -> Collection[str]:
        game = Game(Board.dealt(1, seed=0), Contract(0, 0))
        return (paper_percept(game) if self.paper else blank_percept()).keys()

    def moves(self, game: Game) -> dict[str, int]:
        """The legal moves by action name. A merged name stands for the lowest of its cards."""
        names = CALLS if game.bidding else self.card_names
        moves: dict[str, int] = {}
        for move in game.legal():
            moves.setdefault(names[move], move)
        return moves

    def situation(self, game: Game) -> Situation:
        # All that follows sees this copy alone, and so cannot leak a hidden card.
        known = game.seen_by(game.actor)
        moves = self.moves(known)
        if self.paper:
            return Situation(paper_percept(known), tuple(moves) if self.masked else None)
        percept, options = (describe_calls if known.bidding else describe_cards)(known, moves)
        return Situation({**blank_percept(), **percept}, tuple(moves), options)

    def turn(self, game: Game, action: str | None = None) -> Turn:
        """Where the expert's `action` is known, a call is also tagged by whether it is a pass."""
        seen = self.situation(game)
        return Turn(seen, _tags(game, seen, action), scene_of(game))


@cache
def blank_percept() -> Percept:
    """Every feature of either phase, as not observed: a model expects the same keys throughout."""
    game = Game(Board.dealt(1, seed=0))
    while game.bidding:
        calling = describe_calls(game, Style().moves(game))[0]
        game.move(PASS if game.calls else 0)
    for _ in range(5):  # following to a second trick, with trumps about, shows all of the play's
        game.move(game.legal()[0])
    return dict.fromkeys({**calling, **CardPlay(game.seen_by(game.actor)).percept(choices=1)})


def _tags(game: Game, seen: Situation, action: str | None) -> Mapping[str, str]:
    if game.contract is None:
        tags = {"phase": "bid", "role": "bidder"}
        return tags | {"call": "pass" if action == "Pass" else "other"} if action else tags
    trick = game.trick
    if not trick:
        play = "lead" if game.cards else "opening lead"
    else:
        play = "follow" if game.legal()[0] // 13 == trick[0] // 13 else "discard or ruff"
    choices = seen.legal or {MERGED_CARDS[card] for card in game.legal()}
    return {
        "phase": "play",
        "role": "declarer" if game.actor == game.contract.declarer else "defender",
        "forced": "true" if len(choices) == 1 else "false",
        "play": play,
    }


def meta_of(board: Board, seat: int, style: Style) -> Meta:
    return {
        "client": "bridge",
        "view": "paper" if style.paper else "full",
        "low_cards": "merged" if style.merged else "exact",
        "board": board.number,
        "dealer": SEATS[board.dealer],
        "vulnerable": VULNERABILITIES[board.vulnerability],
        "seat": SEATS[seat],
    }


def scene_of(game: Game) -> dict[str, Any]:
    """For the drawing. Seats count clockwise from North, and a hidden hand is null."""
    dealt = game.board.hands
    scene: dict[str, Any] = {
        "turn": game.turn,
        "hands": [hand_text(game.hand(seat)) if dealt[seat] else None for seat in range(4)],
        "calls": " ".join([CALLS[call] for call in game.calls]),
    }
    if game.contract is not None:
        start = max(len(game.cards) // 4 * 4 - 4, 0)
        scene["contract"] = str(game.contract)
        scene["declarer"] = game.contract.declarer
        scene["tricks"] = game.tricks[:]
        # The trick before, and then this one.
        scene["played"] = [
            [game.players[at], CARDS[game.cards[at]]] for at in range(start, len(game.cards))
        ]
    return scene
