"""Exact nearest runs without a scan: a k-d tree, for runs that compare element by element.

A run is a slice of one long array of numbers, so the tree keeps only where each begins. No run in
a node is nearer than the nearest point of the node's box, which is what lets a search skip it.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from brain.learners.cases.casebase import START, Casebase, group_alike, length, ranks, width
from brain.learners.cases.retrieval import (
    SLACK,
    Allowed,
    Found,
    admit,
    loss_between,
    rounded,
    within,
)
from brain.learners.cases.similarity import EQUALITY, UNOBSERVED, Ints, Similarity
from brain.ml.arrays import Floats
from brain.support.compiled import compiled

_LEAF = 24
_SAMPLE = 16


class Runs:
    """The newest `n` elements of every case's run, as numbers."""

    def __init__(self, casebase: Casebase, similarity: Similarity, n: int) -> None:
        self.n, self.features = n, len(similarity.scales)
        self.tape, self.places = casebase.tape(n // 2)
        seen, before = self.tape[0::2], self.tape[1::2]
        steps = np.column_stack([casebase.percepts[np.maximum(seen, 0)], before])
        steps[seen == START, :-1] = -UNOBSERVED  # like nothing that a percept can hold
        self.values: Floats = steps.ravel().astype(np.float64, copy=False)
        self.starts = self.places // 2 * (self.features + 1)
        self.scales = self.repeated(similarity.scales, EQUALITY)
        self.weights = self.repeated(similarity.weights, 1.0)
        """Each element's numbers weigh 1 together."""
        self.elements = 2 * (np.arange(len(self.scales)) // (self.features + 1))
        """The element that each number is part of."""
        self.elements[self.features :: self.features + 1] += 1

    def repeated(self, for_percept: ArrayLike, for_action: float) -> Floats:
        """From a number for each feature, one for each number of a run."""
        return np.resize(np.append(for_percept, for_action), width(self.n, self.features))

    def by_step(self, numbers: Floats) -> Floats:
        """From one for each number of a run that ends with a percept: steps by features."""
        return np.append(numbers, 0).reshape(-1, self.features + 1)[:, :-1]


class Nearest:
    """The k nearest cases, with all that tie with the last of them."""

    def __init__(self, casebase: Casebase, runs: Runs, weights: Floats, k: int) -> None:
        """`weights` has one for each number of a run."""
        self._k, self._features = k, runs.features
        firsts, counts = group_alike(casebase, ranks(runs.tape, runs.n)[runs.places])
        order, nodes, boxes = _grow(runs, runs.starts[firsts], weights)
        self.rows, self.counts = casebase.cases[firsts[order]], counts[order]
        """An item for each entry of the tree: a group of cases with one run and one lesson."""
        entries = np.column_stack(
            [runs.starts[firsts[order]], casebase.lessons[self.rows], self.counts]
        )
        self._tree = (runs.values, runs.scales, weights, entries, nodes, boxes)
        by_length = np.bincount(runs.elements, weights, minlength=runs.n + 1).cumsum()
        self._totals = [total or 1.0 for total in by_length.tolist()]

    def search(self, run: Floats, allowed: Allowed, reach: float = 0.0) -> tuple[Ints, Floats]:
        """The nearest entries and any others with a loss up to `reach`; and their losses."""
        total = self._totals[length(run, self._features) - 1]
        return _search(run, allowed, self._k, reach, total, *self._tree)

    def retrieve(self, run: Floats, allowed: Allowed) -> Found:
        entries, losses = self.search(run, allowed)
        return Found.by_similarity(self.rows[entries], self.counts[entries], losses)


def nearest_percepts(casebase: Casebase, similarity: Similarity, k: int) -> Nearest:
    runs = Runs(casebase, similarity, n=1)
    return Nearest(casebase, runs, runs.weights, k)


def _grow(runs: Runs, starts: Ints, weights: Floats) -> tuple[Ints, Ints, Floats]:
    """The order of the entries; each node's first entry, end and first child; and its box."""
    windows = sliding_window_view(runs.values, len(weights))
    order = np.arange(len(starts))
    nodes = [[0, len(starts), 0]]
    for node in nodes:  # which grows as we go
        first, end, _ = node
        if end - first > _LEAF:
            inside = order[first:end]
            low = _lower_half(windows, starts[inside], runs.scales, weights)
            order[first:end] = np.concatenate([inside[low], inside[~low]])
            middle = first + int(np.count_nonzero(low))
            node[2] = len(nodes)
            nodes += [[first, middle, 0], [middle, end, 0]]
    table = np.array(nodes)
    return order, table, _boxes(runs.values, starts[order], table, len(weights))


def _lower_half(windows: Floats, starts: Ints, scales: Floats, weights: Floats) -> Allowed:
    """Split on the number in which a sample differs most, keeping equal values together."""
    if len(weights):
        sample = windows[starts[:: len(starts) // _SAMPLE]]
        medians = np.sort(sample, axis=0)[len(sample) // 2]
        gaps = np.abs(sample - medians)
        place = int(((gaps / (gaps + scales)).sum(axis=0) * weights).argmax())
        column = windows[starts, place]
        below, up_to = column < medians[place], column <= medians[place]
        sizes = np.count_nonzero(below), np.count_nonzero(~up_to)
        if max(sizes) > len(starts) // 64:
            return below if sizes[0] > sizes[1] else up_to  # type: ignore[no-any-return]
    return np.arange(len(starts)) < len(starts) // 2


@compiled
def _boxes(values: Floats, starts: Ints, nodes: Ints, size: int) -> Floats:
    boxes = np.empty((len(nodes), 2, size))
    for node in range(len(nodes) - 1, -1, -1):
        first, end, child = nodes[node, 0], nodes[node, 1], nodes[node, 2]
        for at in range(size):
            if child:
                low = min(boxes[child, 0, at], boxes[child + 1, 0, at])
                high = max(boxes[child, 1, at], boxes[child + 1, 1, at])
            else:
                low = high = values[starts[first] + at]
                for entry in range(first + 1, end):
                    value = values[starts[entry] + at]
                    low, high = min(low, value), max(high, value)
            boxes[node, 0, at], boxes[node, 1, at] = low, high
    return boxes


@compiled
def _loss_to_box(run: Floats, boxes: Floats, node: int, scales: Floats, weights: Floats) -> float:
    total = 0.0
    for at in range(len(run)):
        gap = max(boxes[node, 0, at] - run[at], run[at] - boxes[node, 1, at], 0.0)
        total += weights[at] * (gap / (gap + scales[at]))
    return total


@compiled
def _search(
    run: Floats,
    allowed: Allowed,
    k: int,
    reach: float,
    total: float,
    values: Floats,
    scales: Floats,
    weights: Floats,
    entries: Ints,
    nodes: Ints,
    boxes: Floats,
) -> tuple[Ints, Floats]:
    best, limit = np.full(k, np.inf), np.inf
    found, losses, size = np.empty(len(entries), np.int64), np.empty(len(entries)), 0
    waiting, bounds, top = np.empty(len(nodes), np.int64), np.empty(len(nodes)), 1
    waiting[0], bounds[0] = 0, 0.0
    while top:
        top -= 1
        if bounds[top] > (limit + SLACK) * total:
            continue
        node = waiting[top]
        near = nodes[node, 2]
        if near:
            far = near + 1
            to_near = _loss_to_box(run, boxes, near, scales, weights)
            to_far = _loss_to_box(run, boxes, far, scales, weights)
            if to_far < to_near:
                near, far, to_near, to_far = far, near, to_far, to_near
            waiting[top], bounds[top] = far, to_far
            waiting[top + 1], bounds[top + 1] = near, to_near
            top += 2
            continue
        for entry in range(nodes[node, 0], nodes[node, 1]):
            if allowed[entries[entry, 1]]:
                loss = loss_between(run, values[entries[entry, 0] :], scales, weights)
                if loss <= (limit + SLACK) * total:
                    found[size], losses[size] = entry, rounded(loss / total)
                    limit = max(admit(best, losses[size], entries[entry, 2]), reach)
                    size += 1
    return within(found, losses, size, limit)
