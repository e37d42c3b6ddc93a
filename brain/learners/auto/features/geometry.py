"""Distances, directions and bearings between two points."""

from functools import reduce
from math import pi
from typing import TYPE_CHECKING

from brain.core.stored import require
from brain.learners.auto.definition import Derived, column_price
from brain.learners.auto.language import Call, Expr, Var
from brain.ml.condition import Condition

if TYPE_CHECKING:
    from brain.learners.auto.words import ProgramWords
    from brain.ml.table import Table

type Point = tuple[int, ...]
"""A column for each coordinate. With none, it is the origin."""


def offsets(start: Point, end: Point) -> list[Expr]:
    if not start:
        return list(map(Var, end))
    return [Call("-", Var(to), Var(at)) for at, to in zip(start, end, strict=True)]


def distance(start: Point, end: Point, taxicab: bool = False) -> Expr:
    parts = offsets(start, end)
    if taxicab:
        return reduce(lambda a, b: Call("+", a, b), [Call("hypot", each, 0.0) for each in parts])
    return reduce(lambda a, b: Call("hypot", a, b), parts)


class Distance(Derived, frozen=True):
    start: Point
    end: Point
    taxicab: bool = False

    def __post_init__(self) -> None:
        require(len(self.end) > 1, "a point has too few coordinates")

    def expression(self) -> Expr:
        return distance(self.start, self.end, self.taxicab)

    def price(self, table: Table) -> float:
        return column_price(table)

    def stem(self, words: ProgramWords) -> str:
        kind = "steps" if self.taxicab else "distance"
        return f"{kind}({', '.join(map(words.point, filter(None, (self.start, self.end))))})"

    def phrase(self, condition: Condition, words: ProgramWords) -> str:
        return words.presence(condition, words.point(self.end))


class Towards(Derived, frozen=True):
    """One coordinate of the unit vector from one point to another, or 0 where they meet."""

    start: Point
    end: Point
    axis: int

    def __post_init__(self) -> None:
        require(0 <= self.axis < len(self.end) > 1, "a point lacks that coordinate")

    def expression(self) -> Expr:
        length = Call("max", distance(self.start, self.end), 1e-12)
        return Call("/", offsets(self.start, self.end)[self.axis], length)

    def price(self, table: Table) -> float:
        return column_price(table)

    def stem(self, words: ProgramWords) -> str:
        return f"towards({words.point(self.end)}).{'xyz'[self.axis % 3]}"

    def phrase(self, condition: Condition, words: ProgramWords) -> str:
        return words.presence(condition, words.point(self.end))


class Bearing(Derived, frozen=True):
    """The angle to a point, from the first axis or from a heading, wrapped to half a turn."""

    start: Point
    end: Point
    heading: int | None = None
    degrees: bool = False

    def __post_init__(self) -> None:
        require(len(self.end) > 1, "a point has too few coordinates")

    def expression(self) -> Expr:
        across, up, *_ = offsets(self.start, self.end)
        angle: Expr = Call("atan2", up, across)
        angle, half = (Call("*", angle, 180 / pi), 180.0) if self.degrees else (angle, pi)
        if self.heading is None:
            return angle
        turned = Call("+", Call("-", angle, Var(self.heading)), half)
        return Call("-", Call("%", turned, 2 * half), half)

    def price(self, table: Table) -> float:
        return column_price(table)

    def stem(self, words: ProgramWords) -> str:
        heading = "" if self.heading is None else f" from {words.names[self.heading]}"
        return f"bearing({words.point(self.end)}{heading}{', in degrees' * self.degrees})"
