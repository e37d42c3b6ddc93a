"""Finding where to divide a column. Plain loops only, since those compile quickly."""

from functools import cache
from math import lgamma, log

import numpy as np

from brain.ml.arrays import Codes, Floats, Mask
from brain.support.compiled import compiled

BELOW, BELOW_OR_UNSEEN, EQUAL, SEEN = range(4)
ZERO_PRICE = 1.5
"""Nats to name zero as a threshold, which experts use far more than any other."""
_PRIOR = 0.1

# A code gives the nats of a group's labels as a sum of terms: row 0 for each label's count, and
# row 1 for their total. It has a column for every count of up to so many bits.


@cache
def entropy_code(bits: int) -> Floats:
    counts = np.arange(2**bits + 2.0)
    return np.outer([-1, 1], counts * np.log(np.maximum(counts, 1)))


@cache
def dirichlet_code(bits: int, kinds: int, prior: float) -> Floats:
    """Unlike the entropy, this pays for learning each group's shares."""
    rising = np.log(np.add.outer([prior, kinds * prior], np.arange(2**bits + 1))).cumsum(axis=1)
    return np.pad(rising * [[-1], [1]], ((0, 0), (1, 0)))


@compiled
def sweep(
    order: Codes, slots: Codes, kinds: int, code: Floats, tally: Codes, savings: Floats
) -> None:
    """Move rows from right to left in this order, and note the nats saved after each.

    A row's slot is `cell * (kinds + 1) + label`, or negative to leave it out. `tally` has the
    counts on the left and on the right by slot, with each cell's total after its labels.
    """
    saved, left, right = 0.0, tally[0], tally[1]
    for at in range(len(order)):
        slot = slots[order[at]]
        if slot >= 0:
            for term in range(2):
                here, there = left[slot], right[slot]
                saved += code[term, here] - code[term, here + 1]
                saved += code[term, there] - code[term, there - 1]
                left[slot], right[slot] = here + 1, there - 1
                slot = kinds if len(left) == kinds + 1 else slot + kinds - slot % (kinds + 1)
        savings[at] = saved


@compiled
def best_cut(
    rising: Floats, order: Codes, slots: Codes, kinds: int, code: Floats, counts: Codes
) -> tuple[float, int]:
    """The nats that the best threshold saves within cells, and the last place below it, or -1.

    `rising` has the values in `order`, and `counts` all the rows by slot.
    """
    tally, savings = np.zeros((2, len(counts)), np.int32), np.empty(len(order))
    for slot in range(len(counts)):
        tally[1, slot] = counts[slot]
    sweep(order, slots, kinds, code, tally, savings)
    most, where = 1e-9, -1
    for at in range(len(order) - 1):
        if savings[at] > most and rising[at] == rising[at] and rising[at] != rising[at + 1]:
            most, where = savings[at], at
    return most, where


def slot_counts(slots: Codes, cells: int, kinds: int) -> Codes:
    counts = np.bincount(slots[slots >= 0], minlength=cells * (kinds + 1)).reshape(-1, kinds + 1)
    counts[:, -1] = counts.sum(axis=1)
    return counts.ravel().astype(np.int32)


@compiled
def best_split(
    values: Floats, order: Codes, labels: Codes, categorical: bool, counts: Codes, code: Floats
) -> tuple[float, float, int, float, float]:
    """The best way for a tree to divide the rows in `order`, whose labels have these counts.

    Returns the nats saved less the price, that price, the kind, and the values either side.
    """
    size = seen = len(order)
    while seen and values[order[seen - 1]] != values[order[seen - 1]]:
        seen -= 1
    ends, levels = np.empty(seen, np.int32), 0
    for at in range(seen):
        ends[levels] = at
        levels += at + 1 == seen or values[order[at]] != values[order[at + 1]]
    kinds, price = len(counts) - 1, log(levels - 1) if levels > 1 else 0.0
    tally, savings = np.empty((2, kinds + 1), np.int32), np.empty(size)
    sheet = labels, counts, code, tally, savings
    best = (-1e300, 0.0, -1, 0.0, 0.0)

    if 0 < seen < size:
        best = (_saved_by(order[seen:], *sheet), 0.0, SEEN, 0.0, 0.0)
    for kind in range(0 if categorical or levels < 2 else 2 if seen < size else 1):
        head_start = _saved_by(order[seen if kind == BELOW_OR_UNSEEN else size :], *sheet)
        sweep(order[:seen], labels, kinds, code, tally, savings)
        for at in ends[: levels - 1]:
            saved = savings[at] + head_start
            if saved - min(price, ZERO_PRICE) > best[0]:
                low, high = values[order[at]], values[order[at + 1]]
                own = min(price, ZERO_PRICE) if low <= 0 < high else price
                if saved - own > best[0] + 1e-9:
                    best = (saved - own, own, kind, low, high)
    for level in range(levels if levels > 1 else 0):
        first, stop = ends[level - 1] + 1 if level else 0, ends[level] + 1
        common = 0 < level < levels - 1 and stop - first > max(2, size / 20)
        if categorical or common:
            saved = _saved_by(order[first:stop], *sheet) - price
            if saved > best[0] + 1e-9:
                best = (saved, price, EQUAL, values[order[first]], 0.0)
    return best


@compiled
def _saved_by(
    rows: Codes, labels: Codes, counts: Codes, code: Floats, tally: Codes, savings: Floats
) -> float:
    """By putting just these rows on the left, where `tally` then has them."""
    for slot in range(len(counts)):
        tally[0, slot], tally[1, slot] = 0, counts[slot]
    sweep(rows, labels, len(counts) - 1, code, tally, savings)
    return savings[len(rows) - 1] if len(rows) else 0.0


@compiled
def leaf_cost(counts: Floats) -> float:
    """Nats to describe a leaf's labels: as one label with slips, or as a free mixture."""
    kinds = len(counts)
    total = most = mixture = 0.0
    for count in counts:
        if count > 0:
            total += count
            most = count if count > most else most
            mixture -= lgamma(count + _PRIOR) - lgamma(_PRIOR)
    if total == 0 or kinds < 2:
        return 0.0
    mixture += lgamma(total + kinds * _PRIOR) - lgamma(kinds * _PRIOR)
    slips = total - most
    slipping = log(kinds) + slips * log(kinds - 1) + lgamma(total + 1 + _PRIOR)
    slipping += lgamma(_PRIOR) - lgamma(1 + _PRIOR) - lgamma(slips + _PRIOR) - lgamma(most + 1)
    return slipping if slipping < mixture else mixture


@compiled
def partition(orders: Codes, start: int, stop: int, goes_left: Mask, spare: Codes) -> None:
    """Move the rows that go left to the front of each column's order, which stays sorted."""
    for column in range(len(orders)):
        order = orders[column]
        left, right = start, 0
        for at in range(start, stop):
            row = order[at]
            order[left] = spare[right] = row
            left += goes_left[row]
            right += 1 - goes_left[row]
        for at in range(right):
            order[left + at] = spare[at]
