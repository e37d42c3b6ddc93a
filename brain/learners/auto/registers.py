"""Registers: the kinds of memory that `auto` can have, as they run in play.

A register turns its state into this step's value with `read`, before the decision, and into the
next step's state with `write`, after it. `running.py` does the same for whole columns.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf, isinf, nan
from operator import index
from typing import Any, Literal

from brain.learners.rules.condition import Condition, finite

type Values = dict[int, float]
type Event = tuple[Condition, ...]
"""Conditions that must all hold. With none, it happens at every step."""

type Operation = Literal["set", "add", "times", "max", "min"]
OPERATIONS: tuple[Operation, ...] = ("set", "add", "times", "max", "min")
LONGEST_DELAY = 1000


def _happens(event: Event, row: Values) -> bool:
    for condition in event:  # noqa: SIM110 (`all` would double the cost of a step)
        if not condition.holds(row):
            return False
    return True


def _event_from_data(data: Any) -> Event:
    return tuple(map(Condition.from_data, data))


@dataclass(frozen=True, slots=True)
class Update:
    when: Event
    op: Operation
    amount: float = 1.0
    source: int | None = None
    """A column that multiplies the amount. Where it is not observed, nothing happens."""

    def to_data(self) -> list[Any]:
        return [[each.to_data() for each in self.when], self.op, self.amount, self.source]

    @classmethod
    def from_data(cls, data: Any) -> Update:
        when, op, amount, source = data
        column = None if source is None else index(source)
        return cls(_event_from_data(when), OPERATIONS[OPERATIONS.index(op)], finite(amount), column)


@dataclass(frozen=True, slots=True)
class Variable:
    """One number: a latch, a toggle, a counter, a timer, a stored value or a sum."""

    column: int
    before: tuple[Update, ...] = ()
    after: tuple[Update, ...] = ()
    start: float = 0.0
    low: float = -inf
    high: float = inf
    modulus: float = 0.0
    fresh: bool = False
    """It is worked out anew at each step, and so remembers nothing."""

    @property
    def updates(self) -> tuple[Update, ...]:
        return self.before + self.after

    def conditions(self) -> list[Condition]:
        return [condition for update in self.updates for condition in update.when]

    def columns(self) -> set[int]:
        sources = {update.source for update in self.updates if update.source is not None}
        return (sources | {each.column for each in self.conditions()}) - {self.column}

    def swapped(self, old: Condition, new: Condition) -> Variable:
        def swap(updates: tuple[Update, ...]) -> tuple[Update, ...]:
            return tuple(replace(each, when=_swapped(each.when, old, new)) for each in updates)

        return replace(self, before=swap(self.before), after=swap(self.after))

    def read(self, state: float, row: Values) -> float:
        return self._apply(self.before, state, row) if self.before else state

    def write(self, state: float, row: Values) -> float:
        if self.fresh:
            return self.start
        shown = row[self.column]
        state = self._apply(self.after, shown, row)
        row[self.column] = shown
        return state

    def _apply(self, updates: tuple[Update, ...], value: float, row: Values) -> float:
        for update in updates:
            row[self.column] = value
            amount = update.amount if update.source is None else update.amount * row[update.source]
            if amount != amount and self.fresh:
                return nan
            if amount != amount or not _happens(update.when, row):
                continue
            if update.op == "add":
                value += amount
            elif update.op == "times":
                value *= amount
            elif update.op == "set" or not (
                value >= amount if update.op == "max" else value <= amount
            ):
                value = amount
            if self.modulus:
                value %= self.modulus
            value = self.low if value < self.low else self.high if value > self.high else value
        return value

    def to_data(self) -> dict[str, Any]:
        return {
            "kind": "variable",
            "column": self.column,
            "before": [update.to_data() for update in self.before],
            "after": [update.to_data() for update in self.after],
            "start": self.start,
            "limits": [self.low, self.high],
            "modulus": self.modulus,
            "fresh": self.fresh,
        }

    @classmethod
    def from_data(cls, data: Any) -> Variable:
        before, after = (tuple(map(Update.from_data, data[key])) for key in ("before", "after"))
        low, high = map(float, data["limits"])
        start, modulus = float(data["start"]), finite(data["modulus"])
        if not low <= high or modulus < 0 or isinf(start):
            raise ValueError("a variable's limits are wrong")
        return cls(
            index(data["column"]), before, after, start, low, high, modulus, bool(data["fresh"])
        )


@dataclass(frozen=True, slots=True)
class Delay:
    """What a column held some steps ago, counting only the steps at which an event happened."""

    column: int
    source: int
    steps: int
    when: Event = ()

    @property
    def start(self) -> tuple[float, ...]:
        return (nan,) * self.steps

    def conditions(self) -> list[Condition]:
        return list(self.when)

    def columns(self) -> set[int]:
        return {self.source, *(condition.column for condition in self.when)}

    def swapped(self, old: Condition, new: Condition) -> Delay:
        return replace(self, when=_swapped(self.when, old, new))

    def read(self, state: tuple[float, ...], row: Values) -> float:
        return state[0]

    def write(self, state: tuple[float, ...], row: Values) -> tuple[float, ...]:
        return (*state[1:], row[self.source]) if _happens(self.when, row) else state

    def to_data(self) -> dict[str, Any]:
        when = [each.to_data() for each in self.when]
        numbers = {"column": self.column, "source": self.source, "steps": self.steps}
        return {"kind": "delay", **numbers, "when": when}

    @classmethod
    def from_data(cls, data: Any) -> Delay:
        column, source, steps = (index(data[key]) for key in ("column", "source", "steps"))
        if not 0 < steps <= LONGEST_DELAY:
            raise ValueError("a delay's length is wrong")
        return cls(column, source, steps, _event_from_data(data["when"]))


@dataclass(frozen=True, slots=True)
class Machine:
    """A state machine that starts in state 0. Its input is which of its tests hold."""

    column: int
    tests: tuple[Condition, ...]
    moves: tuple[tuple[int, tuple[int, ...]], ...]
    """For each known input, with bit i for test i, the state that follows each state."""

    @property
    def start(self) -> int:
        return 0

    @property
    def size(self) -> int:
        return len(self.moves[0][1])

    def conditions(self) -> list[Condition]:
        return list(self.tests)

    def columns(self) -> set[int]:
        return {test.column for test in self.tests}

    def swapped(self, old: Condition, new: Condition) -> Machine:
        return replace(self, tests=_swapped(self.tests, old, new))

    def read(self, state: int, row: Values) -> float:
        return state

    def write(self, state: int, row: Values) -> int:
        pattern = 0
        for bit, test in enumerate(self.tests):
            pattern |= test.holds(row) << bit
        for known, targets in self.moves:
            if known == pattern:
                return targets[state]
        return state

    def to_data(self) -> dict[str, Any]:
        tests = [test.to_data() for test in self.tests]
        return {"kind": "machine", "column": self.column, "tests": tests, "moves": self.moves}

    @classmethod
    def from_data(cls, data: Any) -> Machine:
        moves = tuple((index(bits), tuple(map(index, to))) for bits, to in data["moves"])
        size = len(moves[0][1])
        if not size or any(len(to) != size or min(to) < 0 or max(to) >= size for _, to in moves):
            raise ValueError("a machine moves to a state that it lacks")
        return cls(index(data["column"]), _event_from_data(data["tests"]), moves)


type Register = Variable | Delay | Machine
_KINDS: Mapping[str, type[Register]] = {"variable": Variable, "delay": Delay, "machine": Machine}


def register_from_data(data: Any) -> Register:
    return _KINDS[data["kind"]].from_data(data)


def _swapped(event: Event, old: Condition, new: Condition) -> Event:
    return tuple(new if each == old else ~new if each == ~old else each for each in event)
