"""Pairs of conditions that the expert treats as one, such as "a wall, and near".

A tree must otherwise learn the second half anew in each branch, from a few steps each. Pairs are
proposed from a node and its child, as in FRINGE (Pagallo and Haussler 1990), and kept where the
tree and its vocabulary together take fewer nats.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import log

import numpy as np

from brain.learners.rules.condition import Condition
from brain.learners.rules.derived import Both
from brain.learners.rules.growing import SPLIT_PRICE, xlogx
from brain.learners.rules.kernels import leaf_cost
from brain.learners.rules.table import Codes, Floats, Mask, Rows, Table, holds
from brain.learners.rules.tree import Tree

_LEAVES = range(6, 61)
_MOST_CONDITIONS = 20
_MOST_CELLS = 1000
_MOST_LEVELS = 12

type _Question = tuple[tuple[int, bool], ...]
"""One or two conditions, each by its number and with the answer that it must have."""


@dataclass(frozen=True)
class _Node:
    counts: Floats
    cost: float
    """Of the leaves and the splits below it, with the vocabulary known."""
    question: _Question = ()
    branches: tuple[_Node, ...] = ()

    def splits(self) -> Iterator[_Node]:
        if self.question:
            yield self
            for branch in self.branches:
                yield from branch.splits()

    def vocabulary(self) -> list[_Question]:
        return sorted({node.question for node in self.splits()})


def find_conjunctions(
    tree: Tree, table: Table, labels: Codes, rows: Rows, kinds: int, first_column: int
) -> tuple[Tree, list[Both]]:
    """A shorter tree and the new columns that it tests, or the same tree and none."""
    if len(tree.leaves()) not in _LEAVES or len(tree.conditions()) > 2 * _MOST_CONDITIONS:
        return tree, []
    cells = _Cells(tree.conditions(), table, labels, rows, kinds)
    if len(cells.conditions) > _MOST_CONDITIONS or len(cells.counts) > _MOST_CELLS:
        return tree, []
    given = cells.node_of(tree)
    best = cells.grown(given.vocabulary())
    while True:
        tries = (
            cells.grown(_with_pair(best, pair))
            for pair in filter(cells.can_pair, sorted(set(_pairs(best))))
        )
        better = min(tries, key=cells.total_cost, default=best)
        if cells.total_cost(better) >= cells.total_cost(best):
            break
        best = better
    # A new order would also decide situations that training never showed, so it must save more.
    in_order = cells.grown(best.vocabulary(), guide=given)
    if cells.total_cost(in_order) < cells.total_cost(best) + log(len(rows)):
        best = in_order
    pairs: list[_Question] = [question for question in best.vocabulary() if len(question) == 2]
    if not pairs or cells.total_cost(best) >= cells.total_cost(given):
        return tree, []
    columns = {pair: first_column + at for at, pair in enumerate(pairs)}
    found = [Both(column, *map(cells.condition, pair)) for pair, column in columns.items()]
    return cells.tree_of(best, columns), found


def _pairs(node: _Node, above: _Question = ()) -> Iterator[_Question]:
    """Each single condition, either way, with the one that held last on the way to it."""
    for held, branch in zip((True, False), node.branches, strict=False):
        own = ((node.question[0][0], held),) if len(node.question) == 1 else ()
        if own and above:
            yield tuple(sorted(own + above))
        yield from _pairs(branch, own or above)


def _with_pair(root: _Node, pair: _Question) -> list[_Question]:
    """The pair replaces its halves, since greedy growth would go on using them."""
    halves = [((number, True),) for number, _ in pair]
    return [pair, *(question for question in root.vocabulary() if question not in halves)]


class _Cells:
    """The steps, counted by how they answer the tree's conditions. Few cells stand for many."""

    def __init__(
        self, conditions: list[Condition], table: Table, labels: Codes, rows: Rows, kinds: int
    ) -> None:
        self.table = table
        self.conditions: list[Condition] = []
        self.numbers: dict[Condition, int] = {}
        # A condition and its opposite, or two that agree at every step, are one.
        distinct: dict[bytes, int] = {}
        codes = np.zeros(len(rows), np.int64)
        for condition in conditions:
            mask = holds(condition, table[condition.column].values[rows])
            key = np.packbits(mask ^ mask[0]).tobytes()
            number = self.numbers[condition] = distinct.setdefault(key, len(distinct))
            if number == len(self.conditions):
                self.conditions.append(condition)
                codes |= mask.astype(np.int64) << number
        cells, places = np.unique(codes, return_inverse=True)
        counts = np.bincount(places * kinds + labels[rows], minlength=len(cells) * kinds)
        self.counts = counts.reshape(-1, kinds).astype(np.float64)
        self.answers: Mask = cells[:, None] >> np.arange(len(self.conditions)) & 1 == 1

    def can_pair(self, pair: _Question) -> bool:
        """Only facts about two discrete features: among the rest, pairs pay by chance."""
        one, other = (self.table[self.conditions[number].column] for number, _ in pair)
        discrete = (len(each.levels) <= _MOST_LEVELS and not each.hides for each in (one, other))
        return one is not other and all(discrete)

    def total_cost(self, root: _Node) -> float:
        """Each question is spelt out once, and each split then picks one of them."""
        vocabulary = root.vocabulary()
        spelling = sum(self._price(number) for question in vocabulary for number, _ in question)
        return root.cost + spelling + len(list(root.splits())) * log(len(vocabulary) or 1)

    def _price(self, number: int) -> float:
        levels = self.table[self.conditions[number].column].levels
        return log(len(self.table) * max(1, len(levels) - 1))

    def grown(self, vocabulary: list[_Question], guide: _Node | None = None) -> _Node:
        """Greedy growth as in `growing`, or with the questions in the order of a guide's."""
        answers = np.column_stack(
            [np.all([self.answers[:, at] == held for at, held in each], 0) for each in vocabulary]
        )
        asking = {number: at for at, each in enumerate(vocabulary) for number, _ in each}
        picking = log(len(vocabulary))

        def branch(places: Rows, guide: _Node | None, patience: int) -> _Node:
            cells = self.counts[places]
            counts = cells.sum(axis=0)
            leaf = _Node(counts, leaf_cost(counts))
            if np.count_nonzero(counts) < 2:
                return leaf
            inside = answers[places].T @ cells
            parts = np.array([inside, counts - inside])
            sizes = parts.sum(axis=2)
            useful = sizes.all(axis=0)
            entropies = (xlogx(sizes) - xlogx(parts).sum(axis=2)).sum(axis=0)
            best = int(np.where(useful, entropies, np.inf).round(6).argmin())
            while guide and guide.question:
                if (asked := asking.get(guide.question[0][0])) is not None and useful[asked]:
                    best = asked
                    break
                held = self.answers[places, guide.question[0][0]] @ cells.sum(axis=1)
                guide = guide.branches[int(2 * held < counts.sum())]
            apart = leaf_cost(parts[0, best]) + leaf_cost(parts[1, best]) + SPLIT_PRICE
            patience = 1 if apart + picking < leaf.cost else patience - 1
            if patience < 0 or not useful[best]:
                return leaf
            held = answers[places, best]
            yes, no = (branch(side, guide, patience) for side in (places[held], places[~held]))
            split = _Node(counts, yes.cost + no.cost + SPLIT_PRICE, vocabulary[best], (yes, no))
            return split if split.cost + picking * len(list(split.splits())) < leaf.cost else leaf

        return branch(np.arange(len(self.counts)), guide, patience=1)

    def node_of(self, tree: Tree) -> _Node:
        counts = np.zeros(self.counts.shape[1])
        counts[list(tree.counts)] = list(tree.counts.values())
        if tree.condition is None:
            return _Node(counts, leaf_cost(counts))
        yes, no = map(self.node_of, tree.branches)
        question = ((self.numbers[tree.condition], True),)
        return _Node(counts, yes.cost + no.cost + SPLIT_PRICE, question, (yes, no))

    def condition(self, answered: tuple[int, bool]) -> Condition:
        number, held = answered
        condition = self.conditions[number] if held else ~self.conditions[number]
        hides = self.table[condition.column].hides
        return condition if hides else replace(condition, unseen=False)

    def tree_of(self, node: _Node, columns: dict[_Question, int]) -> Tree:
        if not node.question:
            return Tree({label: int(n) for label, n in enumerate(node.counts) if n})
        if node.question in columns:
            condition = Condition.among(columns[node.question], 1)
        else:
            condition = self.condition(node.question[0])
        return Tree.split(condition, *(self.tree_of(each, columns) for each in node.branches))
