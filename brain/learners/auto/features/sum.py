"""A weighted sum, for an oblique boundary that a tree would else follow by a staircase."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from math import log
from typing import TYPE_CHECKING

from brain.core.stored import Finite
from brain.learners.auto.definition import Derived
from brain.learners.auto.language import Expr
from brain.ml.linear import Linear, Terms
from brain.ml.rounding import digits_cost
from brain.ml.tree import Tree

if TYPE_CHECKING:
    from brain.learners.auto.search.survey import Survey
    from brain.learners.auto.words import ProgramWords
    from brain.ml.table import Examples, Table

_FEWEST_STAIRS = 4
_DEPTH = 3
_MOST_FITS = 12


class Sum(Derived, frozen=True):
    terms: Terms
    offset: Finite = 0.0

    def expression(self) -> Expr:
        return Linear(self.offset, self.terms)

    @classmethod
    def fits(cls, survey: Survey) -> Iterator[Sequence[Sum]]:
        tree, examples = survey.hypothesis.grown, survey.hypothesis.examples
        for group in (_planes(tree, examples), _differences(tree)):
            yield [cls(at, terms) for at, terms in enumerate(dict.fromkeys(group), survey.column)]

    def price(self, table: Table) -> float:
        return sum(log(len(table)) + digits_cost(weight) for _, weight in self.terms)

    def stem(self, words: ProgramWords) -> str:
        return words.sum([*self.terms, (None, self.offset)])


def _differences(tree: Tree) -> list[Terms]:
    """Of the columns that the tree tests most. No plane finds `a - b` if it is tested twice."""
    tests = Counter(each.column for each in tree.conditions() if each.is_threshold)
    keys = sorted(key for key, thresholds in tests.most_common(4) if thresholds > 2)
    return [((one, 1.0), (other, -1.0)) for one, other in combinations(keys, 2)]


def _planes(tree: Tree, examples: Examples) -> list[Terms]:
    """For each two labels, the sum that parts them as well as their staircase does."""
    from brain.ml.growth import predicted
    from brain.ml.sparse import MOST_TERMS, parting_plane

    planes: dict[tuple[int, int], Terms] = {}
    numbers = {key: column for key, column in examples.table.items() if not column.categorical}
    for node, pair, steps in islice(_staircases(tree, examples), _MOST_FITS):
        if pair not in planes:
            missed = (predicted(node, steps.table, steps.rows) != steps.truth).sum()
            # Where there are few columns, all are tried: a small term is too faint for the tree.
            few = len(examples.table) <= MOST_TERMS
            table = {key: each for key, each in numbers.items() if few or key in node.columns()}
            allowed = missed + len(node.leaves()) / 2
            if terms := parting_plane(table, steps.rows, steps.truth == pair[0], allowed):
                planes[pair] = terms
    return list(planes.values())


def _staircases(tree: Tree, examples: Examples) -> Iterator[tuple[Tree, tuple[int, int], Examples]]:
    """Nodes in which two labels have many leaves, each with the steps of those two."""
    level = [(tree, examples)]
    for _ in range(_DEPTH):
        for node, reached in level:
            stairs = Counter(leaf.label for leaf in node.leaves())
            for (one, many), (other, more) in combinations(sorted(stairs.most_common(4)), 2):
                if many + more >= _FEWEST_STAIRS:
                    either = (reached.truth == one) | (reached.truth == other)
                    yield node, (one, other), reached.at(reached.rows[either])
        level = [
            pair
            for node, reached in level
            if node.condition is not None
            for pair in zip(node.branches, reached.sides(node.condition), strict=True)
        ]
