"""Two conditions that the expert treats as one, such as "a wall, and near".

A tree must otherwise learn the second half anew in each branch, from a few steps each. A pair is
proposed where a tree only ever asks one of them after the other has held.
"""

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
_MOST_PAIRS = 40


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

        contexts: dict[Condition, set[Condition]] = {}
        for path, _ in tree.paths() if len(tree.leaves()) in _LEAVES else ():
            for depth, condition in enumerate(path):
                above = set(filter(is_fact, path[:depth]))
                contexts[condition] = contexts.get(condition, above) & above
        pairs = sorted(
            (
                (above.but(unseen=False), below.but(unseen=False))
                for below, always in contexts.items()
                for above in always
                if is_fact(below) and below.column != above.column
            ),
            key=str,
        )
        yield [cls(column, *pair) for column, pair in enumerate(pairs[:_MOST_PAIRS], survey.column)]

    def price(self, table: Table) -> float:
        return 2 * column_price(table)

    def stem(self, words: ProgramWords) -> str:
        return f"whether {words.all_of((self.first, self.second))}"

    def phrase(self, condition: Condition, words: ProgramWords) -> str:
        both = words.all_of((self.first, self.second))
        return both if condition.holds({self.column: 1}) else f"not ({both})"
