"""Running a program's definitions in play, one step at a time."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from math import inf, nan
from operator import itemgetter
from typing import Any, assert_never

from brain.core.action import Action
from brain.core.episode import Situation
from brain.core.stored import require
from brain.learners.auto import language
from brain.learners.auto.definition import Definition
from brain.learners.auto.items import ItemReader
from brain.learners.auto.language import Expr, Statement
from brain.learners.auto.layout import ACTION, ItemList, Layout
from brain.ml.condition import Condition
from brain.ml.linear import Linear

type Values = dict[Any, Any]
"""A row. A register's list is under its column in a tuple."""
type Reader = Callable[[Values], Any]


class Interpreter:
    """Builds the row that a decision reads, from only the columns that are needed."""

    def __init__(
        self,
        layout: Layout,
        lists: Sequence[ItemList],
        definitions: Sequence[Definition],
        needed: set[int],
    ) -> None:
        _check_order(layout, lists, definitions, needed)
        used, features = (
            needed.union(*(each.inputs for each in definitions)),
            layout.schema.features,
        )
        self._features = [
            (at, features[at].name, features[at].kind != "category", features[at].encode)
            for at in sorted(used)
            if at in layout.features
        ]
        self.feature_names = layout.schema.required(at for at, *_ in self._features)
        self._legal = [(at, name) for at, name in layout.legal.items() if at in used]
        self._params = [
            (at, key, layout.schema.param_kinds[key].encode)
            for at, key in layout.params.items()
            if at in used
        ]
        self._codes = layout.schema.action_codes
        described = {field.name for each in lists if not each.name for field in each.fields}
        self._lists = [
            (x.column, ItemReader(x, used, described)) for x in lists if x.column in used
        ]
        registers = [each for each in definitions if each.remembers]
        self.start: Values = {each.column: each.initial for each in registers}
        self.start |= {(r.column,): (nan,) * r.capacity for r in registers if r.capacity}
        self._before = _prepared(s for each in definitions for s in each.before())
        # Backwards, so that each register still sees the others as the decision did.
        self._after = _prepared(s for each in reversed(definitions) for s in each.after())

    def row(self, state: Values, seen: Situation) -> Values:
        row, percept = state.copy(), seen.percept
        for at, name, numeric, encode in self._features:
            value = percept.get(name)
            row[at] = value if numeric and type(value) is float else encode(value)
        for at, name in self._legal:
            row[at] = seen.legal is None or name in seen.legal
        for column, read in self._lists:
            row[column] = read(seen)
        if self._before:
            _perform(self._before, row)
        return row

    def after(self, row: Values, taken: Action | None) -> Values:
        """The state for the next step. This uses up the row."""
        row[ACTION] = nan if taken is None else self._codes.get(taken.name, nan)
        for at, key, encode in self._params:
            row[at] = nan if taken is None else encode(taken.params.get(key))
        _perform(self._after, row)
        return {key: row[key] for key in self.start}


def performed(statements: Iterable[Statement], row: Values) -> Values:
    _perform(_prepared(statements), row)
    return row


def _perform(statements: list[tuple[Any, ...]], row: Values) -> None:
    for tests, key, read in statements:
        for column, test, unseen in tests:
            value = row[column]
            if not (test(value) if value == value else unseen):
                break
        else:
            row[key] = read(row)


def _prepared(statements: Iterable[Statement]) -> list[tuple[Any, ...]]:
    """For each: its tests, what it changes, and the function that gives the new value."""
    return [([(c.column, c.test(), c.unseen) for c in s.when], *_effect(s)) for s in statements]


def _effect(statement: Statement) -> tuple[object, Reader]:
    kept = (statement.column,)
    if isinstance(statement, language.Pop):
        return kept, lambda row: (*row[kept][1:], nan)
    read = _reader(statement.value)
    if isinstance(statement, language.Push):
        return kept, lambda row: (read(row), *row[kept][:-1])
    return statement.column, read


def _reader(expression: Expr) -> Reader:
    match expression:
        case float() | int():
            return lambda _: expression
        case language.Var(column):
            return itemgetter(column)
        case Condition(column):
            test, unseen = expression.test(), expression.unseen
            return lambda row: test(value) if (value := row[column]) == value else unseen
        case Linear():
            return expression.value
        case language.Kept(column, place):
            return lambda row: row[column,][place]
        case language.Lookup(values, place):
            look, read = dict(enumerate(values)).get, _reader(place)
            return lambda row: look(read(row), nan)
        case language.Least(items, key, where):
            return partial(_least, items, _reader(key), _reader(where))
        case language.Total(items, value, where):
            return partial(_total, items, _reader(value), _reader(where))
        case language.ItemField(items, place, field):
            return partial(_field, items, place.column, field)
        case language.Call(op, a, b):
            apply, first, second = language.OPERATORS[op], _reader(a), _reader(b)
            if isinstance(b, float):
                return lambda row: apply(first(row), b)
            return lambda row: apply(first(row), second(row))
        case _:
            assert_never(expression)


def _least(items: int, key: Reader, where: Reader, row: Values) -> float:
    least, found = inf, nan
    for place, item in enumerate(row[items]):
        row.update(item)
        if where(row) and (value := key(row)) < least:
            least, found = value, place
    return found


def _field(items: int, place: int, field: int, row: Values) -> float:
    at, listed = row[place], row[items]
    return listed[int(at)][field] if 0 <= at < len(listed) and at % 1 == 0 else nan


def _total(items: int, read: Reader, where: Reader, row: Values) -> float:
    total = 0.0
    for item in row[items]:
        row.update(item)
        if where(row) and (value := read(row)) == value:
            total += value
    return total


def _check_order(
    layout: Layout, lists: Sequence[ItemList], definitions: Sequence[Definition], needed: set[int]
) -> None:
    """Nothing may read a column before it has its value."""
    known, late = set(range(layout.first_free)), {ACTION, *layout.params}
    listed = {at for each in lists for at in (each.column, *each.by_column)}
    require(not listed & (known | late), "a list's column is taken")
    for each in definitions:
        require(each.column not in known | late | listed, "a definition's column is taken")
        known.add(each.column)
        early = set(language.reads(tuple(each.before())))
        ready = early <= known | listed and each.inputs <= known | listed | late
        require(ready, "a definition reads a column that has no value")
    require(needed <= known, "a rule reads a column that has no value")
