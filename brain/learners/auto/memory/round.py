"""A place in a round of waypoints, which moves on when the agent comes near."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from brain.core.stored import Finite, require
from brain.learners.auto.definition import Derived, Register
from brain.learners.auto.features.geometry import Point
from brain.learners.auto.language import Call, Expr, Lookup, Set, Statement, Var
from brain.learners.words import number
from brain.ml.condition import Event

if TYPE_CHECKING:
    from brain.learners.auto.words import ProgramWords
    from brain.ml.table import Table


class Round(Register, frozen=True):
    position: Point
    points: tuple[tuple[Finite, Finite], ...]
    reach: Finite
    when: Event = ()

    def __post_init__(self) -> None:
        require(self.points and len(self.position) == 2, "a round needs points and a position")

    @property
    def initial(self) -> float:
        return 0.0

    def before(self) -> Sequence[Statement]:
        own = Var(self.column)
        axes = zip(zip(*self.points, strict=True), self.position, strict=True)
        across, up = (Call("-", Lookup(values, own), Var(at)) for values, at in axes)
        arrived = Call("<", Call("hypot", across, up), self.reach)
        following = Call("%", Call("+", own, arrived), float(len(self.points)))
        return (Set(self.column, following, self.when),)

    def events(self) -> list[Event]:
        return [self.when]

    def stem(self, words: ProgramWords) -> str:
        return "leg"

    def meaning(self, words: ProgramWords) -> str:
        places = ", ".join(f"({number(x)}, {number(y)})" for x, y in self.points)
        only = f" and {words.event(self.when)}" * bool(self.when)
        near = f"{words.point(self.position)} is within {number(self.reach)} of it{only}"
        return f"which of {places} is the waypoint; the next when {near}"


class Waypoint(Derived, frozen=True):
    """One coordinate of a fixed place, or of the place that a round has come to."""

    values: tuple[Finite, ...]
    axis: int
    leg: int | None = None

    def __post_init__(self) -> None:
        require(self.values, "a waypoint has no place")

    def expression(self) -> Expr:
        return self.values[0] if self.leg is None else Lookup(self.values, Var(self.leg))

    def price(self, table: Table) -> float:
        return 0.0

    def stem(self, words: ProgramWords) -> str:
        return f"{'spot' if self.leg is None else 'waypoint'}.{'xy'[self.axis % 2]}"

    def meaning(self, words: ProgramWords) -> str:
        return number(self.values[0]) if self.leg is None else ""
