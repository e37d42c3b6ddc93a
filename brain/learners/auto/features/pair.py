"""Two conditions that the expert treats as one, such as "a wall, and near".

A tree must otherwise learn the second half anew in each branch, from a few steps each. Pairs are
proposed from a node and its child, as in FRINGE (Pagallo and Haussler 1990).
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from brain.learners.auto.definition import Derived, column_price
from brain.learners.auto.language import Call, Expr
from brain.ml.condition import Condition

if TYPE_CHECKING:
    from brain.learners.auto.search.survey import Survey
    from brain.learners.auto.words import ProgramWords
    from brain.ml.table import Table

_LEAVES = range(6, 61)
_MOST_LEVELS = 12
_MOST_PAIRS = 12


class Pair(Derived, frozen=True):
    first: Condition
    second: Condition

    def expression(self) -> Expr:
        return Call("and", self.first, self.second)

    def is_categorical(self, table: Table) -> bool:
        return True

    @classmethod
    def fits(cls, survey: Survey) -> Iterator[Sequence[Pair]]:
        """Only facts about two discrete features: among the rest, pairs pay by chance."""
        tree, table = survey.hypothesis.grown, survey.hypothesis.problem.steps.table

        def is_fact(condition: Condition) -> bool:
            column = table.get(condition.column)
            return column is not None and len(column.levels) <= _MOST_LEVELS and not column.hides

        found = Counter[tuple[Condition, ...]]()
        for node in tree.nodes() if len(tree.leaves()) in _LEAVES else ():
            if node.condition is not None and is_fact(node.condition):
                for above, child in zip((node.condition, ~node.condition), node.branches):  # noqa: B905
                    if (
                        (below := child.condition)
                        and is_fact(below)
                        and below.column != above.column
                    ):
                        pairs = (sorted((above, each), key=str) for each in (below, ~below))
                        found.update(tuple(c.but(unseen=False) for c in pair) for pair in pairs)
        best = [pair for pair, _ in found.most_common(_MOST_PAIRS)]
        yield from ([cls(survey.column, *pair)] for pair in best)

    def price(self, table: Table) -> float:
        return 2 * column_price(table)

    def stem(self, words: ProgramWords) -> str:
        return f"whether {words.all_of((self.first, self.second))}"

    def phrase(self, condition: Condition, words: ProgramWords) -> str:
        both = words.all_of((self.first, self.second))
        return both if condition.holds({self.column: 1}) else f"not ({both})"
