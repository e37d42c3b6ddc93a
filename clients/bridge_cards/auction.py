"""Calls, the contract that they reach, and its duplicate score.

A bid is `5 * (level - 1) + strain`, from 1C (0) to 7NT (34).
"""

from collections.abc import Sequence
from dataclasses import dataclass

from .cards import HEARTS, NOTRUMP, BridgeError

STRAINS = ("C", "D", "H", "S", "NT")
PASS, DOUBLE, REDOUBLE = 35, 36, 37
NO_BID = -1
CALLS = (*(f"{level}{strain}" for level in range(1, 8) for strain in STRAINS), "Pass", "X", "XX")

CALL_NAMED = {name.upper(): call for call, name in enumerate(CALLS)} | {
    **{f"{level}N": 5 * level - 1 for level in range(1, 8)},
    **dict.fromkeys(("P", "PAS"), PASS),
    **dict.fromkeys(("D", "DBL", "DOUBLE"), DOUBLE),
    **dict.fromkeys(("R", "RDBL", "REDOUBLE"), REDOUBLE),
}


def parse_call(text: str) -> int:
    """`3NT`, `3n`, `pass`, `p`, `X`, `d`, and so on."""
    call = CALL_NAMED.get(text.upper())
    if call is None:
        raise BridgeError(f"a call is unreadable: {text!r:.20}")
    return call


@dataclass(frozen=True, slots=True)
class Contract:
    bid: int
    declarer: int
    doubled: int = 0
    """1 if doubled, 2 if redoubled."""

    @property
    def level(self) -> int:
        return self.bid // 5 + 1

    @property
    def strain(self) -> int:
        return self.bid % 5

    @property
    def target(self) -> int:
        """The tricks that declarer needs."""
        return self.level + 6

    @property
    def dummy(self) -> int:
        return self.declarer ^ 2

    def __str__(self) -> str:
        return CALLS[self.bid] + "X" * self.doubled

    def score(self, tricks: int, vulnerable: bool) -> int:
        """Declarer's duplicate score (Law 77)."""
        over = tricks - self.target
        if over < 0:
            return -self._penalty(-over, vulnerable)
        each = 30 if self.strain >= HEARTS else 20
        bid = (each * self.level + 10 * (self.strain == NOTRUMP)) << self.doubled
        bonus = (500 if vulnerable else 300) if bid >= 100 else 50
        slam = {6: (500, 750), 7: (1000, 1500)}.get(self.level, (0, 0))[vulnerable]
        overtrick = self.doubled * (200 if vulnerable else 100) or each
        return bid + bonus + slam + 50 * self.doubled + over * overtrick

    def _penalty(self, down: int, vulnerable: bool) -> int:
        if not self.doubled:
            return down * (100 if vulnerable else 50)
        if vulnerable:
            return (300 * down - 100) * self.doubled
        return (200 * down - 100 + 100 * max(down - 3, 0)) * self.doubled


def last_bid(calls: Sequence[int]) -> tuple[int, int, int]:
    """The highest bid, how many calls ago it was made, and 0, 1 or 2 for how it is doubled."""
    doubled = 0
    for ago, call in enumerate(reversed(calls), 1):
        if call < PASS:
            return call, ago, doubled
        if call != PASS:
            doubled += 1
    return NO_BID, 0, 0


def legal_calls(calls: Sequence[int]) -> list[int]:
    """Pass, then a double or redouble if one is allowed, then the bids from the lowest."""
    bid, ago, doubled = last_bid(calls)
    theirs = ago % 2 == 1
    penalty = [DOUBLE + doubled] if bid != NO_BID and doubled == (0 if theirs else 1) else []
    return [PASS, *penalty, *range(bid + 1, PASS)]


def is_legal(call: int, calls: Sequence[int]) -> bool:
    return call > last_bid(calls)[0] if call < PASS else call in legal_calls(calls)


def has_ended(calls: Sequence[int]) -> bool:
    return len(calls) >= 4 and calls[-1] == calls[-2] == calls[-3] == PASS


def contract_of(calls: Sequence[int], dealer: int) -> Contract | None:
    """Where the auction stands. Declarer is the first of the side to have named the strain."""
    bid, ago, doubled = last_bid(calls)
    if bid == NO_BID:
        return None
    side = range((len(calls) - ago) % 2, len(calls), 2)
    first = next(at for at in side if calls[at] < PASS and calls[at] % 5 == bid % 5)
    return Contract(bid, (dealer + first) % 4, doubled)
