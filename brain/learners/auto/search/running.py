"""Registers run over whole columns. Each gives just what it gives in play, step by step."""

from math import inf, nextafter

import numpy as np

from brain.learners.auto.registers import (
    OPERATIONS,
    Delay,
    Event,
    Machine,
    Register,
    Update,
    Variable,
)
from brain.learners.auto.search import kernels
from brain.learners.rules.condition import Condition
from brain.learners.rules.table import Codes, Floats, Mask, Table, holds

_CACHED_VALUES = 4_000_000


class Runner:
    """Runs registers over the steps of `ages`, which may be only the table's first."""

    def __init__(self, table: Table, ages: Codes) -> None:
        self.table, self.ages = table, ages
        self._operands: dict[tuple[Event, int | None], Floats] = {}

    def values(self, column: int) -> Floats:
        return self.table[column].values[: len(self.ages)]

    def happens(self, event: Event) -> Mask:
        mask = np.ones(len(self.ages), np.bool_)
        for condition in event:
            mask &= holds(condition, self.values(condition.column))
        return mask

    def patterns(self, tests: Event) -> Codes:
        """A machine's input at each step."""
        patterns = np.zeros(len(self.ages), np.int32)
        for bit, test in enumerate(tests):
            patterns |= self.happens((test,)).astype(np.int32) << bit
        return patterns

    def run(self, register: Register) -> Floats:
        if isinstance(register, Variable):
            return self._variable(register)
        return self._delay(register) if isinstance(register, Delay) else self._machine(register)

    def _variable(self, variable: Variable) -> Floats:
        updates = variable.updates
        operands = np.empty((len(updates), len(self.ages)))
        program = np.empty((len(updates), 5))
        for at, update in enumerate(updates):
            operands[at] = self._operand(update, variable.column)
            own = [each for each in update.when if each.column == variable.column]
            program[at] = (OPERATIONS.index(update.op), update.amount, *_allowed(*own))
        frame = np.array([variable.start, variable.low, variable.high, variable.modulus], float)
        values = np.empty(len(self.ages))
        kernels.run_variable(operands, program, len(variable.before), frame, self.ages, values)
        if variable.fresh:
            values[np.isnan(operands).any(axis=0)] = np.nan
        return values

    def _operand(self, update: Update, own: int) -> Floats:
        event = tuple([each for each in update.when if each.column != own])
        operand = self._operands.get((event, update.source))
        if operand is None:
            if len(self._operands) * len(self.ages) > _CACHED_VALUES:
                self._operands.clear()
            source = 1.0 if update.source is None else self.values(update.source)
            operand = np.where(self.happens(event), source, np.nan)
            self._operands[event, update.source] = operand
        return operand

    def _delay(self, delay: Delay) -> Floats:
        source, steps = self.values(delay.source), np.arange(len(self.ages))
        happens = self.happens(delay.when)
        earlier = np.cumsum(happens, dtype=np.intp) - happens
        place = earlier - delay.steps
        queued = np.append(source[happens], np.nan)
        return queued[np.where(place >= earlier[steps - self.ages], place, -1)]

    def _machine(self, machine: Machine) -> Floats:
        patterns, symbols = np.unique(self.patterns(machine.tests), return_inverse=True)
        known = dict(machine.moves)
        moves = [known.get(pattern, range(machine.size)) for pattern in patterns.tolist()]
        values = np.empty(len(self.ages))
        kernels.run_machine(np.array(moves, np.int32), symbols.astype(np.int32), self.ages, values)
        return values


def is_categorical(register: Register, table: Table) -> bool:
    if isinstance(register, Machine):
        return True
    if isinstance(register, Delay):
        return table[register.source].categorical
    stored = [each.source for each in register.updates if each.op == "set"]
    return any(source is not None and table[source].categorical for source in stored)


def _allowed(own: Condition | None = None) -> tuple[float, float, bool]:
    """An update's one condition on its own variable, as a closed range."""
    if own is None:
        return -inf, inf, True
    if not own.is_threshold:
        return (own.operand[0], own.operand[0], own.unseen) if own.operand else (1, 0, own.unseen)
    if own.op.startswith("<"):
        return -inf, own.operand if own.op == "<=" else nextafter(own.operand, -inf), own.unseen
    return own.operand if own.op == ">=" else nextafter(own.operand, inf), inf, own.unseen
