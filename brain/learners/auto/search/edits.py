"""Small changes to a register, from which the search climbs to a better one."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf, isfinite

import numpy as np

from brain.learners.auto.registers import Delay, Event, Register, Update, Variable
from brain.learners.auto.search.events import Pool
from brain.learners.auto.search.running import is_categorical
from brain.learners.auto.search.templates import can_be_early
from brain.learners.rules.condition import Condition, roundest
from brain.learners.rules.table import Column, Floats, Table

_MOST_UPDATES = 6
_SHIFTS = (1, 2, 3, 4, 6, 9, 14, 22, 40, 80, 160, 400, 1000)


def tunings(register: Register, table: Table, values: Floats) -> Iterator[Register]:
    """Other numbers: thresholds, amounts, limits and the start."""
    for condition in dict.fromkeys(register.conditions()):
        if condition.is_threshold:
            own = condition.column == register.column
            column = Column(values) if own else table[condition.column]
            yield from (register.swapped(condition, new) for new in _moved(condition, column, own))
        if condition.column != register.column and table[condition.column].hides:
            yield register.swapped(condition, replace(condition, unseen=not condition.unseen))
    if isinstance(register, Delay):
        steps = {register.steps + change for change in (-1, 1)} - {0}
        yield from (replace(register, steps=each) for each in steps)
    if isinstance(register, Variable) and not register.fresh:
        yield from _reframed(register, values, is_categorical(register, table))
        sources = sum(each.source is not None for each in register.updates)
        for at, update in enumerate(register.updates):
            if update.source is None or (update.op == "add" and sources > 1):
                for amount in _near(update.amount, coarse=update.op != "times"):
                    yield _with(register, at, replace(update, amount=amount))


def _moved(condition: Condition, column: Column, own: bool) -> Iterator[Condition]:
    levels, upward = column.levels, condition.op.startswith(">")
    side = "right" if condition.op in ("<=", ">") else "left"
    place = int(np.searchsorted(levels, condition.operand, side))  # type: ignore[call-overload]
    for shifted in (place + sign * shift for shift in _SHIFTS for sign in (-1, 1)):
        if 0 < shifted < len(levels):
            below = Condition.below(condition.column, *levels[shifted - 1 : shifted + 1].tolist())
            yield replace(~below if upward else below, unseen=condition.unseen)
    rounded = {float(f"{condition.operand:.{digits}g}") for digits in (1, 2, 3, 4)}
    for operand in rounded | (_near(condition.operand) if own else set()):
        for op in (">", ">=") if upward else ("<", "<="):
            yield replace(condition, op=op, operand=operand)


def _near(number: float, coarse: bool = True) -> set[float]:
    near = {number + 1, number - 1, number * 2, number / 2, -number} if coarse else set()
    for change in (0.3, 0.1, 0.03, 0.01, 0.003) if number else ():
        for middle in (number * (1 - change), number * (1 + change)):
            slack = abs(number) * change / 2
            near.add(roundest(middle - slack, middle + slack))
    return {each for each in near if coarse or 0 < each < 1} - {number}


def _reframed(variable: Variable, values: Floats, categorical: bool) -> Iterator[Variable]:
    seen = values[np.isfinite(values)]
    if not len(seen):
        return
    levels = np.unique(seen)
    marks = {_rough(mark) for mark in np.quantile(seen, [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]).tolist()}
    starts = set(levels.tolist()) if len(levels) <= 12 or categorical else marks | {0.0}
    if variable.start == variable.start and not categorical:
        starts |= {variable.start + 1, variable.start - 1}
    yield from (replace(variable, start=start) for start in sorted(starts)[:16])
    if categorical or all(update.op != "add" for update in variable.updates):
        return
    for modulus in {0, 2, 3, 4, 5, 6, variable.modulus + 1, max(0, variable.modulus - 1)}:
        yield replace(variable, modulus=modulus)
    limits = marks | {float(limit) for limit in (-5, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 10)}
    for low in limits | {-inf} | (_near(variable.low) if isfinite(variable.low) else set()):
        if low < variable.high:
            yield replace(variable, low=low)
    for high in limits | {inf} | (_near(variable.high) if isfinite(variable.high) else set()):
        if high > variable.low:
            yield replace(variable, high=high)
            if high > 0 and variable.low != 0:
                yield replace(variable, low=-high, high=high)
                yield replace(variable, low=0.0, high=high)


def _rough(number: float) -> float:
    return float(f"{number:.2g}")


def rewirings(
    register: Register, pool: Pool, table: Table, marks: list[float]
) -> Iterator[Register]:
    """Other events and updates. `marks` are values of the register at which something changes."""
    if isinstance(register, Delay):
        yield from (replace(register, when=event) for event in _varied(register.when, pool))
    if not isinstance(register, Variable) or register.fresh:
        return
    categorical = is_categorical(register, table)
    own = [Condition(register.column, op, mark) for mark in marks for op in (">", "<=")]
    for at, update in enumerate(register.updates):
        yield from _retimed(register, at)
        guarded = any(each.column == register.column for each in update.when)
        events = list(_varied(update.when, pool))
        if not guarded and not categorical:
            events += [(*update.when, each) for each in own] + [(each,) for each in own]
        yield from (_with(register, at, replace(update, when=event)) for event in events)
        if update.op == "add" and update.source is not None:
            counted = (event for event in pool.sensed if event[0].column == update.source)
            for event in [*counted, *_halves(update.source, table)]:
                yield _with(register, at, Update(event, "add"))
    if len(register.updates) < _MOST_UPDATES:
        for update in _further(register, pool, table, own):
            yield replace(register, after=(*register.after, update))
            if can_be_early(update):
                yield replace(register, before=(*register.before, update))


def _halves(source: int, table: Table) -> list[Event]:
    levels = table[source].levels
    cuts = [Condition(source, ">", float(levels[len(levels) * k // 6])) for k in range(1, 6)]
    return [(side,) for cut in cuts for side in (cut, replace(~cut, unseen=False))]


def _varied(event: Event, pool: Pool) -> Iterator[Event]:
    """The event with a condition less or more, or another event in its place."""
    yield from (event[:at] + event[at + 1 :] for at in range(len(event)))
    others = pool.sensed + pool.acted
    yield from others + pool.groups
    if 0 < len(event) < 3:
        yield from (event + other for other in others if len(other) == 1 and other[0] not in event)


def _further(
    variable: Variable, pool: Pool, table: Table, own: list[Condition]
) -> Iterator[Update]:
    events = pool.sensed[:20] + pool.acted
    stored = [
        each.source for each in variable.updates if each.op != "add" and each.source is not None
    ]
    if is_categorical(variable, table):
        for level in table[stored[0]].levels[:5].tolist():
            yield from (Update(event, "set", level) for event in events)
        return
    counts = any(update.op == "add" for update in variable.updates)
    for event in events + [(each,) for each in own if counts]:
        yield Update(event, "set", 0.0)
        if stored:
            yield Update(event, "set", source=stored[0])
        else:
            yield Update(event, "add" if counts else "set")
            if variable.modulus != 2:
                yield Update(event, "add", -1.0) if counts else Update(event, "set", 2.0)
            else:
                yield Update(event, "set")
    for source in [key for key in pool.sources if not table[key].categorical][:8]:
        if stored and table[source].hides:
            yield Update((), "set", source=source)
        elif counts and not variable.modulus:
            yield from (Update((), "add", sign, source) for sign in (-1.0, 1.0))
    if counts and not variable.modulus:
        sources = [each.source for each in variable.updates if each.source is not None]
        drains = {float(np.nanmean(table[key].values)) for key in sources} | {1.0, 0.1}
        yield from (Update((), "add", -_rough(drain)) for drain in drains)
        yield from (Update((), "times", kept) for kept in (0.9, 0.98))


def _retimed(variable: Variable, at: int) -> Iterator[Variable]:
    """With one update dropped, or moved to either end of either phase."""
    update, rest = variable.updates[at], _with(variable, at, None)
    if rest.updates:
        yield rest
    yield replace(rest, after=(update, *rest.after))
    yield replace(rest, after=(*rest.after, update))
    if can_be_early(update):
        yield replace(rest, before=(update, *rest.before))
        yield replace(rest, before=(*rest.before, update))
    if at == 0:
        yield replace(variable, before=(), after=variable.updates)


def _with(variable: Variable, at: int, update: Update | None) -> Variable:
    """With one update replaced, or dropped."""
    before, after = list(variable.before), list(variable.after)
    phase, place = (before, at) if at < len(before) else (after, at - len(before))
    del phase[place]
    if update is not None and (phase is after or can_be_early(update)):
        phase.insert(place, update)
    elif update is not None:
        after.insert(0, update)
    return replace(variable, before=tuple(before), after=tuple(after))
