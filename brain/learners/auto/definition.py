"""Definitions: the columns that a program adds to the percept. Each kind owns its behaviour."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from math import log, nan
from typing import TYPE_CHECKING, Any, ClassVar, Self

from brain.core.explanation import StateDiagram
from brain.core.stored import Stored
from brain.learners.auto.language import Expr, Set, Statement, reads
from brain.ml.condition import Condition, Event
from brain.ml.rounding import significant_digits

if TYPE_CHECKING:
    from brain.learners.auto.search.climb import Climber
    from brain.learners.auto.search.survey import Survey
    from brain.learners.auto.words import ProgramWords
    from brain.ml.table import Table


class Definition(Stored, frozen=True, cache_hash=True, tag=str.lower):
    """It reads only columns before its own, and, after the decision, the action taken."""

    column: int
    remembers: ClassVar[bool]

    # What it does.

    def before(self) -> Sequence[Statement]:
        """What happens to it at each step, before the decision reads it."""
        return ()

    def after(self) -> Sequence[Statement]:
        return ()

    @property
    def initial(self) -> float:
        """Its value when an episode starts."""
        return nan

    @property
    def capacity(self) -> int:
        """The length of the list that it keeps, for `Push`, `Pop` and `Kept`."""
        return 0

    @cached_property
    def inputs(self) -> frozenset[int]:
        return frozenset(reads((*self.before(), *self.after()))) - {self.column}

    @property
    def copied(self) -> int | None:
        """The column whose values it holds, if there is one."""
        return None

    def is_categorical(self, table: Table) -> bool:
        return self.copied is not None and table[self.copied].categorical

    # How it is found.

    @classmethod
    def drafts(cls, survey: Survey) -> Iterable[Iterable[Definition]]:
        """Families of quick guesses. The search follows up the best of each."""
        return ()

    @classmethod
    def solutions(cls, survey: Survey) -> Iterable[Sequence[Definition]]:
        """Like `fits`, but so quick that they are sought beside any other registers."""
        return ()

    @classmethod
    def fits(cls, survey: Survey) -> Iterable[Sequence[Definition]]:
        """A few groups that are fitted to the data. Each is tried whole."""
        return ()

    def tunings(self, climber: Climber) -> Iterable[Self]:
        """With other numbers. The search moves the thresholds in `events` by itself."""
        return ()

    def simplifications(self) -> Iterable[Self]:
        """With a part less. The search takes any that changes nothing that matters."""
        for event in self.events():
            for at in range(len(event)):
                yield _swapped(self, {event: event[:at] + event[at + 1 :]})

    def rewirings(self, climber: Climber) -> Iterable[Self]:
        """With other parts."""
        return ()

    def events(self) -> Iterable[Event]:
        return ()

    def conditions(self) -> list[Condition]:
        return list(dict.fromkeys(condition for event in self.events() for condition in event))

    def swapped(self, old: Condition, new: Condition) -> Self:
        swapped: Self = _swapped(self, {old: new, ~old: ~new})
        return swapped

    def price(self, table: Table) -> float:
        """Nats to describe it. It must save more than that to be kept."""
        raise NotImplementedError

    # How it is told.

    def stem(self, words: ProgramWords) -> str:
        """What to call it."""
        raise NotImplementedError

    def meaning(self, words: ProgramWords) -> str:
        """What its name stands for. Empty where the name says it all."""
        return ""

    def phrase(self, condition: Condition, words: ProgramWords) -> str:
        """A condition on it, where there are better words than its name and a value."""
        return ""

    def diagram(self, words: ProgramWords) -> StateDiagram | None:
        return None


class Derived(Definition, frozen=True):
    """A feature that is worked out anew at each step."""

    remembers = False

    def expression(self) -> Expr:
        raise NotImplementedError

    def before(self) -> Sequence[Statement]:
        return (Set(self.column, self.expression()),)


class Register(Definition, frozen=True):
    """A value that is carried from step to step."""

    remembers = True

    def price(self, table: Table) -> float:
        """Of being a register, and of its conditions. Each kind adds that of its other parts."""
        return 6 + sum(condition_price(each, table) for each in self.conditions())


def column_price(table: Table) -> float:
    return log(2 * len(table))


def condition_price(condition: Condition, table: Table) -> float:
    operand = 1 + number_price(condition.threshold) if condition.is_threshold else 0.0
    return column_price(table) + operand + 0.5 * len(condition.values)


def number_price(number: float) -> float:
    return 0.0 if number in (-1, 0, 1) else 1.5 * len(significant_digits(number))


def needed_by(columns: Iterable[int], definitions: Sequence[Definition]) -> Iterator[Definition]:
    """The definitions that these columns are, or depend on."""
    needed = set(columns)
    for each in reversed(definitions):
        needed |= each.inputs if each.column in needed else set()
    return (each for each in definitions if each.column in needed)


def _swapped(part: Any, swaps: dict[Any, Any]) -> Any:
    if isinstance(part, Condition):
        return swaps.get(part, part)
    if isinstance(part, tuple):
        part = swaps.get(part, part)
        return tuple([_swapped(each, swaps) for each in part])
    if isinstance(part, Stored):
        return type(part)(
            *(_swapped(getattr(part, name), swaps) for name in part.__struct_fields__)
        )
    return part
