"""Words for the columns that a program adds to the features."""

import re
from collections.abc import Sequence
from itertools import chain, count
from math import isnan

from brain.core.percept import COLUMN, KEY, ROW
from brain.core.schema import Schema
from brain.learners.auto.definition import Definition
from brain.learners.auto.layout import ACTION, ItemList, Layout
from brain.learners.words import Words
from brain.ml.condition import Condition, Event

_PLAIN = {"": "value", KEY: "key", ROW: "row", COLUMN: "column"}
_AXIS = re.compile(r"[._]?(x|0|row|column|col)$")


class ProgramWords(Words):
    def __init__(
        self, schema: Schema, lists: Sequence[ItemList], definitions: Sequence[Definition]
    ) -> None:
        super().__init__(schema)
        self._layout = layout = Layout(schema)
        self.names |= {at: f"whether {name} is legal" for at, name in layout.legal.items()}
        self.add((at, schema.param_kinds[key]) for at, key in layout.params.items())
        self.names |= {at: f"the action's {key}" for at, key in layout.params.items()}
        self.names[ACTION], self.levels[ACTION] = "the action", schema.action_names
        self._definitions = {each.column: each for each in definitions}
        self._fields: dict[int, str] = {}
        for items in lists:
            self.names[items.column] = items.name or "options"
            self.add(items.by_column.items())
            self._fields |= {at: field.name for at, field in items.by_column.items()}
            self.names |= {at: _PLAIN.get(f.name, f.name) for at, f in items.by_column.items()}
        for each in definitions:
            if each.copied in self.levels:
                self.levels[each.column] = self.levels[each.copied]
            stem = each.stem(self)
            names = chain([stem], (f"{stem}_{n}" for n in count(2)))
            self.names[each.column] = next(n for n in names if n not in self.names.values())

    def noun(self, column: int) -> str:
        """A column's name, as a part of a register's."""
        return {ACTION: "action", **self._layout.params}.get(column) or self.names[column]

    def field_of(self, item: str, field: str) -> str:
        return f"{item}.{_PLAIN.get(field, field)}" if field else item

    def field(self, item: int, field: int) -> str:
        return self.field_of(self.names[item], self._fields[field])

    def point(self, columns: Sequence[int]) -> str:
        """By what its coordinates' names share."""
        names = [self.names[column] for column in columns]
        stem = _AXIS.sub("", names[0]) if names else "the origin"
        return stem if stem and stem not in names else f"({', '.join(names)})"

    def value(self, column: int, value: float) -> str:
        remembered = column in self._definitions and self._definitions[column].remembers
        return "not set" if value != value and remembered else super().value(column, value)

    def condition(self, condition: Condition) -> str:
        column = condition.column
        if column in self._definitions and (
            own := self._definitions[column].phrase(condition, self)
        ):
            return own
        if column in self._definitions and not isnan(self._definitions[column].initial):
            condition = condition if condition.is_presence else condition.but(unseen=False)
        if name := self._layout.legal.get(column):
            return f"{name} is {'legal' if condition.holds({column: 1}) else 'not legal'}"
        words = super().condition(condition)
        return words.removeprefix("the action is ") if condition.op == "in" else words

    def presence(self, condition: Condition, thing: str) -> str:
        """Whether there is such a thing. Empty for a condition that asks more than that."""
        there = f"there is {'no' if condition.unseen else 'a'} {thing}"
        return there if condition.is_presence else ""

    def event(self, event: Event) -> str:
        return self.all_of(event) or "every step"
