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

type Operator = Literal["+", "-", "*", "%", "min", "max", "<", "<=", "==", "and", "or"]

OPERATORS: dict[Operator, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "%": lambda a, b: a % b if b else math.nan,
    "min": min,  # both give their first operand where either is not observed
    "max": max,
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


type Expr = float | Var | Call | Lookup | Kept | Least | Condition | Linear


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
        case Least(items, key):
            yield items
            yield from reads(key)
        case Lookup(_, place):
            yield from reads(place)
        case Node():
            yield from reads(tuple(getattr(part, name) for name in part.__struct_fields__))
        case tuple():
            for each in part:
                yield from reads(each)
