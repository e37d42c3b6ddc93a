"""What an expert takes from a list: one item, a field of that item, a count or a mean."""

from functools import reduce
from math import inf
from typing import TYPE_CHECKING

from brain.core.stored import Stored, require
from brain.learners.auto.definition import Derived, column_price
from brain.learners.auto.features.geometry import Point, distance
from brain.learners.auto.language import Call, Expr, ItemField, Least, Total, Var
from brain.learners.words import number
from brain.ml.condition import Condition, Event

if TYPE_CHECKING:
    from brain.learners.auto.words import ProgramWords
    from brain.ml.table import Table


class Among(Stored, frozen=True):
    """The items of a list that pass a short test."""

    items: int
    when: Event = ()
    place: Point = ()
    """The fields that say where an item is."""
    origin: Point = ()
    """From where its distance is measured."""
    within: float = inf
    taxicab: bool = False

    def __post_init__(self) -> None:
        require(self.place or self.within == inf, "items without a place have no distance")

    @property
    def distance(self) -> Expr:
        return distance(self.origin, self.place, self.taxicab)

    @property
    def test(self) -> Expr:
        near = [Call("<=", self.distance, self.within)] if self.within < inf else []
        tests: list[Expr] = [*self.when, *near]
        return reduce(lambda a, b: Call("and", a, b), tests) if tests else 1.0

    def said(self, words: ProgramWords) -> str:
        text = words.names[self.items] + f" where {words.all_of(self.when)}" * bool(self.when)
        if self.within == inf:
            return text
        return f"{text} within {number(self.within)} of {words.point(self.origin)}"


class Pick(Derived, frozen=True):
    """The item with the least, or the most, of a field or of distance. Its value is its place."""

    among: Among
    field: int | None = None
    greatest: bool = False

    def __post_init__(self) -> None:
        require(self.field is not None or self.among.place, "a pick has nothing to compare")

    @property
    def key(self) -> Expr:
        key = self.among.distance if self.field is None else Var(self.field)
        return Call("*", key, -1.0) if self.greatest else key

    def expression(self) -> Expr:
        return Least(self.among.items, self.key, self.among.test)

    def price(self, table: Table) -> float:
        return 2 * column_price(table)

    def stem(self, words: ProgramWords) -> str:
        kinds = (
            words.value(c.column, x) for c in self.among.when if c.op == "in" for x in c.values
        )
        kind = "".join(f"_{each}" for each in kinds if each not in ("true", "false"))
        if self.field is None:
            return ("farthest" if self.greatest else "nearest") + kind
        most, field = "most" if self.greatest else "least", words.names[self.field]
        if words.names[self.among.items] == "options":
            return f"the option with the {most} {field}"
        return f"{most}_{field}{kind}"

    def meaning(self, words: ProgramWords) -> str:
        among, most = self.among, "most" if self.greatest else "least"
        if words.names[among.items] == "options":
            return ""
        if self.field is not None:
            return f"of {among.said(words)}, the one with the {most} {words.names[self.field]}"
        how = f"{'farthest from' if self.greatest else 'nearest to'} {words.point(among.origin)}"
        return f"of {among.said(words)}, the one {how}{' in steps' * among.taxicab}"

    def phrase(self, condition: Condition, words: ProgramWords) -> str:
        if not condition.is_presence:
            return ""
        return f"there are {'no ' * condition.unseen}{self.among.said(words)}"


class Field(Derived, frozen=True):
    """Of a picked item."""

    items: int
    pick: int
    field: int
    categorical: bool = False

    def expression(self) -> Expr:
        return ItemField(self.items, Var(self.pick), self.field)

    @property
    def copied(self) -> int:
        return self.field

    def is_categorical(self, table: Table) -> bool:
        return self.categorical

    def price(self, table: Table) -> float:
        return column_price(table)

    def stem(self, words: ProgramWords) -> str:
        return words.field(self.pick, self.field) + "'s value" * (
            words.names[self.field] == "value"
        )

    def phrase(self, condition: Condition, words: ProgramWords) -> str:
        return words.presence(condition, words.names[self.pick])


class Count(Derived, frozen=True):
    among: Among

    def expression(self) -> Expr:
        return Total(self.among.items, 1.0, self.among.test)

    def price(self, table: Table) -> float:
        return 2 * column_price(table)

    def stem(self, words: ProgramWords) -> str:
        return f"count({self.among.said(words)})"


class Mean(Derived, frozen=True):
    among: Among
    field: int

    def expression(self) -> Expr:
        items, test = self.among.items, self.among.test
        return Call("/", Total(items, Var(self.field), test), Total(items, 1.0, test))

    def price(self, table: Table) -> float:
        return 2 * column_price(table)

    def stem(self, words: ProgramWords) -> str:
        return f"mean({self.among.said(words)}).{words.names[self.field]}"
