"""One number that events update: a latch, a toggle, a counter, a timer, a stored value or a sum.

Serving needs only this module. The others beside it are imported as they are needed.
"""

from collections.abc import Iterable, Sequence
from math import inf, isfinite, isinf
from typing import TYPE_CHECKING, Any, Literal

from brain.core.explanation import StateDiagram
from brain.core.stored import Finite, Stored, require
from brain.learners.auto.definition import Definition, Register, column_price, number_price
from brain.learners.auto.language import Call, Expr, Set, Statement, Var
from brain.learners.auto.layout import ACTION
from brain.ml.condition import Condition, Event

if TYPE_CHECKING:
    from brain.learners.auto.search.climb import Climber
    from brain.learners.auto.search.survey import Survey
    from brain.learners.auto.words import ProgramWords
    from brain.ml.table import Table


class Update(Stored, frozen=True, array_like=True, cache_hash=True):
    when: Event
    op: Literal["set", "add", "times", "max", "min"]
    amount: Finite = 1.0
    source: int | None = None
    """A column that multiplies the amount. Where it is not observed, nothing happens."""

    @property
    def can_be_early(self) -> bool:
        sensed = all(condition.column > ACTION for condition in self.when)
        return sensed and (self.source is None or self.source > ACTION)


class Variable(Register, frozen=True):
    early: tuple[Update, ...] = ()
    """Made before the decision."""
    late: tuple[Update, ...] = ()
    start: float = 0.0
    low: float = -inf
    high: float = inf
    modulus: Finite = 0.0

    def __post_init__(self) -> None:
        sound = self.low <= self.high and self.modulus >= 0 and not isinf(self.start)
        require(sound, "a variable's limits are wrong")

    @classmethod
    def of(cls, column: int, *updates: Update, **frame: Any) -> Variable:
        """One that takes in the present percept before the decision."""
        early = tuple([update for update in updates if update.can_be_early])
        return cls(column, early, tuple([each for each in updates if each not in early]), **frame)

    @property
    def updates(self) -> tuple[Update, ...]:
        return self.early + self.late

    @property
    def initial(self) -> float:
        return self.start

    def before(self) -> Sequence[Statement]:
        return list(map(self.statement, self.early))

    def after(self) -> Sequence[Statement]:
        return list(map(self.statement, self.late))

    def statement(self, update: Update) -> Set:
        own, when = Var(self.column), update.when
        value: Expr = update.amount
        if update.source is not None:
            value = Var(update.source) if value == 1 else Call("*", Var(update.source), value)
            when = (*when, Condition.seen(update.source))
        if update.op in ("add", "times"):
            value = Call("+" if update.op == "add" else "*", own, value)
        elif update.op != "set":
            value = Call(update.op, value, own)
        value = Call("%", value, self.modulus) if self.modulus else value
        value = Call("max", value, self.low) if self.low > -inf else value
        return Set(self.column, Call("min", value, self.high) if self.high < inf else value, when)

    @property
    def copied(self) -> int | None:
        if any(each.op != "set" for each in self.updates):
            return None
        sources = {each.source for each in self.updates if each.amount == 1} - {None}
        return sources.pop() if len(sources) == 1 else None

    @classmethod
    def drafts(cls, survey: Survey) -> Iterable[Iterable[Definition]]:
        from brain.learners.auto.memory.variable import drafts, sums

        return (family(survey) for family in (*drafts.FAMILIES, *sums.FAMILIES))

    def events(self) -> list[Event]:
        return [update.when for update in self.updates]

    def tunings(self, climber: Climber) -> Iterable[Variable]:
        from brain.learners.auto.memory.variable.edits import tunings

        return tunings(self, climber)

    def simplifications(self) -> Iterable[Variable]:
        from brain.learners.auto.memory.variable.edits import simplifications

        return [*simplifications(self), *super().simplifications()]

    def rewirings(self, climber: Climber) -> Iterable[Variable]:
        from brain.learners.auto.memory.variable.edits import rewirings

        return rewirings(self, climber)

    def price(self, table: Table) -> float:
        nats = super().price(table)
        for update in self.updates:
            # What it did itself is the first thing for an expert to remember.
            source = 0 if update.source in (None, ACTION) else column_price(table)
            # A fading sum holds the whole past in its digits, and so can ape any other register.
            nats += (20 if update.op == "times" else 2) + number_price(update.amount) + source
        start = 1.0 if self.is_categorical(table) else self.start  # a code has no digits
        limits = (start, self.low, self.high, self.modulus)
        return nats + sum(0.1 + number_price(each) for each in limits if each and isfinite(each))

    def stem(self, words: ProgramWords) -> str:
        from brain.learners.auto.memory.variable.wording import stem

        return stem(self, words)

    def meaning(self, words: ProgramWords) -> str:
        from brain.learners.auto.memory.variable.wording import meaning

        return meaning(self, words)

    def diagram(self, words: ProgramWords) -> StateDiagram | None:
        from brain.learners.auto.memory.variable.wording import diagram

        return diagram(self, words)
