"""Seats, cards and hands.

A card is `13 * suit + rank`, from the two of clubs (0) to the ace of spades (51). A hand is a mask
of 52 bits, and a holding, which is a hand's cards in one suit, a mask of 13.
"""

from collections.abc import Iterable
from functools import cache

from brain import BrainError

SEATS = ("North", "East", "South", "West")
"""Clockwise. A seat's side is `seat % 2`, and its partner `seat ^ 2`."""

SUITS = "CDHS"
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")
CLUBS, DIAMONDS, HEARTS, SPADES, NOTRUMP = range(5)
HIGH_SUIT_FIRST = (SPADES, HEARTS, DIAMONDS, CLUBS)

RANKS = "23456789TJQKA"
TEN, JACK, QUEEN, KING, ACE = range(8, 13)

CARDS = tuple(suit + rank for suit in SUITS for rank in RANKS)
CARD_NAMED = {name: card for card, name in enumerate(CARDS)}
SEAT_NAMED = {key: at for at, name in enumerate(SEATS) for key in (name[0], name.upper())}

WHOLE_SUIT = 2**13 - 1
WHOLE_DECK = 2**52 - 1


class BridgeError(BrainError):
    """A deal, a call or a card breaks the laws, or is not written as one."""


def holding(hand: int, suit: int) -> int:
    return hand >> 13 * suit & WHOLE_SUIT


def holdings(hand: int) -> tuple[int, int, int, int]:
    return hand & WHOLE_SUIT, hand >> 13 & WHOLE_SUIT, hand >> 26 & WHOLE_SUIT, hand >> 39


@cache
def ranks_of(held: int) -> tuple[int, ...]:
    """A holding's ranks, from the highest."""
    return tuple(rank for rank in range(ACE, -1, -1) if held >> rank & 1)


def cards_of(hand: int) -> list[int]:
    """From the lowest card of the lowest suit."""
    return [13 * s + rank for s, held in enumerate(holdings(hand)) for rank in ranks_of(held)[::-1]]


def hand_of(cards: Iterable[int]) -> int:
    return sum(1 << card for card in set(cards))


_POINTS = tuple(sum(at + 1 for at in range(4) if top >> at & 1) for top in range(16))


def points_in(held: int) -> int:
    """A holding's high-card points: 4 for the ace, down to 1 for the jack."""
    return _POINTS[held >> JACK]


@cache
def holding_text(held: int) -> str:
    return "".join(RANKS[rank] for rank in ranks_of(held))


def hand_text(hand: int) -> str:
    """As in PBN: `AK4..QJT92.87653`, spades first."""
    return ".".join(map(holding_text, holdings(hand)[::-1]))


def parse_holding(text: str) -> int:
    """Ranks in any order and letter case. A void is empty or a dash."""
    held = 0
    for letter in text.upper().replace("10", "T").replace("-", ""):
        rank = RANKS.find(letter)
        if rank < 0 or held >> rank & 1:
            raise BridgeError(f"the deal is impossible: {text!r:.30} is not a suit's cards")
        held |= 1 << rank
    return held


def parse_card(text: str) -> int:
    """`SQ`, `qs` or `H10`."""
    name = text.upper().replace("10", "T")
    card = CARD_NAMED.get(name, CARD_NAMED.get(name[::-1]))
    if card is None:
        raise BridgeError(f"a card is unreadable: {text!r:.20}")
    return card


def parse_seat(text: str) -> int:
    """`N` or `north`."""
    seat = SEAT_NAMED.get(text.strip().upper())
    if seat is None:
        raise BridgeError(f"a seat is unreadable: {text!r:.20}")
    return seat
