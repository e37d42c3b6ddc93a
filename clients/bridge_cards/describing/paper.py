"""The percept of Epstein and Shih, "Learning from Sequential Examples", section 4.

They list who holds which cards, the trick number and the tricks won, and do not tell apart cards
below the ten. Here the two hidden hands are one holder, since no seat may know more.
"""

from brain import Percept, Value

from ..cards import ACE, CARDS, SUIT_NAMES, SUITS, TEN, holding
from ..game import Game

_LOW_CARDS = 2**TEN - 1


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
        played = "none"
        if place < len(trick):
            played = CARDS[trick[place]][1] if trick[place] % 13 >= TEN else "x"
        percept[f"card_{place + 1}"] = played
    holders = {"hand": hand, "other hand": other, "played": game.gone}
    for suit, suit_name in enumerate(SUIT_NAMES):
        for card in range(13 * suit + TEN, 13 * suit + ACE + 1):
            found = (name for name, cards in holders.items() if cards >> card & 1)
            percept[f"holder_{CARDS[card]}"] = next(found, "hidden")
        percept[f"low_{suit_name}"] = (holding(hand, suit) & _LOW_CARDS).bit_count()
        percept[f"other_low_{suit_name}"] = (holding(other, suit) & _LOW_CARDS).bit_count()
    return percept
