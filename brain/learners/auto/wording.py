"""Words for the columns that `auto` adds to the features."""

from collections.abc import Sequence
from itertools import chain, count

from brain.core.schema import Schema
from brain.learners.auto.layout import ACTION, Layout
from brain.learners.auto.registers import Delay, Machine, Register, Variable
from brain.learners.rules.condition import Condition
from brain.learners.rules.derived import Both, Derived, Sum
from brain.learners.rules.wording import Words


class AutoWords(Words):
    def __init__(
        self, schema: Schema, registers: Sequence[Register], derived: Sequence[Derived]
    ) -> None:
        super().__init__(schema)
        self._layout = layout = Layout(schema)
        self.names |= {at: f"whether {name} is legal" for at, name in layout.legal.items()}
        self.names |= {at: f"the action's {key}" for at, key in layout.params.items()}
        self.names[ACTION], self.levels[ACTION] = "the action", schema.action_names
        self._remembered = {register.column for register in registers}
        for register in registers:
            self._name(register)
        self.names |= {s.column: self.sum(s.terms) for s in derived if isinstance(s, Sum)}
        self._pairs = {each.column: each for each in derived if isinstance(each, Both)}

    def value(self, column: int, value: float) -> str:
        unset = value != value and column in self._remembered
        return "not set" if unset else super().value(column, value)

    def condition(self, condition: Condition) -> str:
        column = condition.column
        affirms = condition.holds({column: 1})
        if pair := self._pairs.get(column):
            words = self.all_of((pair.first, pair.second))
            return words if affirms else f"not ({words})"
        if name := self._layout.legal.get(column):
            return f"{name} is {'legal' if affirms else 'not legal'}"
        words = super().condition(condition)
        return words.removeprefix("the action is ") if condition.op == "in" else words

    def _name(self, register: Register) -> None:
        source = stored_column(register)
        if source in self.levels:
            self.levels[register.column] = self.levels[source]
        stem = self._stem(register, source)
        names = chain([stem], (f"{stem}_{n}" for n in count(2)))
        self.names[register.column] = next(n for n in names if n not in self.names.values())

    def _stem(self, register: Register, source: int | None) -> str:
        if source is not None:
            plain = {ACTION: "action", **self._layout.params}
            what = plain.get(source) or self.names.get(source, "value")
            if isinstance(register, Delay) and register.steps > 1:
                return f"{what}_{register.steps}_ago"
            return f"last_{what}"
        if not isinstance(register, Variable):
            return "state"
        updates = register.updates
        if any(each.source is not None for each in updates):
            return next((each.op for each in updates if each.op in ("max", "min")), "sum")
        if register.modulus:
            return "phase"
        if all(each.op == "set" for each in updates):
            return "mode"
        return "timer" if any(each.op == "add" and not each.when for each in updates) else "count"


def stored_column(register: Register) -> int | None:
    """The column that a register only ever copies, if there is one."""
    if isinstance(register, Delay):
        return register.source
    if isinstance(register, Machine) or any(each.op != "set" for each in register.updates):
        return None
    sources = {each.source for each in register.updates if each.amount == 1} - {None}
    return sources.pop() if len(sources) == 1 else None
