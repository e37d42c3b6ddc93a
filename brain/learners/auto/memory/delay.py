"""What a column held some steps ago, counting only the steps at which an event happened."""

from collections.abc import Iterator, Sequence
from math import log
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from brain.learners.auto.definition import Register, column_price
from brain.learners.auto.language import Kept, Push, Set, Statement, Var
from brain.ml.condition import Event
from brain.support.phrases import counted

if TYPE_CHECKING:
    from brain.learners.auto.search.climb import Climber
    from brain.learners.auto.search.survey import Survey
    from brain.learners.auto.words import ProgramWords
    from brain.ml.table import Table


class Delay(Register, frozen=True):
    source: int
    steps: Annotated[int, Meta(ge=1, le=1000)]
    when: Event = ()

    def after(self) -> Sequence[Statement]:
        oldest = Kept(self.column, self.steps - 1)
        return Push(self.column, Var(self.source), self.when), Set(self.column, oldest)

    @property
    def capacity(self) -> int:
        return self.steps

    @property
    def copied(self) -> int:
        return self.source

    @classmethod
    def drafts(cls, survey: Survey) -> Iterator[list[Delay]]:
        column, pool = survey.column, survey.pool
        drafts = [cls(column, *lag) for lag in survey.lags[:10]]
        for source in pool.sources[:4]:
            drafts += [cls(column, source, steps) for steps in (1, 2)]
            for event in pool.sensed[:4] + pool.acted[:4]:
                drafts += [cls(column, source, steps, event) for steps in (1, 2, 3)]
        yield drafts

    def events(self) -> list[Event]:
        return [self.when]

    def tunings(self, climber: Climber) -> list[Delay]:
        return [self.but(steps=steps) for steps in (self.steps - 1, self.steps + 1) if steps]

    def rewirings(self, climber: Climber) -> list[Delay]:
        return [self.but(when=event) for event in climber.pool.variations(self.when)]

    def price(self, table: Table) -> float:
        return super().price(table) + column_price(table) + 2 + 2 * log(self.steps)

    def stem(self, words: ProgramWords) -> str:
        what = words.noun(self.source)
        return f"{what}_{self.steps}_ago" if self.steps > 1 else f"last_{what}"

    def meaning(self, words: ProgramWords) -> str:
        only = f", counting only those with {words.event(self.when)}" * bool(self.when)
        return f"{words.names[self.source]} {counted(self.steps, 'step')} ago{only}"
