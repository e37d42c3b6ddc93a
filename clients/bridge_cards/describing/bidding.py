"""Features of a hand and an auction, and of each legal call."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from brain import Percept, Value

from ..auction import CALLS, NO_BID, PASS, last_bid, legal_calls
from ..cards import (
    ACE,
    HEARTS,
    KING,
    NOTRUMP,
    QUEEN,
    SPADES,
    SUIT_NAMES,
    TEN,
    holdings,
    points_in,
)
from ..game import Game
from .meanings import Meaning, Reading, points_needed, read_auction

_GAME_LEVELS = (5, 5, 4, 4, 3)
_PLAYERS = ("my", "left", "partner", "right")


class _Hand:
    """Lists go by strain, so that notrump has an entry too."""

    def __init__(self, cards: int) -> None:
        self.suits = (*holdings(cards), 0)
        self.lengths = [held.bit_count() for held in self.suits]
        self.shape = sorted(self.lengths[:4], reverse=True)
        self.points = sum(map(points_in, self.suits))
        self.losers = sum(map(_losers, self.suits))
        self.aces, self.kings, self.tens = (
            sum(held >> rank & 1 for held in self.suits) for rank in (ACE, KING, TEN)
        )

    def worth(self, strain: int) -> float:
        """Points, with long suits counted in notrump and short ones where there are trumps."""
        value = self.points + 0.4 * self.aces + 0.25 * self.tens - 0.6
        if strain == NOTRUMP:
            return value + 0.5 * max(self.shape[0] - 4, 0)
        short = sum(max(3 - self.lengths[suit], 0) ** 1.4 for suit in range(4) if suit != strain)
        return round(value + min(short, 2 * self.lengths[strain] - 4) - 1, 0)


def describe_calls(game: Game, moves: Mapping[str, int]) -> tuple[Percept, dict[str, Percept]]:
    calls, hand = tuple(game.calls), _Hand(game.hand(game.turn))
    reading = read_auction(calls)
    fits = [hand.lengths[suit] + reading.partner.lengths[suit] for suit in range(4)]
    trumps = max(range(4), key=lambda suit: (reading.ours(suit), suit))
    keycards = hand.aces + (hand.suits[trumps] >> KING & 1)
    # Roman key cards, with the first two steps either way round, since both are played.
    answers = ((1, 2), (2, 1), (4, 0) if hand.suits[trumps] >> QUEEN & 1 else (3, 0))[keycards % 3]
    strains = [_strain_features(hand, reading, fits, strain) for strain in range(5)]
    together = [hand.worth(strain) + reading.partner.points for strain in range(5)]
    options: dict[str, Percept] = {}
    for name, (call, bid, meaning, about) in zip(moves, _call_features(calls), strict=True):
        strain = bid % 5
        lacking = 0
        for suit, promised in meaning.lengths.items():
            if promised > hand.lengths[suit]:
                lacking += promised - hand.lengths[suit]
        answer = None
        if meaning.kind == "ace answer":
            answer = 2 * (call - reading.bid == answers[0]) + (call - reading.bid == answers[1])
        options[name] = {
            **about,
            **strains[strain],
            "points_over_promise": hand.points - meaning.least,
            "points_under_limit": meaning.most - hand.points,
            "cards_short_of_promise": lacking,
            "points_to_spare": round(together[strain] - points_needed(max(bid, 0))),
            "trumps_to_spare": fits[strain] - bid // 5 - 7 if strain < NOTRUMP else None,
            "shows_my_keycards": answer,
        }
    return _percept(game, hand, reading, fits, keycards), options


@lru_cache(maxsize=512)
def _call_features(calls: tuple[int, ...]) -> list[tuple[int, int, Meaning, Percept]]:
    """Each legal call, the bid that would stand after it, and what needs no look at the hand."""
    reading = read_auction(calls)
    described = []
    for call in legal_calls(calls):
        meaning = reading.meaning(call)
        bid = call if call < PASS else reading.bid
        about: Percept = {
            "meaning": meaning.kind,
            "call": call,
            "steps": call - reading.bid if call < PASS else PASS - call,
            "jump": reading.jump(call) if call < PASS else -1,
            "bid_level": bid // 5 + 1,
            "levels_over_game": bid // 5 + 1 - _GAME_LEVELS[bid % 5],
        }
        described.append((call, bid, meaning, about))
    return described


def _strain_features(hand: _Hand, reading: Reading, fits: Sequence[int], strain: int) -> Percept:
    held, length = hand.suits[strain], hand.lengths[strain]
    others = [suit for suit in range(4) if suit != strain]
    unshown = [hand.lengths[suit] for suit in others if reading.me.lengths[suit] < 3]
    latest = [player.bids[-1] if player.bids else PASS for player in (reading.me, reading.partner)]
    return {
        "strain": strain,
        "length": length,
        "strain_points": points_in(held),
        "strain_honours": (held >> TEN).bit_count(),
        "strain_stoppers": _stoppers(held),
        "strain_control": 2 if held >> ACE or not held else int(held >> KING > 0 or length == 1),
        "longer_than_others": length - max(hand.lengths[suit] for suit in others),
        "longer_than_unshown": length - max(unshown, default=0),
        "longer_than_higher": length - max(hand.lengths[strain + 1 :], default=0),
        "length_shown": reading.me.lengths[strain],
        "length_unshown": length - reading.me.lengths[strain],
        "partner_length": reading.partner.lengths[strain],
        "their_length": reading.theirs(strain),
        "fit": length + reading.partner.lengths[strain],
        "fit_over_others": length + reading.partner.lengths[strain] - max(fits[s] for s in others),
        "my_last_strain": latest[0] < PASS and latest[0] % 5 == strain,
        "partner_last_strain": latest[1] < PASS and latest[1] % 5 == strain,
        "worth": hand.worth(strain) // 0.5 / 2,
    }


def _percept(
    game: Game, hand: _Hand, reading: Reading, fits: Sequence[int], keycards: int
) -> Percept:
    calls, me, partner = game.calls, reading.me, reading.partner
    bid, ago, doubled = last_bid(calls)
    theirs = [suit for suit in range(4) if reading.theirs(suit) >= 3 and reading.ours(suit) < 5]
    unbid = [suit for suit in range(4) if reading.theirs(suit) < 3 and partner.lengths[suit] < 3]
    opener = next((at for at, call in enumerate(calls) if call != PASS), None)
    percept: dict[str, Value] = {
        "phase": "bid",
        "vulnerable": game.board.vulnerable(game.turn),
        "they_are_vulnerable": game.board.vulnerable(game.turn + 1),
        "points": hand.points,
        "doubled": doubled,
        "calls_made": len(calls),
        "standing_bid": bid,
        "calls_since_bid": ago,
        "opener": None if opener is None else (opener - len(calls)) % 4,
        "opening": NO_BID if opener is None else calls[opener],
        "passed_hand": len(calls) >= 4 and (opener is None or opener > len(calls) % 4),
        "forced_to_bid": partner.latest.forcing and calls[-1] == PASS,
        "longest": hand.shape[0],
        "second_longest": hand.shape[1],
        "shortest": hand.shape[3],
        "imbalance": sum(length * length for length in hand.shape),
        "rule_of_twenty": hand.points + hand.shape[0] + hand.shape[1],
        "losers": hand.losers,
        "controls": 2 * hand.aces + hand.kings,
        "keycards": keycards,
        "longer_major": max(hand.lengths[HEARTS], hand.lengths[SPADES]),
        "best_fit": max(fits),
        "best_major_fit": max(fits[HEARTS], fits[SPADES]),
        "agreed_fit": max(map(reading.ours, range(4))),
        "their_fit": max(reading.left.lengths[s] + reading.right.lengths[s] for s in range(4)),
        "unshown_points": hand.points - me.least,
        "joint_points": round(hand.points + partner.points),
        "joint_most": hand.points + partner.most,
        "joint_shown": me.least + partner.least,
        "their_points": round(reading.left.points + reading.right.points),
        "length_in_their_suit": min((hand.lengths[suit] for suit in theirs), default=None),
        "points_in_their_suits": sum(points_in(hand.suits[suit]) for suit in theirs),
        "stoppers_in_their_suit": min((_stoppers(hand.suits[s]) for s in theirs), default=None),
        "shortest_unbid": min((hand.lengths[suit] for suit in unbid), default=None),
        "stoppers_in_unbid": min((_stoppers(hand.suits[suit]) for suit in unbid), default=None),
        "longest_unbid_major": max((hand.lengths[s] for s in unbid if s >= HEARTS), default=None),
    }
    percept.update(zip(SUIT_NAMES, hand.lengths, strict=False))
    for who, player in zip(_PLAYERS, reading.players, strict=True):
        percept[f"{who}_meaning"] = player.latest.kind
        percept[f"{who}_bids"] = len(player.bids)
        percept[f"{who}_last_bid"] = player.bids[-1] if player.bids else NO_BID
        percept[f"{who}_least"] = player.least
    for suit, name in enumerate(SUIT_NAMES):
        percept[f"{name}_points"] = points_in(hand.suits[suit])
        percept[f"partner_{name}"] = partner.lengths[suit]
        percept[f"shown_{name}"] = me.lengths[suit]
        percept[f"their_{name}"] = reading.theirs(suit)
    # A convention is a matter of the very calls, whatever we take them to mean.
    named = [CALLS[call] for call in calls[len(calls) if opener is None else opener :]]
    for ago, who in enumerate(reversed(_PLAYERS), 1):
        percept[f"{who}_call"] = named[-ago] if ago <= len(named) else "none"
    percept["our_calls"] = " ".join(named[len(named) % 2 :: 2][-3:]) or "none"
    percept["latest_calls"] = " ".join(named[-4:]) or "none"
    if bid != NO_BID:
        percept["standing_length"] = hand.lengths[bid % 5]
        percept["standing_over_game"] = bid // 5 + 1 - _GAME_LEVELS[bid % 5]
    else:
        percept["standing_length"] = percept["standing_over_game"] = None
    percept["my_first_bid"] = me.bids[0] if me.bids else NO_BID
    percept["partner_first_bid"] = partner.bids[0] if partner.bids else NO_BID
    percept["partner_most"] = partner.most
    return percept


@cache
def _losers(held: int) -> int:
    """The losing-trick count: top honours missing, in the first three rounds."""
    rounds = min(held.bit_count(), 3)
    return rounds - (held >> 13 - rounds).bit_count()


@cache
def _stoppers(held: int) -> int:
    """Honours with enough cards beside them to outlast the higher ones."""
    guarded = (held.bit_count() > ACE - rank for rank in range(TEN, 13) if held >> rank & 1)
    return sum(guarded)
