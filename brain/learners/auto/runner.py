"""Running definitions over whole columns, in training. Each gives just what it gives in play."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import assert_never

import numpy as np

from brain.learners.auto import bytecode
from brain.learners.auto.bytecode import Instruction, Op, Source
from brain.learners.auto.definition import Definition
from brain.learners.auto.language import (
    Call,
    Expr,
    ItemField,
    Kept,
    Least,
    Lookup,
    Pop,
    Push,
    Set,
    Statement,
    Total,
    Var,
    reads,
)
from brain.ml.arrays import Codes, Floats, Mask, Rows, members_of, starts_of
from brain.ml.condition import Condition, Event
from brain.ml.linear import Linear
from brain.ml.table import Column, Table

_CACHED_VALUES = 4_000_000
_FEWEST_CACHED = 16


@dataclass(frozen=True)
class Items:
    """The items of one list at all steps, end to end."""

    sizes: Rows
    table: Table

    def at(self, rows: Rows) -> Items:
        members = members_of(self.sizes, rows)
        return Items(self.sizes[rows], {key: each.at(members) for key, each in self.table.items()})


@dataclass(frozen=True)
class Steps:
    """Episodes, or their openings, end to end."""

    table: Table
    ages: Codes
    """Each step's number within its episode."""
    lists: Mapping[int, Items] = field(default_factory=dict)

    def at(self, rows: Rows) -> Steps:
        table = {key: each.at(rows) for key, each in self.table.items()}
        return Steps(table, self.ages[rows], {k: each.at(rows) for k, each in self.lists.items()})

    def plus(self, *definitions: Definition) -> Steps:
        steps = self
        for each in definitions:
            column = Column(Runner(steps).run(each), each.is_categorical(steps.table), True)
            steps = replace(steps, table={**steps.table, each.column: column})
        return steps


class Runner:
    """What does not depend on a register's own state is worked out by columns, and only once."""

    def __init__(self, steps: Steps, length: int | None = None) -> None:
        """With a `length`, it runs over only the first steps."""
        self.steps, self.ages = steps, steps.ages[:length]
        self._inputs = np.empty((0, len(self.ages)))
        self._places: dict[Expr | Event, int] = {}
        self._translated: dict[Statement, list[Instruction]] = {}

    def values(self, column: int) -> Floats:
        return self.steps.table[column].values[: len(self.ages)]

    def happens(self, event: Event) -> Mask:
        mask = np.ones(len(self.ages), np.bool_)
        for condition in event:
            mask &= condition.mask(self.values(condition.column))
        return mask

    def run(self, definition: Definition) -> Floats:
        before, after = definition.before(), definition.after()
        if not definition.remembers and isinstance(first := before[0], Set):
            return self.evaluate(first.value)
        if len(self._places) > max(_FEWEST_CACHED, _CACHED_VALUES // len(self.ages)):
            self._places, self._translated = {}, {}
        code = [each for statement in before for each in self._statement(statement)]
        code.append((Op.SHOW, Source.OWN, 0, 0))
        code += [each for statement in after for each in self._statement(statement)]
        return bytecode.run(
            code, self._inputs, self._lanes, definition.initial, definition.capacity
        )

    @cached_property
    def _lanes(self) -> bytecode.Lanes:
        return bytecode.Lanes(self.ages)

    def evaluate(self, expression: Expr) -> Floats:
        match expression:
            case float() | int():
                return np.full(len(self.ages), float(expression))
            case Var(column):
                return self.values(column)
            case Condition():
                return self.happens((expression,)).astype(np.float64)
            case Linear():
                columns = {key: self.values(key) for key in expression.columns()}
                return np.asarray(expression.values(columns, len(self.ages)))
            case Call(op, a, b):
                return bytecode.apply_all(op, self.evaluate(a), self.evaluate(b))
            case Least(items, key, where):
                inner = self.over(items)
                return bytecode.least(inner.only(key, where), inner.sizes)
            case Total(items, value, where):
                inner = self.over(items)
                owners = np.arange(len(inner.sizes)).repeat(inner.sizes)
                values = inner.only(value, where)
                values[np.isnan(values)] = 0
                return np.bincount(owners, values, len(inner.sizes)).astype(np.float64)
            case ItemField(items, place, field):
                inner = self.over(items)
                at = self.evaluate(place)
                at = np.where((at >= 0) & (at < inner.sizes), at, np.nan)
                return _at(inner.values(field), starts_of(inner.sizes) + at)
            case Lookup(values, place):
                return _at(np.array(values, np.float64), self.evaluate(place))
            case Kept():
                raise TypeError("only a register reads its own list")
            case _:
                assert_never(expression)

    def over(self, items: int) -> ItemRunner:
        return ItemRunner(self, self.steps.lists[items])

    def _statement(self, statement: Statement) -> list[Instruction]:
        if (code := self._translated.get(statement)) is not None:
            return code
        own = statement.column
        code = [] if isinstance(statement, Pop) else list(self._expression(statement.value, own))
        code.append(({Set: Op.SET, Push: Op.PUSH, Pop: Op.POP}[type(statement)], Source.OWN, 0, 0))
        for condition in statement.when:
            if condition.column == own:
                skip = (Op.SKIP, Source.RESULT, 0, len(code))
                code = [*self._expression(_spelt_out(condition), own), skip, *code]
        if event := tuple([each for each in statement.when if each.column != own]):
            code.insert(0, (Op.SKIP, Source.INPUT, self._input(event), len(code)))
        self._translated[statement] = code
        return code

    def _expression(self, expression: Expr, own: int) -> Iterator[Instruction]:
        """Instructions that leave its value as the result."""
        if operand := self._operand(expression, own):
            yield Op.LOAD, *operand, 0
        elif isinstance(expression, Lookup):
            yield from self._expression(expression.place, own)
            yield Op.LOOKUP, Source.RESULT, 0, len(expression.values)
            yield from ((Op.LOAD, Source.CONSTANT, value, 0) for value in expression.values)
        elif isinstance(expression, Call):
            if (operand := self._operand(expression.b, own)) is None:
                yield from self._expression(expression.b, own)
                yield Op.SAVE, Source.RESULT, 0, 0
            yield from self._expression(expression.a, own)
            yield bytecode.OPS[expression.op], *(operand or (Source.SAVED, 0)), 0
        else:
            raise TypeError(f"a register cannot read itself through {expression}")

    def _operand(self, expression: Expr, own: int) -> tuple[int, float] | None:
        """Where a value is at hand, or None if it takes instructions of its own."""
        if isinstance(expression, float | int):
            return Source.CONSTANT, expression
        if own not in reads(expression):
            return Source.INPUT, self._input(expression)
        if isinstance(expression, Kept):
            return Source.KEPT, expression.place
        return (Source.OWN, 0) if isinstance(expression, Var) else None

    def _input(self, what: Expr | Event) -> int:
        if what not in self._places:
            place = self._places[what] = len(self._places)
            if place == len(self._inputs):
                old, self._inputs = self._inputs, np.empty((2 * place + 4, len(self.ages)))
                self._inputs[:place] = old
            values = self.happens(what) if isinstance(what, tuple) else self.evaluate(what)
            self._inputs[place] = values[self._lanes.order]
        return self._places[what]


class ItemRunner(Runner):
    """Over a list's items, each of which also sees the columns of its step."""

    def __init__(self, outer: Runner, items: Items) -> None:
        self.outer, self.sizes = outer, items.sizes[: len(outer.ages)]
        super().__init__(Steps(items.table, np.empty(self.sizes.sum(), np.int32)))

    def values(self, column: int) -> Floats:
        if column in self.steps.table:
            return super().values(column)
        return self.outer.values(column).repeat(self.sizes)

    def only(self, value: Expr, where: Expr) -> Floats:
        return np.where(self.evaluate(where), self.evaluate(value), np.nan)


def _at(values: Floats, places: Floats) -> Floats:
    """NaN where there is no such place."""
    known = (places >= 0) & (places < len(values)) & (places == np.floor(places))
    return np.append(values, np.nan)[np.where(known, places, -1).astype(np.intp)]


def _spelt_out(condition: Condition) -> Expr:
    """As plain comparisons."""
    value, op = Var(condition.column), condition.op
    seen = Call("==", value, value)
    equal: list[Expr] = [Call("==", value, each) for each in condition.values]
    among = reduce(lambda a, b: Call("or", a, b), equal or [0.0])
    tests: dict[str, Expr] = {
        "<": Call("<", value, condition.threshold),
        "<=": Call("<=", value, condition.threshold),
        ">": Call("<", condition.threshold, value),
        ">=": Call("<=", condition.threshold, value),
        "in": among,
        "not in": Call("<", among, seen),
    }
    return Call("or", tests[op], Call("==", seen, 0.0)) if condition.unseen else tests[op]
