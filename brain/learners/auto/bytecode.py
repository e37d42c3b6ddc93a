"""The compiled loop that runs one register's statements at every step of the training data."""

from enum import IntEnum
from math import atan2, inf, nan, sqrt

import numpy as np

from brain.learners.auto.language import OPERATORS, Operator
from brain.ml.arrays import Codes, Floats, Rows
from brain.support.compiled import compiled

type Instruction = tuple[int, int, float, int]
"""An operation, the source of its operand, a number for that source, and how far it may skip."""


class Source(IntEnum):
    CONSTANT, INPUT, OWN, RESULT, SAVED, KEPT = range(6)


class Op(IntEnum):
    """The operators come after these. Each combines the result so far with its operand."""

    SKIP, LOAD, SET, SHOW, SAVE, PUSH, POP, LOOKUP = range(8)


OPS = {name: code for code, name in enumerate(OPERATORS, len(Op))}
_ADD, _SUBTRACT, _TIMES, _DIVIDE, _MODULO, _MIN, _MAX, _HYPOT, _ATAN2 = list(OPS.values())[:9]
_LESS, _AT_MOST, _EQUAL, _AND, _OR = list(OPS.values())[9:]


@compiled
def _apply(op: int, a: float, b: float) -> float:
    if op == _ADD:
        return a + b
    if op == _SUBTRACT:
        return a - b
    if op in (_TIMES, _AND):
        return a * b
    if op == _MODULO:
        return a if 0 <= a < b else a % b
    if op == _MIN:
        return b if b < a else a
    if op in (_MAX, _OR):
        return b if b > a else a
    if op == _DIVIDE:
        return a / b if b else nan
    if op == _HYPOT:
        return sqrt(a * a + b * b)
    if op == _ATAN2:
        return atan2(a, b)
    return 1.0 * (a < b if op == _LESS else a <= b if op == _AT_MOST else a == b)


def apply_all(op: Operator, a: Floats, b: Floats) -> Floats:
    return _apply_all(OPS[op], a, b)


@compiled
def _apply_all(op: int, a: Floats, b: Floats) -> Floats:
    results = np.empty(len(a))
    for at in range(len(a)):
        results[at] = _apply(op, a[at], b[at])
    return results


@compiled
def least(keys: Floats, sizes: Rows) -> Floats:
    """`Least` for lists of these sizes."""
    places, first = np.empty(len(sizes)), 0
    for step in range(len(sizes)):
        lowest, places[step] = inf, nan
        for place in range(sizes[step]):
            if keys[first + place] < lowest:
                lowest, places[step] = keys[first + place], place
        first += sizes[step]
    return places


def run(
    code: list[Instruction], inputs: Floats, ages: Codes, start: float, capacity: int
) -> Floats:
    """The register's value at each decision."""
    table, shown = np.array(code, np.float64), np.empty(len(ages))
    numbers, scratch = table[:, 2].copy(), np.empty(capacity + len(code))
    table[table[:, 1] == Source.CONSTANT, 2] = 0
    _run(table.astype(np.uint32), numbers, inputs, ages, float(start), capacity, scratch, shown)
    return shown


@compiled
def _run(
    code: Codes,
    numbers: Floats,
    inputs: Floats,
    ages: Codes,
    start: float,
    capacity: int,
    kept: Floats,
    shown: Floats,
) -> None:
    """`kept` has the register's list, and then the stack of saved results."""
    own, result, top = start, 0.0, capacity
    for step in range(len(ages)):
        if ages[step] == 0:
            own = start
            for place in range(capacity):
                kept[place] = nan
        at = 0
        while at < len(code):
            op, source = code[at, 0], code[at, 1]
            if source == Source.OWN:
                operand = own
            elif source == Source.CONSTANT:
                operand = numbers[at]
            elif source == Source.INPUT:
                operand = inputs[code[at, 2], step]
            elif source == Source.RESULT:
                operand = result
            elif source == Source.KEPT:
                operand = kept[code[at, 2]]
            else:
                top -= 1
                operand = kept[top]
            if op == Op.SKIP:
                at += 0 if operand else code[at, 3]
            elif op == Op.LOAD:
                result = operand
            elif op == Op.SET:
                own = result
            elif op == Op.SHOW:
                shown[step] = own
            elif op >= _ADD:
                result = _apply(op, result, operand)
            elif op == Op.SAVE:
                kept[top] = result
                top += 1
            elif op == Op.PUSH:
                for place in range(capacity - 1, 0, -1):
                    kept[place] = kept[place - 1]
                kept[0] = result
            elif op == Op.POP:
                for place in range(capacity - 1):
                    kept[place] = kept[place + 1]
                kept[capacity - 1] = nan
            else:
                result = numbers[at + 1 + int(result)] if 0 <= result < code[at, 3] else nan
                at += code[at, 3]
            at += 1
