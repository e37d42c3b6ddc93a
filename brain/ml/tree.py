"""A decision tree in plain Python."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from brain.core.stored import Count, Stored, require
from brain.ml.condition import Condition, Event, Row

MAX_DEPTH = 200


class Tree(Stored, frozen=True, eq=False, omit_defaults=True):
    """A leaf, or a condition with a tree for each answer."""

    counts: dict[int, Count]
    """How many training steps of each label came here."""
    condition: Condition | None = None
    branches: tuple[Tree, ...] = ()
    """Where the condition holds, and where it does not."""

    @classmethod
    def split(cls, condition: Condition, yes: Tree, no: Tree) -> Tree:
        counts = Counter(yes.counts)
        counts.update(no.counts)
        return cls(dict(counts), condition, (yes, no))

    def check(self, labels: int, depth: int = 0) -> None:
        """Raise `ValueError` unless it is a whole tree over so many labels."""
        known = self.counts and all(0 <= label < labels for label in self.counts)
        whole = len(self.branches) == (0 if self.condition is None else 2)
        require(known and whole and depth <= MAX_DEPTH, "a tree is malformed")
        for branch in self.branches:
            branch.check(labels, depth + 1)

    @property
    def label(self) -> int:
        return max(self.counts, key=self.counts.__getitem__)

    @property
    def size(self) -> int:
        return sum(self.counts.values())

    @property
    def errors(self) -> int:
        return sum(leaf.size - leaf.counts[leaf.label] for leaf in self.leaves())

    def path(self, row: Row) -> tuple[list[Condition], Tree]:
        """The conditions that hold on a row's way down, and its leaf."""
        met, node = [], self
        while node.condition is not None:
            held = node.condition.holds(row)
            met.append(node.condition if held else ~node.condition)
            node = node.branches[not held]
        return met, node

    def lookup[Answer](self, answers: Mapping[Tree, Answer]) -> Callable[[Row], Answer]:
        """A quick function from a row to its leaf's answer."""

        def flat(node: Tree) -> tuple[Any, ...]:
            if (condition := node.condition) is None:
                return None, None, None, answers[node], None
            return condition.column, condition.test(), condition.unseen, *map(flat, node.branches)

        return partial(_answer, flat(self))

    def paths(self, *above: Condition) -> Iterator[tuple[Event, Tree]]:
        """Each leaf, after the conditions that lead to it."""
        if self.condition is None:
            yield above, self
        else:
            yield from self.branches[0].paths(*above, self.condition)
            yield from self.branches[1].paths(*above, ~self.condition)

    def nodes(self) -> Iterator[Tree]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.branches)

    def leaves(self) -> list[Tree]:
        return [node for node in self.nodes() if node.condition is None]

    def conditions(self, fewest: float = 0) -> list[Condition]:
        """Those that so many steps meet, with the one that the most do first."""
        nodes = sorted((n for n in self.nodes() if n.size >= fewest), key=lambda node: -node.size)
        return list(dict.fromkeys(node.condition for node in nodes if node.condition))

    def columns(self) -> set[int]:
        return {node.condition.column for node in self.nodes() if node.condition}

    def shares(self, labels: int) -> dict[Tree, list[float]]:
        """Each leaf's probabilities. A label that it never saw borrows from the nodes above."""
        shares = {self: [1 / labels] * labels}
        for node in self.nodes():
            total = node.size + 0.5
            above = shares[node]
            own = [(node.counts.get(label, 0) + 0.5 * p) / total for label, p in enumerate(above)]
            shares.update(dict.fromkeys((node, *node.branches), own))
        return {leaf: shares[leaf] for leaf in self.leaves()}


def _answer(root: tuple[Any, ...], row: Row) -> Any:
    column, test, unseen, yes, no = root
    while test is not None:
        value = row[column]
        column, test, unseen, yes, no = yes if (test(value) if value == value else unseen) else no
    return yes
