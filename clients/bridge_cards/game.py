"""One board, from the deal to the last trick, with every move held to the laws."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from .auction import CALLS, PASS, Contract, contract_of, has_ended, is_legal, legal_calls
from .cards import CARDS, SEATS, WHOLE_DECK, WHOLE_SUIT, BridgeError, cards_of, hand_of

HIDDEN = 0
"""In place of a hand that is not known."""

VULNERABILITIES = ("None", "NS", "EW", "All")
"""Bit `side` of the place in this list says whether that side is vulnerable."""


@dataclass(frozen=True, slots=True)
class Board:
    number: str
    dealer: int
    vulnerability: int
    hands: tuple[int, ...]

    @classmethod
    def dealt(cls, number: int, seed: int) -> Board:
        """A random deal, with the dealer and vulnerability of its number (Law 2)."""
        deck = Random(f"{seed} {number}").sample(range(52), 52)
        rounds, dealer = divmod(number - 1, 4)
        hands = tuple(hand_of(deck[seat::4]) for seat in range(4))
        return cls(str(number), dealer, (rounds + dealer) % 4, hands)

    def vulnerable(self, seat: int) -> bool:
        return bool(self.vulnerability >> seat % 2 & 1)

    @property
    def key(self) -> str:
        """The same for one deal wherever it is played, and however its hands are rotated."""
        if HIDDEN in self.hands:  # all that the seats of another's table have in common
            return f"board {self.number}"
        return hashlib.blake2s(str(sorted(self.hands)).encode(), digest_size=8).hexdigest()


def whole_deal(hands: Sequence[int]) -> tuple[int, ...]:
    """Four hands of 13 that share no card. One that is left out holds the rest."""
    rest = WHOLE_DECK & ~sum(hands)
    hands = [hand or rest for hand in hands]
    if [hand.bit_count() for hand in hands] != [13] * 4 or sum(hands) != WHOLE_DECK:
        raise BridgeError("the deal is impossible: it is not four hands of 13 different cards")
    return tuple(hands)


def beats(card: int, best: int, trumps: int) -> bool:
    """Whether a card takes over a trick from its best card so far."""
    return card > best if card // 13 == best // 13 else card // 13 == trumps


class Game:
    """A move is a call during the auction, and then a card."""

    __slots__ = (
        "best",
        "bidding",
        "board",
        "calls",
        "cards",
        "contract",
        "gone",
        "players",
        "tricks",
        "turn",
        "winner",
    )

    def __init__(self, board: Board, contract: Contract | None = None) -> None:
        """With a contract, the game starts at the opening lead."""
        self.board = board
        self.contract = contract
        self.bidding = contract is None
        self.turn = board.dealer if contract is None else (contract.declarer + 1) % 4
        self.calls: list[int] = []
        self.cards: list[int] = []
        self.players: list[int] = []  # the seat that each card came from
        self.gone = 0  # those cards, as a mask
        self.tricks = [0, 0]  # by side
        self.best = self.winner = 0  # the card and the seat that are winning this trick

    @property
    def over(self) -> bool:
        return not self.bidding and (self.contract is None or len(self.cards) == 52)

    @property
    def actor(self) -> int:
        """Who decides the next move: declarer plays dummy's cards."""
        if self.contract is not None and self.turn == self.contract.dummy:
            return self.contract.declarer
        return self.turn

    @property
    def trick(self) -> list[int]:
        """The cards of the unfinished trick."""
        return self.cards[len(self.cards) // 4 * 4 :]

    @property
    def score(self) -> int:
        """For North and South, once the game is over."""
        if self.contract is None:
            return 0
        seat = self.contract.declarer
        points = self.contract.score(self.tricks[seat % 2], self.board.vulnerable(seat))
        return -points if seat % 2 else points

    @property
    def result(self) -> str:
        """Once the game is over: `4S by North, down 1`."""
        contract = self.contract
        if contract is None:
            return "passed out"
        over = self.tricks[contract.declarer % 2] - contract.target
        fate = f"down {-over}" if over < 0 else f"made +{over}" if over else "made"
        return f"{contract} by {SEATS[contract.declarer]}, {fate}"

    def hand(self, seat: int) -> int:
        """The cards that a seat still holds, or none if they are hidden."""
        return self.board.hands[seat] & ~self.gone

    def legal(self) -> list[int]:
        return legal_calls(self.calls) if self.bidding else cards_of(self._playable())

    def name(self, move: int) -> str:
        return CALLS[move] if self.bidding else CARDS[move]

    def move(self, move: int) -> None:
        if self.bidding:
            self._call(move)
        elif self.contract is None or self.gone == WHOLE_DECK:
            raise BridgeError("a move comes after the end of the board")
        else:
            self._play(move, self.contract)

    def reveal(self, seat: int, hand: int) -> None:
        """Learn a hidden hand, as when dummy goes down."""
        hands = list(self.board.hands)
        hands[seat] = HIDDEN
        if hand.bit_count() != 13 or hand & (sum(hands) | self.gone):
            raise BridgeError(f"the deal is impossible: {SEATS[seat]} cannot hold those cards")
        hands[seat] = hand
        self.board = replace(self.board, hands=tuple(hands))

    def seen_by(self, seat: int) -> Game:
        """A copy with only this seat's hand and, after the opening lead, dummy's."""
        dummy = self.contract.dummy if self.contract is not None and self.cards else seat
        board = self.board
        hands = [hand if at in (seat, dummy) else HIDDEN for at, hand in enumerate(board.hands)]
        seen = Game(Board(board.number, board.dealer, board.vulnerability, tuple(hands)))
        seen.contract, seen.bidding, seen.turn = self.contract, self.bidding, self.turn
        seen.calls, seen.cards, seen.players = self.calls[:], self.cards[:], self.players[:]
        seen.gone, seen.tricks = self.gone, self.tricks[:]
        seen.best, seen.winner = self.best, self.winner
        return seen

    def _call(self, call: int) -> None:
        if call != PASS and not is_legal(call, self.calls):
            raise BridgeError(f"a call is illegal: {SEATS[self.turn]}'s {CALLS[call]}")
        self.calls.append(call)
        self.turn = (self.turn + 1) % 4
        if call == PASS and has_ended(self.calls):
            self.bidding = False
            self.contract = contract_of(self.calls, self.board.dealer)
            if self.contract is not None:
                self.turn = (self.contract.declarer + 1) % 4

    def _playable(self) -> int:
        hands = self.board.hands
        if hands[self.turn] == HIDDEN:
            return WHOLE_DECK & ~sum(hands) & ~self.gone
        hand, place = hands[self.turn] & ~self.gone, len(self.cards) % 4
        return (place and hand & WHOLE_SUIT << self.cards[-place] // 13 * 13) or hand

    def _play(self, card: int, contract: Contract) -> None:
        seat, place = self.turn, len(self.cards) % 4
        if not self._playable() >> card & 1:
            fault = "a player revokes" if self.hand(seat) >> card & 1 else "a card is not held"
            trick = len(self.cards) // 4 + 1
            raise BridgeError(f"{fault}: {SEATS[seat]}'s {CARDS[card]} in trick {trick}")
        if place == 0 or beats(card, self.best, contract.bid % 5):
            self.best, self.winner = card, seat
        self.cards.append(card)
        self.players.append(seat)
        self.gone |= 1 << card
        if place == 3:
            self.tricks[self.winner % 2] += 1
            self.turn = self.winner
        else:
            self.turn = (seat + 1) % 4
