"""What a register costs to describe, in nats. It must save more than that to be kept."""

from math import isfinite, log

from brain.learners.auto.layout import ACTION
from brain.learners.auto.registers import Delay, Machine, Register
from brain.learners.auto.search.running import is_categorical
from brain.learners.rules.condition import Condition, significant_digits
from brain.learners.rules.table import Table

_REGISTER = 6.0
_UPDATE = 2.0
_DIGIT = 1.5


def price(register: Register, table: Table) -> float:
    choice = log(2 * len(table))
    nats = _REGISTER + sum(choice + _operand(each) for each in set(register.conditions()))
    if isinstance(register, Machine):
        return nats + len(register.moves) * register.size * log(register.size)
    if isinstance(register, Delay):
        return nats + choice + _UPDATE + 2 * log(register.steps)
    for update in register.updates:
        # What it did itself is the first thing for an expert to remember.
        source = 0 if update.source in (None, ACTION) else choice
        nats += _UPDATE + _number(update.amount) + source
    start = 1.0 if is_categorical(register, table) else register.start  # a code has no digits
    limits = (start, register.low, register.high, register.modulus)
    return nats + sum(0.1 + _number(limit) for limit in limits if limit and isfinite(limit))


def _operand(condition: Condition) -> float:
    if condition.is_threshold:
        return 1 + _number(condition.operand)
    return 0.5 * len(condition.operand)


def _number(number: float) -> float:
    if number in (-1, 0, 1):
        return 0.0
    return _DIGIT * len(significant_digits(number))
