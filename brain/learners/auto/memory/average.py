"""The mean of a number, or the share of steps with an event: so far, or over a window."""

from collections.abc import Iterator, Sequence
from functools import reduce
from math import log
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from brain.learners.auto.definition import Register, column_price
from brain.learners.auto.language import Call, Expr, Kept, Push, Set, Statement, Var
from brain.learners.auto.layout import ACTION
from brain.ml.condition import Condition, Event

if TYPE_CHECKING:
    from brain.learners.auto.search.climb import Climber
    from brain.learners.auto.search.survey import Survey
    from brain.learners.auto.words import ProgramWords
    from brain.ml.table import Table

_LONGEST = 200
_WINDOWS = (0, 3, 5, 10, 20, 40)


class Average(Register, frozen=True):
    """Its list has the count of steps and the running total, as they were at each of the last."""

    event: Event = ()
    source: int | None = None
    """Steps without the event count as 0, and those with it as this column, or else as 1."""
    steps: Annotated[int, Meta(ge=0, le=_LONGEST)] = 0
    """The length of the window, or 0 for the whole episode."""
    when: Event = ()
    """Only these steps count."""

    def before(self) -> Sequence[Statement]:
        return self._statements() if self._is_early else ()

    def after(self) -> Sequence[Statement]:
        return () if self._is_early else self._statements()

    @property
    def capacity(self) -> int:
        return 2 * self.steps + 2

    @property
    def _averaged(self) -> list[int]:
        keys = (*(each.column for each in self.event), self.source)
        return [key for key in keys if key is not None]

    @property
    def _is_early(self) -> bool:
        return all(key > ACTION for key in [*self._averaged, *(c.column for c in self.when)])

    def _statements(self) -> list[Statement]:
        own, when = self.column, (*self.when, *map(Condition.seen, self._averaged))
        factors: list[Expr] = [*self.event, *([] if self.source is None else [Var(self.source)])]
        value = reduce(lambda a, b: Call("*", a, b), factors or [1.0])

        def kept(place: int) -> Expr:
            """0 where the list is still empty."""
            return Call("+", Call("max", 0.0, Kept(own, place)), Call("min", 0.0, Kept(own, place)))

        mean = Call("/", Kept(own, 1), Kept(own))
        if self.steps:
            total = Call("-", Kept(own, 1), kept(self.capacity - 1))
            mean = Call("/", total, Call("min", Kept(own), float(self.steps)))
        return [
            Push(own, Call("+", kept(1), value), when),
            Push(own, Call("+", Call("max", 0.0, Kept(own, 1)), 1.0), when),
            Set(own, mean),
        ]

    @classmethod
    def drafts(cls, survey: Survey) -> Iterator[list[Average]]:
        column, pool = survey.column, survey.pool
        events = pool.sensed[:6] + pool.acted[:2]
        numbers = [key for key in pool.sources if not survey.table[key].categorical][:4]
        means = [cls(column, event) for event in events] + [cls(column, (), key) for key in numbers]
        yield means + [cls(column, a, when=b) for a in events[:4] for b in events if a != b]
        yield [each.but(steps=steps) for each in means for steps in _WINDOWS[1:]]

    def events(self) -> list[Event]:
        return [self.event, self.when]

    def tunings(self, climber: Climber) -> list[Average]:
        near = (self.steps + change for change in (-8, -4, -2, -1, 1, 2, 4, 8) if self.steps)
        return [self.but(steps=steps) for steps in (0, *near) if 0 <= steps <= _LONGEST]

    def simplifications(self) -> list[Average]:
        return [each for each in super().simplifications() if each._averaged]

    def rewirings(self, climber: Climber) -> Iterator[Average]:
        yield from (self.but(event=each) for each in climber.pool.variations(self.event) if each)
        yield from (self.but(when=event) for event in climber.pool.variations(self.when))

    def price(self, table: Table) -> float:
        source = column_price(table) * (self.source is not None)
        return super().price(table) + 6 + source + 2 * log(1 + self.steps)

    def stem(self, words: ProgramWords) -> str:
        return "share" if self.source is None else f"mean_{words.noun(self.source)}"

    def meaning(self, words: ProgramWords) -> str:
        steps = f"the last {self.steps} steps" if self.steps else "all the steps so far"
        steps += f" with {words.event(self.when)}" * bool(self.when)
        if self.source is None:
            return f"how often {words.event(self.event)}, from 0 to 1, over {steps}"
        only = f", taken as 0 unless {words.event(self.event)}" * bool(self.event)
        return f"the mean of {words.names[self.source]} over {steps}{only}"
