"""Columns, conditions and actions in the user's own names."""

from collections.abc import Iterable, Sequence
from itertools import chain, count
from math import isfinite

from brain.learners.auto.layout import ACTION, Layout
from brain.learners.auto.registers import Delay, Event, Machine, Register, Update, Variable
from brain.learners.parameters.formula import Formula, Linear
from brain.learners.parameters.variant import Variant
from brain.learners.rules.condition import Condition
from brain.learners.rules.derived import Both, Derived, Sum
from brain.schema import Schema

_NO_YES = ("false", "true")


class Words:
    def __init__(
        self, schema: Schema, registers: Sequence[Register], derived: Sequence[Derived] = ()
    ) -> None:
        layout = Layout(schema)
        self.names = {ACTION: "the action", **dict(enumerate(schema.feature_names))}
        self.names |= {at: f"the action's {key}" for at, key in layout.params.items()}
        self._legal = layout.legal
        self._remembered = {register.column for register in registers}
        self._levels: dict[int, Sequence[str]] = {ACTION: schema.action_names}
        for at, feature in enumerate(schema.features):
            if feature.kind != "number":
                self._levels[at] = feature.values or _NO_YES
        self._params = layout.params
        for register in registers:
            self._name(register)
        self._pairs = {each.column: each for each in derived if isinstance(each, Both)}
        self.names |= {e.column: self._sum(e.terms) for e in derived if isinstance(e, Sum)}

    def value(self, column: int, value: float) -> str:
        if value != value:
            return "unset" if column in self._remembered else "not observed"
        levels = self._levels.get(column)
        if levels is None:
            return number(value)
        return levels[int(value)] if 0 <= value < len(levels) else "something new"

    def condition(self, condition: Condition) -> str:
        column, operand = condition.column, condition.operand
        if pair := self._pairs.get(column):
            words = self.event((pair.first, pair.second))
            return words if condition.holds({column: 1}) else f"not ({words})"
        if column in self._legal:
            return f"{self._legal[column]} is {'' if condition.holds({column: 1}) else 'not '}legal"
        name, unseen = self.names[column], self.value(column, float("nan"))
        if operand == ():
            seen = "set" if column in self._remembered else "observed"
            return f"{name} is {unseen if condition.unseen else seen}"
        if condition.is_threshold:
            words = f"{name} {condition.op} {number(operand)}"
        else:
            values = listed((self.value(column, each) for each in operand), "or")
            if condition.op == "not in":
                return f"{name} is not {values}"
            words = values if column == ACTION else f"{name} is {values}"
        return f"{words} or {unseen}" if condition.unseen else words

    def event(self, event: Event) -> str:
        return " and ".join(map(self.condition, event)) or "every step"

    def variant(self, variant: Variant) -> str:
        params = ", ".join(f"{key} = {self.formula(f)}" for key, f in variant.formulas.items())
        return f"{variant.name}({params})" if params else variant.name

    def formula(self, formula: Formula) -> str:
        if not isinstance(formula, Linear):
            return f"an estimate from {self.columns(formula.columns())}"
        words = self._sum([*formula.terms, (None, formula.offset)])
        low, high = formula.low, formula.high
        if not formula.terms or not (isfinite(low) or isfinite(high)):
            return words
        if isfinite(low) and isfinite(high):
            return f"clip({words}, {number(low)}, {number(high)})"
        return f"max({words}, {number(low)})" if isfinite(low) else f"min({words}, {number(high)})"

    def columns(self, columns: Iterable[int]) -> str:
        names = [self.names.get(at) or f"whether {self._legal[at]} is legal" for at in columns]
        return listed(names if len(names) <= 9 else [*names[:8], f"{len(names) - 8} more"], "and")

    def amount(self, update: Update) -> str:
        return self._sum([(update.source, update.amount)])

    def _sum(self, terms: Iterable[tuple[int | None, float]]) -> str:
        parts = []
        for column, weight in terms:
            size = number(abs(weight))
            if column is not None:
                size = self.names[column] if abs(weight) == 1 else f"{size} * {self.names[column]}"
            if weight:
                parts.append(f"{'-' if weight < 0 else '+'} {size}")
        words = " ".join(parts) or "+ 0"
        return words[2:] if words[0] == "+" else f"-{words[2:]}"

    def _name(self, register: Register) -> None:
        column = register.column
        if isinstance(register, Variable) and register.fresh:
            self.names[column] = self._sum((each.source, each.amount) for each in register.updates)
            self._remembered.remove(column)
            return
        source = stored_column(register)
        if source in self._levels:
            self._levels[column] = self._levels[source]
        stem = self._stem(register, source)
        names = chain([stem], (f"{stem}_{n}" for n in count(2)))
        self.names[column] = next(name for name in names if name not in self.names.values())

    def _stem(self, register: Register, source: int | None) -> str:
        if isinstance(register, Machine):
            return "state"
        if source is not None:
            what = "action" if source == ACTION else self._params.get(source) or self._short(source)
            far = isinstance(register, Delay) and register.steps > 1
            return f"earlier_{what}" if far else f"last_{what}"
        assert isinstance(register, Variable)
        updates = register.updates
        if any(each.source is not None for each in updates):
            return next((each.op for each in updates if each.op in ("max", "min")), "sum")
        if register.modulus:
            return "phase"
        if all(each.op == "set" for each in updates):
            return "mode"
        return "timer" if any(each.op == "add" and not each.when for each in updates) else "count"

    def _short(self, column: int) -> str:
        return self.names.get(column, "value")


def stored_column(register: Register) -> int | None:
    """The column that a register only ever copies, if there is one."""
    if isinstance(register, Delay):
        return register.source
    if isinstance(register, Machine) or any(each.op != "set" for each in register.updates):
        return None
    sources = {each.source for each in register.updates if each.amount == 1} - {None}
    return sources.pop() if len(sources) == 1 else None


def number(value: float) -> str:
    return f"{value + 0.0:.10g}"


def listed(words: Iterable[str], joint: str) -> str:
    *others, last = list(words) or ["nothing"]
    return f"{', '.join(others)} {joint} {last}" if others else last
