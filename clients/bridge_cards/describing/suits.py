"""What one suit's cards say by themselves. A card's `place` is how many in play are higher."""

from functools import lru_cache

from brain import Percept, Value

from ..cards import TEN, points_in, ranks_of


def higher(held: int, rank: int) -> int:
    return (held >> rank + 1).bit_count()


def top_tricks(mine: int, partners: int, theirs: int) -> int:
    """Tricks that two hands can cash at once, however the other cards lie."""
    rounds = max(mine.bit_count(), partners.bit_count())
    winners = ((mine | partners) >> theirs.bit_length()).bit_count()
    return rounds if winners >= theirs.bit_count() else min(winners, rounds)


@lru_cache(maxsize=2**14)
def suit_features(mine: int, other: int, hidden: int, partnered: bool) -> Percept:
    """`other` is the second visible hand: partner's if `partnered`, else dummy's against us."""
    live, partners = mine | other | hidden, other if partnered else 0
    features: dict[str, Value] = {
        "suit_length": mine.bit_count(),
        "other_length": other.bit_count(),
        "hidden_length": hidden.bit_count(),
        "longer_than_other": mine.bit_count() - other.bit_count(),
        "joint_length": (mine | other).bit_count(),
        "suit_points": points_in(mine),
        "other_suit_points": points_in(other),
        "top_tricks": top_tricks(mine, partners, live & ~mine & ~partners),
        "my_winners": (mine >> (live & ~mine & ~partners).bit_length()).bit_count(),
        "other_winners": (other >> (hidden | (0 if partnered else mine)).bit_length()).bit_count(),
    }
    for name, held, depth in (("my", mine, 4), ("other", other, 3), ("hidden", hidden, 3)):
        ranks = ranks_of(held)
        for at in range(depth):
            features[f"{name}_place_{at + 1}"] = higher(live, ranks[at]) if at < len(ranks) else 13
    return features


@lru_cache(maxsize=2**15)
def card_features(
    rank: int, mine: int, other: int, hidden: int, table: int, dealt: int, partnered: bool
) -> Percept:
    """`table` is the suit's cards in this trick, and `dealt` my holding before any was played."""
    partners = other if partnered else 0
    rivals = hidden | table | (other & ~partners)
    # Cards are equals when no card that could matter lies between them.
    ceiling, floor = _gap(rivals | partners, rank)
    equals = mine & (1 << ceiling) - (1 << floor)
    side_ceiling, side_floor = _gap(rivals, rank)
    side_run = (1 << side_ceiling) - (1 << side_floor)
    above, below = mine >> ceiling << ceiling, mine & (1 << floor) - 1
    length, from_top = dealt.bit_count(), higher(dealt, rank)
    return {
        "rank": rank,
        "place": higher(mine | other | hidden | table, rank),
        "mine_higher": higher(mine, rank),
        "mine_lower": (mine & (1 << rank) - 1).bit_count(),
        "other_higher": higher(other, rank),
        "other_lower": (other & (1 << rank) - 1).bit_count(),
        "hidden_higher": higher(hidden, rank),
        "hidden_lower": (hidden & (1 << rank) - 1).bit_count(),
        "equals_above": higher(equals, rank),
        "equals_below": (equals & (1 << rank) - 1).bit_count(),
        "equal_to_lowest": not below,
        "side_equals": ((mine | partners) & side_run).bit_count(),
        "partner_equals": (partners & side_run).bit_count(),
        "gap_above": higher(rivals & (above & -above) - 1, rank) if above else None,
        "gap_below": ((rivals & (1 << rank) - 1) >> below.bit_length()).bit_count()
        if below
        else None,
        "dealt_higher": from_top,
        "dealt_lower": length - 1 - from_top,
        "played_higher": higher(dealt & ~mine, rank),
        "points_above": points_in(dealt >> rank + 1 << rank + 1),
        "ranks_to_next": rank + 1 - (mine & (1 << rank) - 1).bit_length(),
        "spots_higher": higher(mine & (1 << TEN) - 1, rank),
        "fourth_best": from_top == min(3, length - 1),
        "third_or_fifth": from_top == (4 if length in (5, 7) else 2 if length > 2 else 0),
    }


def _gap(rivals: int, rank: int) -> tuple[int, int]:
    """The ranks around this one that hold no rival, as the first above them and their lowest."""
    over = (rivals | 1 << 13) >> rank << rank
    return (over & -over).bit_length() - 1, (rivals & (1 << rank) - 1).bit_length()
