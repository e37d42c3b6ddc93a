"""A program's columns, expressions and statements, as code."""

from collections.abc import Iterable
from enum import IntEnum
from functools import reduce
from math import inf, nan
from typing import NamedTuple, assert_never

from brain.core.schema import Feature
from brain.export.printer import Lines, Printer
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
)
from brain.learners.auto.words import ProgramWords
from brain.ml.condition import Condition
from brain.ml.linear import Linear

_TESTS = ("<", "<=", "==", "and", "or")
_HELPERS = {"/": "divide", "%": "modulo"}


class Rank(IntEnum):
    """How tightly an operator binds, which is the same in every language."""

    OR = 0
    AND = 1
    COMPARISON = 2
    SUM = 3
    PRODUCT = 4
    ATOM = 5


class Code(NamedTuple):
    text: str
    rank: Rank = Rank.ATOM

    def within(self, rank: int) -> str:
        return self.text if self.rank >= rank else f"({self.text})"


class Expressions:
    def __init__(self, out: Printer, words: ProgramWords) -> None:
        self.out, self.words = out, words
        self.columns: dict[int, str] = {}
        """The code that reads each column. That of a list's field reads it from `item`."""
        self.kept: dict[int, str] = {}
        self.fields: dict[int, Feature] = {}
        self.worked_out: dict[Expr, str] = {}
        """Expressions whose values have names already."""
        self._levels: dict[tuple[str, ...], str] = {}

    def levels(self, name: str, values: Iterable[str]) -> str:
        """The constant that lists a category's values. Each one's code is its place there."""
        if (values := tuple(values)) not in self._levels:
            texts = self.out.listed(self.out.texts, map(self.out.text, values))
            self._levels[values] = self.out.constant(name, texts)
        return self._levels[values]

    def encoded(self, feature: Feature, given: str) -> str:
        if feature.kind != "category":
            return self.out.call("number", given)
        return self.out.call("category", given, self.levels(feature.name, feature.values))

    def field(self, item: str, column: int) -> str:
        feature = self.fields[column]
        return self.encoded(feature, self.out.get.format(item, self.out.text(feature.name)))

    def value(self, expression: Expr) -> str:
        return self._number(expression).text

    def vector(self, parts: Iterable[str]) -> str:
        return self.out.listed(self.out.numbers, parts)

    def places(self, vector: str, count: int) -> tuple[int, ...]:
        """New columns, for the places in a vector of the exported code."""
        first = max(self.columns.keys() | self.words.names.keys()) + 1
        self.columns |= {first + at: f"{vector}[{at}]" for at in range(count)}
        return tuple(range(first, first + count))

    def statement(self, statement: Statement) -> Lines:
        out = self.out
        match statement:
            case Set(column, value):
                lines = out.assign(self.columns[column], self.value(value))
            case Push(column, value):
                lines = out.do(out.call("push", self.kept[column], self.value(value)))
            case Pop(column):
                lines = out.do(out.call("pop", self.kept[column]))
        if not statement.when:
            return lines
        seen = {each.column for each in statement.when if each.is_threshold and not each.unseen}
        tests = [self.condition(x) for x in statement.when if x not in map(Condition.seen, seen)]
        return out.branches([(self.all_of(tests).text, lines)])

    def condition(self, condition: Condition, is_observed: bool = False) -> Code:
        out, column, op = self.out, condition.column, condition.op
        name, values = self.columns[column], [self._level(column, x) for x in condition.values]
        if condition.is_threshold:
            tests = [Code(f"{name} {op} {out.brief(condition.threshold)}", Rank.COMPARISON)]
        elif len(values) > 2:
            among = out.call("among", name, self.vector(values))
            tests = [Code(among if op == "in" else out.negation.format(among))]
        else:
            sign = out.equal if op == "in" else out.unequal
            tests = [Code(f"{name} {sign} {each}", Rank.COMPARISON) for each in values]
        # Of NaN, only "not in" holds by itself.
        if not is_observed and condition.unseen != (op == "not in"):
            unseen = out.call("isnan", name)
            tests.insert(0, Code(unseen if condition.unseen else out.negation.format(unseen)))
        return self.all_of(tests) if op == "not in" else self.any_of(tests)

    def _level(self, column: int, code: float) -> str:
        levels, out = self.words.levels.get(column, ()), self.out
        if code not in range(len(levels)) or levels == ("false", "true"):
            return out.brief(code)
        listed = self.levels(self.words.noun(column), levels)
        return out.index_of.format(listed, out.text(levels[int(code)]))

    def all_of(self, tests: list[Code]) -> Code:
        return _joined(tests or [Code(self.out.true)], self.out.both, Rank.AND)

    def any_of(self, tests: list[Code]) -> Code:
        return _joined(tests or [Code(self.out.false)], self.out.either, Rank.OR)

    def _test(self, expression: Expr) -> Code:
        match expression:
            case Condition():
                return self.condition(expression)
            case Call("and" | "or" as op, a, b):
                return (self.all_of if op == "and" else self.any_of)([self._test(a), self._test(b)])
            case Call("<" | "<=" | "==" as op, a, b):
                sign = self.out.equal if op == "==" else op
                return Code(f"{self.value(a)} {sign} {self.value(b)}", Rank.COMPARISON)
        return Code(f"{self.value(expression)} {self.out.unequal} 0", Rank.COMPARISON)

    def _number(self, expression: Expr) -> Code:
        out = self.out
        match expression:
            case float() | int():
                return Code(out.number(expression))
            case _ if expression in self.worked_out:
                return Code(self.worked_out[expression])
            case Var(column):
                return Code(self.columns[column])
            case Kept(column, place):
                return Code(f"{self.kept[column]}[{place}]")
            case Linear():
                return self._number(_as_calls(expression))
            case Lookup(values, place):
                listed = self.vector(map(out.number, values))
                return Code(out.call("lookup", listed, self.value(place)))
            case Least(items, key, where):
                return self._over("least", items, key, where)
            case Total(items, value, where):
                return self._over("total", items, value, where)
            case ItemField(items, place, field):
                item = out.call("item_at", self.columns[items], self.value(place))
                return Code(self.field(item, field))
            case Call(op) if op not in _TESTS:
                return self._arithmetic(expression)
            case Call() | Condition():
                return Code(out.as_number.format(self._test(expression).text))
            case _:
                assert_never(expression)

    def _arithmetic(self, call: Call) -> Code:
        op, a, b = call.op, self._number(call.a), self._number(call.b)
        if op == "*" and call.b == 1:
            return a
        if op == "*" and call.b == -1 and not a.text.startswith("-"):
            return Code(f"-{a.within(Rank.ATOM)}")
        if op == "+" and isinstance(call.b, float) and call.b < 0:
            op, b = "-", self._number(-call.b)
        if op in ("+", "-", "*") or (op in self.out.divisions and _is_never_zero(call.b)):
            rank = Rank.SUM if op in "+-" else Rank.PRODUCT
            # Rounding depends on the order, so `a + (b + c)` keeps its brackets.
            return Code(f"{a.within(rank)} {op} {b.within(rank + 1)}", rank)
        return Code(self.out.call(_HELPERS.get(op, op), a.text, b.text))

    def _over(self, helper: str, items: int, each: Expr, where: Expr) -> Code:
        out, value = self.out, self.value(each)
        if where != 1:
            test = self._test(where).text
            value = out.conditional.format(test=test, yes=value, no=out.number(nan))
        return Code(out.call(helper, self.columns[items], out.function.format("item", value)))


def _joined(tests: list[Code], word: str, rank: Rank) -> Code:
    if len(tests) == 1:
        return tests[0]
    return Code(f" {word} ".join(each.within(rank) for each in tests), rank)


def _is_never_zero(expression: Expr) -> bool:
    match expression:
        case Call("max", _, float(least)):
            return least > 0
    return isinstance(expression, float) and expression != 0


def _as_calls(line: Linear) -> Expr:
    """The terms are added in the line's own order, so that they round alike."""

    def plus(total: Expr, term: tuple[int, float]) -> Expr:
        column, weight = term
        if total == 0:
            return Call("*", Var(column), weight)
        return Call("-" if weight < 0 else "+", total, Call("*", Var(column), abs(weight)))

    value: Expr = line.offset
    value = reduce(plus, line.terms, value)
    value = Call("max", value, line.low) if line.low > -inf else value
    return Call("min", value, line.high) if line.high < inf else value
