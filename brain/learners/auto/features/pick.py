"""The item of a list that has the least, or the most, of something."""

from typing import TYPE_CHECKING

from brain.learners.auto.definition import Derived, column_price
from brain.learners.auto.language import Call, Expr, Least, Var
from brain.ml.condition import Condition

if TYPE_CHECKING:
    from brain.learners.auto.words import ProgramWords
    from brain.ml.table import Table


class Pick(Derived, frozen=True):
    """Its value is the item's place."""

    items: int
    field: int
    greatest: bool = False

    def expression(self) -> Expr:
        return Least(self.items, Call("*", Var(self.field), -1.0 if self.greatest else 1.0))

    def price(self, table: Table) -> float:
        return 2 * column_price(table)

    def stem(self, words: ProgramWords) -> str:
        return (
            f"the option with the {'most' if self.greatest else 'least'} {words.names[self.field]}"
        )

    def phrase(self, condition: Condition, words: ProgramWords) -> str:
        offered = "no option has" if condition.unseen else "some option has"
        return f"{offered} {words.names[self.field]}" if condition.is_presence else ""
