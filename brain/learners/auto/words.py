"""Words for the columns that a program adds to the features."""

from collections.abc import Sequence
from itertools import chain, count

from brain.core.schema import Schema
from brain.learners.auto.definition import Definition
from brain.learners.auto.layout import ACTION, ItemList, Layout
from brain.learners.words import Words
from brain.ml.condition import Condition, Event


class ProgramWords(Words):
    def __init__(
        self, schema: Schema, lists: Sequence[ItemList], definitions: Sequence[Definition]
    ) -> None:
        super().__init__(schema)
        self._layout = layout = Layout(schema)
        self.names |= {at: f"whether {name} is legal" for at, name in layout.legal.items()}
        self.names |= {at: f"the action's {key}" for at, key in layout.params.items()}
        self.names[ACTION], self.levels[ACTION] = "the action", schema.action_names
        self._definitions = {each.column: each for each in definitions}
        for items in lists:
            self.add(items.by_column.items())
        for each in definitions:
            if each.copied in self.levels:
                self.levels[each.column] = self.levels[each.copied]
            stem = each.stem(self)
            names = chain([stem], (f"{stem}_{n}" for n in count(2)))
            self.names[each.column] = next(n for n in names if n not in self.names.values())

    def noun(self, column: int) -> str:
        """A column's name, as a part of a register's."""
        return {ACTION: "action", **self._layout.params}.get(column) or self.names[column]

    def value(self, column: int, value: float) -> str:
        remembered = column in self._definitions and self._definitions[column].remembers
        return "not set" if value != value and remembered else super().value(column, value)

    def condition(self, condition: Condition) -> str:
        column = condition.column
        if column in self._definitions and (
            own := self._definitions[column].phrase(condition, self)
        ):
            return own
        if name := self._layout.legal.get(column):
            return f"{name} is {'legal' if condition.holds({column: 1}) else 'not legal'}"
        words = super().condition(condition)
        return words.removeprefix("the action is ") if condition.op == "in" else words

    def event(self, event: Event) -> str:
        return self.all_of(event) or "every step"
