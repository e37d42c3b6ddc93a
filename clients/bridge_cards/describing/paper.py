"""The percept of Epstein and Shih, "Learning from Sequential Examples", section 4.

They list who holds which cards, the trick number and the tricks won, and do not tell apart cards
below the ten. Here only the two visible hands are listed, since no seat may know more. A suit's
holding, such as AQxx, is one feature: a feature for each card drowns the few that tell the play.
"""

from brain import Percept, Value

from ..cards import RANKS, SUIT_NAMES, SUITS, TEN, holdings, ranks_of
from ..game import Game

_RANKS = "x" * TEN + RANKS[TEN:]


def paper_percept(game: Game) -> Percept:
    trick, turn = game.trick, game.turn
    hand = game.hand(turn)
    other = sum(map(game.hand, range(4))) - hand
    percept: dict[str, Value] = {
        "trick": len(game.cards) // 4 + 1,
        "position": len(trick) + 1,
        "from_dummy": turn != game.actor,
        "our_tricks": game.tricks[turn % 2],
        "their_tricks": game.tricks[1 - turn % 2],
        "suit_led": SUITS[trick[0] // 13] if trick else "none",
    }
    for place in range(3):
        percept[f"card_{place + 1}"] = _RANKS[trick[place] % 13] if place < len(trick) else "none"
    for name, cards in (("hand", hand), ("other", other)):
        for suit, held in zip(SUIT_NAMES, holdings(cards), strict=True):
            percept[f"{name}_{suit}"] = "".join(_RANKS[rank] for rank in ranks_of(held)) or "void"
    return percept
