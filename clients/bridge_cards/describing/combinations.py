"""Suit combinations: the tricks that each side can expect from one suit, after each card.

One suit is played out alone, with perfect play and free entries, for every way that its hidden
cards can lie. Seats count clockwise from the player. A layout is a 1 followed by the seat of each
card still in play, two bits each, with the lowest card last.
"""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from brain import compiled

_SLOTS = 2**22 - 3
KNOWN = np.zeros(_SLOTS, np.int32)
"""Solved layouts, each with its tricks in the last four bits. A newer one takes the slot."""


@compiled
def _tricks(
    layout: int, size: int, seat: int, to_play: int, gone: int, top: int, known: NDArray[np.int32]
) -> int:
    """Tricks for seats 0 and 2, who lead to every round after this one from either hand."""
    if to_play:
        best, below, options = -1, -1, 0
        for place in range(size):
            owner = layout >> 2 * place & 3
            # Worth trying: the lowest card, and the lowest of each run that beats the table.
            if owner == seat and below != seat and (options == 0 or place > top):
                after = gone | 1 << place
                won = _tricks(
                    layout, size, seat + 1 & 3, to_play - 1, after, max(top, place), known
                )
                if best < 0 or (won < best if seat & 1 else won > best):
                    best = won
                options += 1
                if to_play == 1 and place > top:
                    break
            below = owner
        return (
            best if options else _tricks(layout, size, seat + 1 & 3, to_play - 1, gone, top, known)
        )

    won = int(top >= 0 and layout >> 2 * top & 1 == 0)
    rest, left, holders = 1, 0, 0
    for place in range(size - 1, -1, -1):
        if not gone >> place & 1:
            owner = layout >> 2 * place & 3
            rest, left, holders = rest << 2 | owner, left + 1, holders | 1 << owner
    entry = known[rest % _SLOTS]
    if entry >> 4 == rest:
        return won + int(entry & 15)
    best = 0
    for leader in (0, 2):
        if holders >> leader & 1:
            # Cached code cannot find a recursive call that numba has specialised for literals.
            fresh: Any = np.int64(4), np.int64(0), np.int64(-1)
            best = max(best, _tricks(rest, left, leader, fresh[0], fresh[1], fresh[2], known))
    known[rest % _SLOTS] = rest << 4 | best
    return won + best


# One version for all callers: numba crashes on loading several of a recursive function.
cast(Any, _tricks).compile("int64(int64, int64, int64, int64, int64, int64, int32[::1])")
cast(Any, _tricks).disable_compile()


@compiled
def _ways(count: int, chosen: int) -> float:
    ways = 1.0 if 0 <= chosen <= count else 0.0
    for at in range(chosen):
        ways *= (count - at) / (at + 1)
    return ways


@compiled
def expected_tricks(
    seen: tuple[int, int, int, int],
    hidden: int,
    holders: tuple[int, int],
    room: tuple[int, int],
    unseen: int,
    table: int,
    to_play: int,
    known: NDArray[np.int32],
) -> NDArray[np.float64]:
    """Our tricks and theirs, as a row for each rank of seat 0 and a last row for playing none.

    `seen` is each seat's visible holding, with its card on the `table`. The two `holders` share the
    `hidden` holding; each has `room` for that many of the `unseen` cards of all suits. `to_play`
    is how many follow seat 0 in this round, or -1 if its card is thrown on another suit.
    """
    ranks, seats, runs = np.empty(13, np.int64), np.empty(13, np.int64), np.zeros(14, np.int64)
    size = run_count = gone = 0
    top = -1
    for rank in range(13):
        seat = -1 if hidden >> rank & 1 else 4
        for at in range(4):
            seat = at if seen[at] >> rank & 1 else seat
        if seat == 4:
            continue
        if seat < 0:  # hidden cards that touch are alike, so only their number in each hand counts
            run_count += size == 0 or seats[size - 1] >= 0
            runs[run_count] += 1
        if table >> rank & 1:
            gone, top = gone | 1 << size, size
        ranks[size], seats[size] = rank, seat
        size += 1

    totals, weights = np.zeros((14, 2)), 0.0
    count = runs.sum()
    for split in range(np.prod(runs + 1)):
        ours, theirs, weight, first, run, quota = 1 << 2 * size, 1 << 2 * size, 1.0, 0, 0, 0
        for place in range(size):
            seat = seats[place]
            if seat < 0:
                if place == 0 or seats[place - 1] >= 0:
                    run += 1
                    split, quota = divmod(split, runs[run] + 1)
                    weight *= _ways(runs[run], quota)
                    first += quota
                seat = holders[0] if quota > 0 else holders[1]
                quota -= 1
            ours |= seat << 2 * place
            theirs |= (seat + 1 & 3) << 2 * place
        if first > room[0] or count - first > room[1]:
            continue
        if room[0] and room[1]:
            weight *= _ways(int(unseen - count), room[0] - first)
        weights += weight
        we = they = 0
        for place in range(size + 1):
            if place == size:
                we = _tricks(ours, size, 0, 0, 0, -1, known)
                they = _tricks(theirs, size, 0, 0, 0, -1, known)
            elif seats[place] != 0:
                continue
            elif place == 0 or seats[place - 1] != 0:
                after, best = gone | 1 << place, max(top, place) if to_play >= 0 else -1
                we = _tricks(ours, size, 1, max(to_play, 0), after, best, known)
                they = _tricks(theirs, size, 2, max(to_play, 0), after, best, known)
            row = 13 if place == size else ranks[place]
            totals[row, 0] += weight * we
            totals[row, 1] += weight * they
    return totals / weights if weights else totals
