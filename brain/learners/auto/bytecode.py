"""The compiled loop that runs one register's statements at every step of the training data.

All episodes advance together, each in its own lane, so that one instruction serves many steps.
"""

from enum import IntEnum
from math import atan2, inf, nan, sqrt

import numpy as np

from brain.learners.auto.language import OPERATORS, Operator
from brain.ml.arrays import Codes, Floats, Rows, starts_of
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
        return a if 0 <= a < b else 0.0 if 0 < a == b else a % b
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


class Lanes:
    """The steps in the order in which they are run: by age, and the longer episodes first."""

    def __init__(self, ages: Codes) -> None:
        episodes = np.cumsum(ages == 0) - 1
        lanes = np.argsort(np.argsort(-np.bincount(episodes), stable=True))
        self.widths = np.bincount(ages)
        self.places = starts_of(self.widths)[ages] + lanes[episodes]
        self.order = np.empty_like(self.places)
        self.order[self.places] = np.arange(len(ages))


_OWN, _RESULT, _ACTIVE, _INPUT, _KEPT = range(5)
"""The rows of the lanes' memory. After the list come the constants and the saved results."""
_ROWS: dict[int, int] = {Source.OWN: _OWN, Source.RESULT: _RESULT, Source.INPUT: _INPUT}


def run(
    code: list[Instruction], inputs: Floats, lanes: Lanes, start: float, capacity: int
) -> Floats:
    """The register's value at each decision. The inputs are in the lanes' order."""
    memory = np.empty((_KEPT + capacity + len(code), lanes.widths[0]))
    memory[_OWN], memory[_ACTIVE], memory[_KEPT : _KEPT + capacity] = start, 1, nan
    numbers, shown = np.array([each[2] for each in code], np.float64), np.empty(len(lanes.places))
    _run(_linked(code, memory, capacity), numbers, inputs, lanes.widths, memory, shown)
    values: Floats = shown.take(lanes.places)
    return values


def _linked(code: list[Instruction], memory: Floats, capacity: int) -> Codes:
    """Each operation with its operand's row, its input's place or the capacity, and its skip."""
    linked, saved, listed = [], [], 0
    for row, (op, source, number, skip) in enumerate(code, _KEPT + capacity):
        listed = row + skip if op == Op.LOOKUP else listed
        if op == Op.SAVE:
            saved.append(row)
        elif source == Source.CONSTANT:
            if row > listed:  # and not one of a lookup's values
                memory[row] = number
        elif source == Source.SAVED:
            row = saved.pop()
        else:
            row = _ROWS.get(source, _KEPT + int(number))
        linked.append((op, row, number if source == Source.INPUT else capacity, skip))
    return np.array(linked, np.uint32)


@compiled
def _run(
    code: Codes, numbers: Floats, inputs: Floats, widths: Rows, memory: Floats, shown: Floats
) -> None:
    """A statement is worked out in all lanes, and takes effect in those that are still active."""
    own, result, active, staged = memory[_OWN], memory[_RESULT], memory[_ACTIVE], memory[_INPUT]
    first = np.uint64(0)
    for width in widths:
        at = 0
        while at < len(code):
            op, row, other, skip = code[at, 0], code[at, 1], code[at, 2], code[at, 3]
            at += 1
            if row == _INPUT:
                for lane in range(width):
                    staged[lane] = inputs[other, first + np.uint64(lane)]
            if op == Op.SKIP:
                some = False
                for lane in range(width):
                    active[lane] *= memory[row, lane]
                    some |= active[lane] != 0
                if not some:
                    at += skip
                    for lane in range(width):
                        active[lane] = 1
            elif op == Op.LOAD:
                for lane in range(width):
                    result[lane] = memory[row, lane]
            elif op == Op.SET:
                for lane in range(width):
                    new, old = result[lane], own[lane]
                    own[lane], active[lane] = new if active[lane] else old, 1
            elif op == Op.SHOW:
                for lane in range(width):
                    shown[first + np.uint64(lane)] = own[lane]
            elif op == _ADD:  # a loop for each common operator, which the compiler can vectorise
                for lane in range(width):
                    result[lane] += memory[row, lane]
            elif op == _MIN:
                for lane in range(width):
                    result[lane] = _apply(_MIN, result[lane], memory[row, lane])
            elif op == _MAX:
                for lane in range(width):
                    result[lane] = _apply(_MAX, result[lane], memory[row, lane])
            elif op > _ADD:
                for lane in range(width):
                    result[lane] = _apply(op, result[lane], memory[row, lane])
            elif op == Op.SAVE:
                for lane in range(width):
                    memory[row, lane] = result[lane]
            elif op == Op.LOOKUP:
                for lane in range(width):
                    place = result[lane]
                    result[lane] = numbers[at + int(place)] if 0 <= place < skip else nan
                at += skip
            else:
                _shift(memory, np.intp(other), width, op == Op.PUSH)
        first += np.uint64(width)


@compiled
def _shift(memory: Floats, capacity: np.intp, width: int, push: bool) -> None:
    """Push the result onto the active lanes' lists, or pop them."""
    for place in range(capacity):
        row = _KEPT + (capacity - 1 - place if push else place)
        source = _RESULT if place == capacity - 1 else row - 1 if push else row + 1
        emptied = not push and source == _RESULT
        for lane in range(width):
            new, old = nan if emptied else memory[source, lane], memory[row, lane]
            memory[row, lane] = new if memory[_ACTIVE, lane] else old
    for lane in range(width):
        memory[_ACTIVE, lane] = 1
