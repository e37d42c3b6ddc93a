"""What calls usually promise in natural systems.

The experts' systems differ and are not on record, so this is a rough common reading. It only
describes calls: how far to trust it, and what to bid, is for the learner to find.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from ..auction import DOUBLE, NO_BID, PASS, REDOUBLE, last_bid
from ..cards import CLUBS, DIAMONDS, HEARTS, NOTRUMP, SPADES

_BALANCED = dict.fromkeys(range(4), 2)
_ARTIFICIAL = {"stayman", "transfer", "cue bid", "ace answer", "control", "splinter", "denial"}


@dataclass(frozen=True, slots=True)
class Meaning:
    kind: str
    least: int = 0
    most: int = 24
    lengths: Mapping[int, int] = field(default_factory=dict)
    forcing: bool = False


@dataclass(frozen=True, slots=True)
class Shown:
    """What all of one player's calls have promised."""

    least: int = 0
    most: int = 24
    lengths: tuple[int, ...] = (0, 0, 0, 0, 0)
    """By strain, with none in notrump."""
    bids: tuple[int, ...] = ()
    """Its calls other than passes."""
    latest: Meaning = Meaning("none")
    opened: bool = False

    @property
    def points(self) -> float:
        """A guess: hands are mostly near the bottom of their range."""
        return self.least + min(self.most - self.least, 8 if self.bids else 16) * 0.4

    def after(self, call: int, meaning: Meaning, opens: bool) -> Shown:
        least = max(self.least, min(meaning.least, self.most))
        return Shown(
            least,
            min(self.most, max(meaning.most, least + 2)),
            tuple(max(had, meaning.lengths.get(at, 0)) for at, had in enumerate(self.lengths)),
            self.bids if call == PASS else (*self.bids, call),
            meaning,
            self.opened or opens,
        )


@dataclass(frozen=True, slots=True)
class Reading:
    """An auction so far, from the seat that calls next."""

    me: Shown = Shown()
    left: Shown = Shown()
    partner: Shown = Shown()
    right: Shown = Shown()
    bid: int = NO_BID

    @property
    def players(self) -> tuple[Shown, Shown, Shown, Shown]:
        return self.me, self.left, self.partner, self.right

    def theirs(self, strain: int) -> int:
        return max(self.left.lengths[strain], self.right.lengths[strain])

    def ours(self, strain: int) -> int:
        return self.me.lengths[strain] + self.partner.lengths[strain]

    def jump(self, bid: int) -> int:
        return (bid - self.bid - 1) // 5

    def meaning(self, call: int) -> Meaning:
        if call == PASS:
            return self._pass()
        if call == DOUBLE:
            return self._double()
        if call == REDOUBLE:
            return Meaning("redouble", 9)
        level, strain = call // 5 + 1, call % 5
        if self.bid == NO_BID:
            return _opening(level, strain)
        if convention := self._convention(call):
            return convention
        return self._notrump(level, self.jump(call)) if strain == NOTRUMP else self._suit(call)

    def _pass(self) -> Meaning:
        if self.bid == NO_BID:
            return Meaning("pass", most=11)
        if self.me.bids:
            return Meaning("pass", most=self.me.least + 5)
        if self.partner.opened and self.partner.bids[0] < 5:
            return Meaning("pass", most=9 if self.right.bids or self.bid == NOTRUMP else 5)
        return Meaning("pass", most=11 if self.partner.bids else 15)

    def _double(self) -> Meaning:
        level, strain = self.bid // 5 + 1, self.bid % 5
        unbid = [suit for suit in range(4) if self.theirs(suit) < 3 and not self.ours(suit)]
        if strain == NOTRUMP:
            return Meaning("penalty double", 0 if self.partner.bids or level > 1 else 14)
        if self.right.latest.kind in _ARTIFICIAL:
            return Meaning("lead double", 0, 24, {strain: 4})
        if level > 4 or max(map(self.ours, range(4))) >= 8:
            return Meaning("penalty double", self.me.least + 2)
        if not self.me.bids and not self.partner.bids:
            return Meaning("takeout double", 10 + level, 24, dict.fromkeys(unbid, 3), True)
        if not self.me.bids:
            majors = {suit: 4 for suit in unbid if suit >= HEARTS}
            return Meaning("negative double", 5 + level, 24, majors, True)
        if self.me.opened and len(self.me.bids) == 1 and self.partner.bids in ((2,), (3,)):
            return Meaning("support double", 12, 24, {self.partner.bids[0]: 3}, True)
        return Meaning("competitive double", self.me.least + 3, forcing=True)

    def _convention(self, bid: int) -> Meaning | None:
        asked, steps, strain = self.partner.latest.kind, bid - self.bid, bid % 5
        if bid == 19 and self.partner.bids and self.partner.bids[-1] % 5 != NOTRUMP:
            return Meaning("ace ask", 30 - self.partner.least, forcing=True)
        if not self.partner.bids or self.partner.bids[-1] != self.bid:
            return None
        if asked == "ace ask" and steps <= 5:
            return Meaning("ace answer", forcing=True)
        if asked == "strong notrump" and steps == 1:
            return Meaning("stayman", max(23 - self.partner.least, 0), forcing=True)
        if asked == "strong notrump" and strain in (DIAMONDS, HEARTS):
            if steps < 5 or bid // 5 == 3:
                return Meaning("transfer", 0, 24, {strain + 1: 5 if steps < 5 else 6}, True)
        elif asked == "strong notrump" and bid in (8, 9):
            return Meaning("minor transfer", forcing=True)
        if asked == "stayman" and steps <= 3:
            return Meaning("denial") if steps == 1 else Meaning("major answer", 0, 24, {strain: 4})
        if asked in ("transfer", "minor transfer") and steps == 1:
            return Meaning("completion")
        if asked == "strong opening" and steps == 1:
            return Meaning("waiting", forcing=True)
        if asked == "multi" and steps <= 3:
            return Meaning("relay", 14, forcing=True) if steps == 3 else Meaning("pass or correct")
        return None

    def _notrump(self, level: int, jump: int) -> Meaning:
        me, partner = self.me, self.partner
        if not me.bids and not partner.bids:
            if level in (2, 4) and (jump or level == 4):
                lowest = [suit for suit in range(4) if self.theirs(suit) < 3][:2]
                return Meaning("two suits", 7, 16, dict.fromkeys(lowest, 5), True)
            return Meaning("strong notrump", 15, 18, _BALANCED)
        if me.latest.kind == "strong opening" and level == 2:
            return Meaning("strong notrump", 22, 24, _BALANCED)
        if me.opened and len(me.bids) == 1 and level <= 2:
            least, most = (18, 19) if jump else (12, 14 if level == 1 else 18)
            return Meaning("notrump rebid", least, most, _BALANCED)
        if level == 1:
            return Meaning("notrump response", 6, 11)
        if level == 2 and jump and not me.bids and partner.bids in ((2,), (3,)):
            return Meaning("notrump raise", 11, 24, {partner.bids[0]: 4}, True)
        needed = _points_for(level, NOTRUMP) - round(partner.points)
        return Meaning("notrump", needed, needed + (2 if level == 2 else 5))

    def _suit(self, bid: int) -> Meaning:
        me, partner = self.me, self.partner
        level, suit, jump = bid // 5 + 1, bid % 5, self.jump(bid)
        mine, partners = me.lengths[suit], partner.lengths[suit]
        if self.theirs(suit) >= 4 - (not partners and not mine) and mine + partners < 5:
            if not me.bids and not partner.bids:
                majors = {major: 5 for major in (HEARTS, SPADES) if major != suit}
                return Meaning("two suits", 7, 24, majors, True)
            longest = max(range(4), key=partner.lengths.__getitem__)
            support = {longest: 3} if partner.lengths[longest] >= 5 and not me.bids else {}
            return Meaning("cue bid", max(me.least + 3, 10), 24, support, True)
        needed = _points_for(level, suit) - round(partner.points)
        if partners >= 3:
            length = {suit: min(8 - partners + (jump > 0), 4 + (partners == 3))}
            if partner.latest.kind == "takeout double":
                return Meaning("advance", 8 * (jump > 0), 11 if jump else 8, {suit: 4})
            if (self.left.bids or self.right.bids) and level <= 4:
                return Meaning("contested raise", min(needed, me.least + 6), needed + 3, length)
            return Meaning("raise", needed, needed + 3, length)
        if mine >= 3:
            length = {suit: min(max(mine + 1, 5 + jump), 7)}
            return Meaning("rebid", me.least + 4 * (jump > 0), me.least + 5 + 3 * jump, length)
        if not me.bids and not partner.bids:
            if jump:
                return Meaning("jump overcall", 5, 11, {suit: min(level + 4, 7)})
            return Meaning("overcall", 5 + 3 * min(level, 3), 17, {suit: 5})
        return self._new_suit(level, suit, jump)

    def _new_suit(self, level: int, suit: int, jump: int) -> Meaning:
        me, partner = self.me, self.partner
        agreed = max(range(4), key=self.ours)
        if self.ours(agreed) >= 8 and me.lengths[agreed] and partner.lengths[agreed]:
            return Meaning("control" if level > 3 else "game try", me.least + 2, forcing=True)
        if jump >= 2 and partner.bids and partner.bids[-1] < 10 and level <= 4:
            return Meaning("splinter", 11, 24, {partner.bids[-1] % 5 % 4: 4}, True)
        if not me.bids:
            if jump:
                return Meaning("jump shift", 5, 24, {suit: 5})
            length = 5 if level > 1 and suit >= HEARTS else 4
            return Meaning("response", 6 if level == 1 else 10, 24, {suit: length}, True)
        if sum(max(me.lengths[at], partner.lengths[at]) >= 3 for at in range(4)) == 3:
            return Meaning("fourth suit", me.least + 4, forcing=True)
        if partner.latest.kind == "notrump rebid" and level == 2 and suit <= DIAMONDS:
            return Meaning("checkback", 10, forcing=True)
        if jump or (level > 1 and 5 * (level - 2) + suit > me.bids[0]):
            return Meaning("reverse", me.least + 4, 24, {suit: 4}, True)
        return Meaning("second suit", 0, 24, {suit: 4}, not me.opened)


def _opening(level: int, strain: int) -> Meaning:
    if strain == NOTRUMP:
        if level > 2:
            return Meaning("gambling", 9, 13)
        return Meaning("strong notrump", *((15, 17) if level == 1 else (20, 21)), _BALANCED)
    if level == 1:
        return Meaning("opening", 11, 21, {strain: (3, 4, 5, 5)[strain]})
    if (level, strain) == (2, CLUBS):
        return Meaning("strong opening", 20, forcing=True)
    if (level, strain) == (2, DIAMONDS):
        return Meaning("multi", 5, 11)
    return Meaning("preempt", 5, 10, {strain: min(level + 4, 7)})


def _points_for(level: int, strain: int) -> int:
    """The high cards that a partnership usually has for a contract."""
    return ((19, 23, 25, 29, 31, 32, 36) if strain == NOTRUMP else (16, 19, 22, 24, 27, 30, 34))[
        level - 1
    ]


def points_needed(bid: int) -> int:
    return _points_for(bid // 5 + 1, bid % 5)


@lru_cache(maxsize=4096)
def read_auction(calls: tuple[int, ...]) -> Reading:
    if not calls:
        return Reading()
    before, call = read_auction(calls[:-1]), calls[-1]
    opens = before.bid == NO_BID and call != PASS
    caller = before.me.after(call, before.meaning(call), opens)
    return Reading(before.left, before.partner, before.right, caller, last_bid(calls)[0])
