"""A decision tree in plain Python."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from operator import index, itemgetter
from typing import Any

from brain.learners.rules.condition import Condition, Row
from brain.learners.rules.derived import Derived

MAX_DEPTH = 200


@dataclass(frozen=True, slots=True, eq=False)
class Tree:
    """A leaf, or a condition with a tree for each answer."""

    counts: Mapping[int, int]
    """How many training steps of each label came here."""
    condition: Condition | None = None
    branches: tuple[Tree, ...] = ()
    """Where the condition holds, and where it does not."""

    @classmethod
    def split(cls, condition: Condition, yes: Tree, no: Tree) -> Tree:
        counts = Counter(yes.counts)
        counts.update(no.counts)
        return cls(counts, condition, (yes, no))

    @property
    def label(self) -> int:
        return max(self.counts, key=self.counts.__getitem__)

    @property
    def size(self) -> int:
        return sum(self.counts.values())

    def path(self, row: Row) -> tuple[list[Condition], Tree]:
        """The conditions that hold on a row's way down, and its leaf."""
        met, node = [], self
        while node.condition is not None:
            held = node.condition.holds(row)
            met.append(node.condition if held else ~node.condition)
            node = node.branches[not held]
        return met, node

    def lookup[Answer](
        self, answers: Mapping[Tree, Answer], derived: Sequence[Derived] = ()
    ) -> Callable[[Row], Answer]:
        """A quick function from a row to its leaf's answer."""
        readers = {each.column: each.value for each in derived}

        def flat(node: Tree) -> tuple[Any, ...]:
            if (condition := node.condition) is None:
                return None, None, None, answers[node], None
            read = readers.get(condition.column) or itemgetter(condition.column)
            return read, condition.test, condition.unseen, *map(flat, node.branches)

        return partial(_answer, flat(self))

    def paths(self, *above: Condition) -> Iterator[tuple[tuple[Condition, ...], Tree]]:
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

    def conditions(self) -> list[Condition]:
        return list(dict.fromkeys(node.condition for node in self.nodes() if node.condition))

    def columns(self) -> set[int]:
        return {condition.column for condition in self.conditions()}

    def shares(self, labels: int) -> dict[Tree, list[float]]:
        """Each leaf's probabilities. A label that it never saw borrows from the nodes above."""
        shares = {self: [1 / labels] * labels}
        for node in self.nodes():
            total = node.size + 0.5
            above = shares[node]
            own = [(node.counts.get(label, 0) + 0.5 * p) / total for label, p in enumerate(above)]
            shares.update(dict.fromkeys((node, *node.branches), own))
        return {leaf: shares[leaf] for leaf in self.leaves()}

    def to_data(self) -> dict[str, Any]:
        if self.condition is None:
            return {"counts": sorted(self.counts.items())}
        yes, no = self.branches
        return {"if": self.condition.to_data(), "then": yes.to_data(), "else": no.to_data()}

    @classmethod
    def from_data(cls, data: Any, labels: int, depth: int = 0) -> Tree:
        if depth > MAX_DEPTH:
            raise ValueError("the tree is too deep")
        if "if" in data:
            yes, no = (cls.from_data(data[key], labels, depth + 1) for key in ("then", "else"))
            return cls.split(Condition.from_data(data["if"]), yes, no)
        counts = {index(label): index(count) for label, count in data["counts"]}
        if not counts or not all(0 <= label < labels and n > 0 for label, n in counts.items()):
            raise ValueError("a leaf's counts are wrong")
        return cls(counts)


def _answer(root: tuple[Any, ...], row: Row) -> Any:
    read, test, unseen, yes, no = root
    while test is not None:
        value = read(row)
        read, test, unseen, yes, no = yes if (test(value) if value == value else unseen) else no
    return yes
