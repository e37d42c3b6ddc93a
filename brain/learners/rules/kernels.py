"""The compiled loops of tree growing. Plain loops only, since those compile quickly."""

from math import lgamma, log

from numba import njit

from brain.learners.rules.table import Codes, Floats, Mask

BELOW, BELOW_OR_UNSEEN, EQUAL, SEEN = range(4)
ZERO_PRICE = 1.5
"""Nats to name zero as a threshold, which experts use far more than any other."""
_PRIOR = 0.1


@njit(cache=True)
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


@njit(cache=True)
def best_split(
    values: Floats,
    order: Codes,
    labels: Codes,
    categorical: bool,
    counts: Codes,
    xlogx: Floats,
    scratch: Codes,
) -> tuple[float, float, int, float, float]:
    """The best split of the rows in `order` on one column.

    Returns the entropy left plus the price, that price, the kind, and the values either side.
    """
    size = seen = len(order)
    while seen and values[order[seen - 1]] != values[order[seen - 1]]:
        seen -= 1
    best = (1e300, 0.0, -1, 0.0, 0.0)
    levels = 0
    for at in range(1, seen):
        levels += values[order[at]] != values[order[at - 1]]
    price = log(levels) if levels else 0.0
    left, run = scratch[0], scratch[1]
    for kind in range(2 if seen < size and not categorical else 1):
        inside, parts = 0, 0.0
        for label in range(len(counts)):
            left[label] = run[label] = 0
            parts += xlogx[counts[label]]
        first = 0
        for step in range(seen - size if kind else 0, seen):
            at = step if step >= 0 else step + size  # the unobserved rows go left first
            label = labels[order[at]]
            here, there = left[label], counts[label] - left[label]
            parts += xlogx[here + 1] - xlogx[here] + xlogx[there - 1] - xlogx[there]
            left[label] += 1
            inside += 1
            value = values[order[at]]
            if step < 0 or (at + 1 < seen and values[order[at + 1]] == value):
                continue
            entropy = xlogx[inside] + xlogx[size - inside] - parts
            if at + 1 == seen:
                if inside < size and entropy <= best[0]:
                    best = (entropy, 0.0, SEEN, 0.0, 0.0)
            elif not categorical:
                above = values[order[at + 1]]
                own = ZERO_PRICE if value <= 0 < above and price > ZERO_PRICE else price
                if entropy + own < best[0]:
                    best = (entropy + own, own, kind, value, above)
            length = at + 1 - first
            inner = first > 0 and at + 1 < seen and length > 2 and length * 20 > size
            if kind == 0 and levels and (categorical or inner):
                entropy = xlogx[length] + xlogx[size - length]
                for label in range(len(counts)):
                    run[label] = 0
                for each in range(first, at + 1):
                    run[labels[order[each]]] += 1
                for label in range(len(counts)):
                    entropy -= xlogx[run[label]] + xlogx[counts[label] - run[label]]
                if entropy + price < best[0]:
                    best = (entropy + price, price, EQUAL, value, value)
            first = at + 1
    return best


@njit(cache=True)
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
