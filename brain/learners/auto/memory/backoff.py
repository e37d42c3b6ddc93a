"""A countdown that is longer each time, as in a growing punishment or the wait before a retry."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING

from brain.core.stored import Finite
from brain.learners.auto.definition import Register, number_price
from brain.learners.auto.language import Call, Kept, Push, Set, Statement, Var
from brain.learners.auto.layout import ACTION
from brain.learners.words import number
from brain.ml.condition import Condition, Event

if TYPE_CHECKING:
    from brain.learners.auto.search.climb import Climber
    from brain.learners.auto.search.survey import Survey
    from brain.learners.auto.words import ProgramWords
    from brain.ml.table import Table

_LONGEST = 1e6


class Backoff(Register, frozen=True):
    """Its value is the steps that are left. Its list has the length of the next countdown."""

    start: Event
    first: Finite = 1.0
    factor: Finite = 1.0
    more: Finite = 1.0
    grows: Event = ()
    """What makes the next one longer. With none, each start does."""

    def before(self) -> Sequence[Statement]:
        return self._statements() if self._is_early else ()

    def after(self) -> Sequence[Statement]:
        return () if self._is_early else self._statements()

    @property
    def initial(self) -> float:
        return 0.0

    @property
    def capacity(self) -> int:
        return 1

    @property
    def _is_early(self) -> bool:
        return all(each.column > ACTION for each in self.start + self.grows)

    def _statements(self) -> list[Statement]:
        own = self.column
        length, due = Call("max", self.first, Kept(own)), (*self.start, Condition(own, "<=", 0.0))
        longer = Call("min", Call("+", Call("*", length, self.factor), self.more), _LONGEST)
        # A start shows as a negative value, until the list has been seen to.
        started = (Condition(own, "<", 0.0),)
        return [
            Set(own, Call("max", Call("-", Var(own), 1.0), 0.0)),
            Set(own, Call("-", 0.0, length), due),
            Push(own, longer, self.grows or started),
            Set(own, Call("-", 0.0, Var(own)), started),
        ]

    @classmethod
    def drafts(cls, survey: Survey) -> Iterator[Iterator[Backoff]]:
        starts = survey.pool.sensed[:4] + survey.pool.acted[:2]
        yield (
            cls(survey.column, start, first, *growth)
            for start, first in product(starts, (1.0, 2.0, 3.0, 4.0, 6.0))
            for growth in ((1.0, 1.0, ()), (1.0, 1.0, start), (2.0, 0.0, ()))
        )

    def events(self) -> list[Event]:
        return [self.start, self.grows]

    def tunings(self, climber: Climber) -> Iterator[Backoff]:
        for first, more in product((-1, 0, 1, 2), (-2, -1, 0, 1, 2)):
            if self.first + first > 0:
                yield self.but(first=self.first + first, more=self.more + more)

    def rewirings(self, climber: Climber) -> Iterator[Backoff]:
        yield from (self.but(start=event) for event in climber.pool.variations(self.start))
        yield from (self.but(grows=event) for event in climber.pool.variations(self.grows))

    def price(self, table: Table) -> float:
        numbers = self.first, self.factor, self.more
        return super().price(table) + 8 + sum(map(number_price, numbers))

    def stem(self, words: ProgramWords) -> str:
        return "countdown"

    def meaning(self, words: ProgramWords) -> str:
        timing = "on" if self._is_early else "after"
        changes = [f"multiply the length by {number(self.factor)}"] * (self.factor != 1)
        changes += [f"add {number(self.more)} to the length"] * bool(self.more)
        growth = f"{timing} {words.event(self.grows)}" if self.grows else "each time"
        return (
            f"falls by 1 at each step, down to 0; there, {timing} {words.event(self.start)}, "
            f"set it to a length that is {number(self.first)} at first"
            + f"; {growth}, then {' and '.join(changes)}"
            * bool(changes)
        )
