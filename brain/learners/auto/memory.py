"""An episode's memory: the registers, and how a step moves them."""

from collections.abc import Sequence
from math import nan
from typing import Any

from brain.core.action import Action
from brain.core.episode import Situation
from brain.learners.auto.layout import ACTION, Layout
from brain.learners.auto.registers import Register, Values, Variable

type States = tuple[Any, ...]


class Mind:
    """Builds the row that a decision reads, from only the columns that are needed."""

    def __init__(self, layout: Layout, registers: Sequence[Register], needed: set[int]) -> None:
        self.registers = tuple(registers)
        self.start: States = tuple(register.start for register in registers)
        used = needed.union(*(register.columns() for register in registers))
        features = layout.schema.features
        self._features = [
            (at, features[at].name, features[at].kind != "category", features[at].encode)
            for at in sorted(used)
            if at in layout.features
        ]
        self.feature_names = tuple(name for _, name, _, _ in self._features)
        self._legal = [(at, name) for at, name in layout.legal.items() if at in used]
        self._params = [(at, key) for at, key in layout.params.items() if at in used]
        self._codes = layout.schema.action_codes
        _check_columns(layout, registers, needed)

    def sense(self, seen: Situation) -> Values:
        row: Values = {}
        percept = seen.percept
        for at, name, numeric, encode in self._features:
            value = percept.get(name)
            row[at] = value if numeric and type(value) is float else encode(value)
        for at, name in self._legal:
            row[at] = seen.legal is None or name in seen.legal
        return row

    def recall(self, states: States, row: Values) -> Values:
        """Add the registers' values to a sensed row."""
        for register, state in zip(self.registers, states, strict=True):
            row[register.column] = register.read(state, row)
        return row

    def after(self, states: States, row: Values, taken: Action | None) -> States:
        """The states for the next step, from a recalled row."""
        row[ACTION] = nan if taken is None else self._codes.get(taken.name, nan)
        for at, key in self._params:
            row[at] = nan if taken is None else taken.params.get(key, nan)
        pairs = zip(self.registers, states, strict=True)
        return tuple([register.write(state, row) for register, state in pairs])


def _check_columns(layout: Layout, registers: Sequence[Register], needed: set[int]) -> None:
    """Nothing may read a column before it has its value."""
    known = set(range(layout.first_register))
    later = {ACTION, *layout.params, *(register.column for register in registers)}
    for register in registers:
        early = Variable(register.column, getattr(register, "before", ())).columns()
        if register.column < 0 or register.column in known:
            raise ValueError("a register's column is taken")
        if not early <= known or not register.columns() <= known | later:
            raise ValueError("a register reads a column that has no value")
        known.add(register.column)
    if not needed <= known:
        raise ValueError("a rule reads a column that has no value")
