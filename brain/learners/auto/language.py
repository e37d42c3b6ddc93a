"""The expressions and statements in which every derived feature and register says what it does.

`interpreter.py` runs them one step at a time, in play, and `runner.py` over whole columns.
Every value is a number: NaN is not observed, and a test gives 0 or 1.
"""

import math
import operator
from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct

from brain.ml.condition import Condition, Event
from brain.ml.linear import Linear

type Operator = Literal[
    "+", "-", "*", "/", "%", "min", "max", "hypot", "atan2", "<", "<=", "==", "and", "or"
]

OPERATORS: dict[Operator, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if b else math.nan,
    "%": lambda a, b: a % b if b else math.nan,
    "min": min,  # both give their first operand where either is not observed
    "max": max,
    "hypot": lambda a, b: math.sqrt(a * a + b * b),  # which every language rounds alike
    "atan2": math.atan2,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "and": operator.and_,
    "or": operator.or_,
}


class Node(Struct, frozen=True, cache_hash=True):
    pass


class Var(Node, frozen=True):
    column: int


class Call(Node, frozen=True):
    op: Operator
    a: Expr
    b: Expr


class Lookup(Node, frozen=True):
    """One of some constants, by its place."""

    values: tuple[float, ...]
    place: Expr


class Kept(Node, frozen=True):
    """A value in the short list that a register keeps. The newest is at place 0."""

    column: int
    place: int = 0


class Least(Node, frozen=True):
    """The place in a list of the first item with the least key. Items with none are left out."""

    items: int
    key: Expr
    where: Expr = 1.0
    """Like the key, this may read the item's fields. Where it is 0, the item is left out."""


class Total(Node, frozen=True):
    """The sum of a value over a list's items. Those with none are left out."""

    items: int
    value: Expr
    where: Expr = 1.0


class ItemField(Node, frozen=True):
    """One field of the item at a place in a list. It is not observed where the place is not."""

    items: int
    place: Var
    field: int


type Expr = float | Var | Call | Lookup | Kept | Least | Total | ItemField | Condition | Linear


class Set(Node, frozen=True):
    column: int
    value: Expr
    when: Event = ()


class Push(Node, frozen=True):
    """Put a value at the front of a register's list. The oldest falls off its end."""

    column: int
    value: Expr
    when: Event = ()


class Pop(Node, frozen=True):
    """Take the newest value off a register's list."""

    column: int
    when: Event = ()


type Statement = Set | Push | Pop


def reads(part: object) -> Iterator[int]:
    """The columns in an expression, a statement, or a tuple of them."""
    match part:
        case Var(column) | Kept(column) | Condition(column):
            yield column
        case Linear():
            yield from part.columns()
        case Least(items, value, where) | Total(items, value, where):
            yield items
            yield from reads((value, where))
        case ItemField(items, place, field):
            yield from (items, place.column, field)
        case Lookup(_, place):
            yield from reads(place)
        case Node():
            yield from reads(tuple(getattr(part, name) for name in part.__struct_fields__))
        case tuple():
            for each in part:
                yield from reads(each)
