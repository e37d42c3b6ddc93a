"""A short stack: one event saves a value, and another goes back to the value saved before."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from math import log
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from brain.learners.auto.definition import Register, column_price
from brain.learners.auto.language import Kept, Pop, Push, Set, Statement, Var
from brain.ml.condition import Event

if TYPE_CHECKING:
    from brain.learners.auto.search.climb import Climber
    from brain.learners.auto.search.survey import Survey
    from brain.learners.auto.words import ProgramWords
    from brain.ml.table import Table

_DEEPEST = 16


class Stack(Register, frozen=True):
    """Its value is the top. Where it is full, a push drops the oldest value."""

    source: int
    push: Event
    pop: Event
    depth: Annotated[int, Meta(ge=1, le=_DEEPEST)] = 3

    def after(self) -> Sequence[Statement]:
        own = self.column
        return Pop(own, self.pop), Push(own, Var(self.source), self.push), Set(own, Kept(own))

    @property
    def capacity(self) -> int:
        return self.depth

    @property
    def copied(self) -> int:
        return self.source

    @classmethod
    def drafts(cls, survey: Survey) -> Iterator[list[Stack]]:
        pool = survey.pool
        ways = list(permutations(pool.sensed[:8] + pool.acted[:2], 2))
        yield [
            cls(survey.column, source, *events) for source in pool.sources[:3] for events in ways
        ]

    def events(self) -> list[Event]:
        return [self.push, self.pop]

    def tunings(self, climber: Climber) -> list[Stack]:
        return [self.but(depth=depth) for depth in (2, 3, 4, 5, 6, 8, _DEEPEST)]

    def rewirings(self, climber: Climber) -> Iterator[Stack]:
        yield from (self.but(push=event) for event in climber.pool.variations(self.push))
        yield from (self.but(pop=event) for event in climber.pool.variations(self.pop))

    def price(self, table: Table) -> float:
        return super().price(table) + column_price(table) + 4 + log(self.depth)

    def stem(self, words: ProgramWords) -> str:
        return f"top_{words.noun(self.source)}"

    def meaning(self, words: ProgramWords) -> str:
        return (
            f"the top of a stack of {self.depth}; after {words.event(self.pop)}, pop it; "
            f"after {words.event(self.push)}, push {words.names[self.source]}"
        )
