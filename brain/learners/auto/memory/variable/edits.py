"""Small changes to a variable, from which the search climbs to a better one."""

from collections.abc import Iterator
from math import inf, isfinite

import numpy as np

from brain.learners.auto.memory.variable import Update, Variable
from brain.learners.auto.search.climb import Climber, near
from brain.learners.auto.search.events import Pool
from brain.ml.arrays import Floats
from brain.ml.condition import Condition, Event
from brain.ml.rounding import rounded
from brain.ml.table import Table

_MOST_UPDATES = 6


def simplifications(variable: Variable) -> Iterator[Variable]:
    """Without one update, or one limit."""
    if len(variable.updates) > 1:
        yield from (_with(variable, at, None) for at in range(len(variable.updates)))
    for name, none in (("low", -inf), ("high", inf), ("modulus", 0.0)):
        if getattr(variable, name) != none:
            yield variable.but(**{name: none})


def tunings(variable: Variable, climber: Climber) -> Iterator[Variable]:
    """Other amounts, limits and starts."""
    values = climber.runner.run(variable)
    yield from _reframed(variable, values, variable.is_categorical(climber.table))
    sources = sum(each.source is not None for each in variable.updates)
    for at, update in enumerate(variable.updates):
        if update.source is None or (update.op == "add" and sources > 1):
            for amount in near(update.amount, coarse=update.op != "times"):
                yield _with(variable, at, update.but(amount=amount))


def _reframed(variable: Variable, values: Floats, categorical: bool) -> Iterator[Variable]:
    seen = values[np.isfinite(values)]
    if not len(seen):
        return
    levels = np.unique(seen)
    marks = {
        rounded(mark, 2) for mark in np.quantile(seen, [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]).tolist()
    }
    starts = set(levels.tolist()) if len(levels) <= 12 or categorical else marks | {0.0}
    if variable.start == variable.start and not categorical:
        starts |= {variable.start + 1, variable.start - 1}
    yield from (variable.but(start=start) for start in sorted(starts)[:16])
    if categorical or all(update.op != "add" for update in variable.updates):
        return
    for modulus in {0, 2, 3, 4, 5, 6, variable.modulus + 1, max(0, variable.modulus - 1)}:
        yield variable.but(modulus=float(modulus))
    limits = marks | {float(limit) for limit in (-5, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 10)}
    for low in limits | {-inf} | (near(variable.low) if isfinite(variable.low) else set()):
        if low < variable.high:
            yield variable.but(low=low)
    for high in limits | {inf} | (near(variable.high) if isfinite(variable.high) else set()):
        if high > variable.low:
            yield variable.but(high=high)
            if high > 0 and variable.low != 0:
                yield variable.but(low=-high, high=high)
                yield variable.but(low=0.0, high=high)


def rewirings(variable: Variable, climber: Climber) -> Iterator[Variable]:
    """Other events and updates."""
    pool, table, marks = climber.pool, climber.table, climber.marks(variable)
    categorical = variable.is_categorical(table)
    own = [Condition(variable.column, op, mark) for mark in marks for op in (">", "<=")]
    for at, update in enumerate(variable.updates):
        yield from _retimed(variable, at)
        guarded = any(each.column == variable.column for each in update.when)
        events = list(pool.variations(update.when))
        if not guarded and not categorical:
            events += [(*update.when, each) for each in own] + [(each,) for each in own]
        yield from (_with(variable, at, update.but(when=event)) for event in events)
        if update.op == "add" and update.source is not None:
            counted = (event for event in pool.sensed if event[0].column == update.source)
            for event in [*counted, *_halves(update.source, table)]:
                yield _with(variable, at, Update(event, "add"))
    if len(variable.updates) < _MOST_UPDATES:
        for update in _further(variable, pool, table, own):
            yield variable.but(late=(*variable.late, update))
            if update.can_be_early:
                yield variable.but(early=(*variable.early, update))


def _halves(source: int, table: Table) -> list[Event]:
    levels = table[source].levels
    cuts = [Condition(source, ">", float(levels[len(levels) * k // 6])) for k in range(1, 6)]
    return [(side,) for cut in cuts for side in (cut, (~cut).but(unseen=False))]


def _further(
    variable: Variable, pool: Pool, table: Table, own: list[Condition]
) -> Iterator[Update]:
    events = pool.sensed[:20] + pool.acted
    stored = [
        each.source for each in variable.updates if each.op != "add" and each.source is not None
    ]
    if variable.is_categorical(table):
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
        yield from (Update((), "add", -rounded(drain, 2)) for drain in drains)
        yield from (Update((), "times", kept) for kept in (0.9, 0.98))


def _retimed(variable: Variable, at: int) -> Iterator[Variable]:
    """With one update moved to either end of either phase."""
    update, rest = variable.updates[at], _with(variable, at, None)
    yield rest.but(late=(update, *rest.late))
    yield rest.but(late=(*rest.late, update))
    if update.can_be_early:
        yield rest.but(early=(update, *rest.early))
        yield rest.but(early=(*rest.early, update))
    if at == 0:
        yield variable.but(early=(), late=variable.updates)


def _with(variable: Variable, at: int, update: Update | None) -> Variable:
    """With one update replaced, or dropped."""
    early, late = list(variable.early), list(variable.late)
    phase, place = (early, at) if at < len(early) else (late, at - len(early))
    del phase[place]
    if update is not None and (phase is late or update.can_be_early):
        phase.insert(place, update)
    elif update is not None:
        late.insert(0, update)
    return variable.but(early=tuple(early), late=tuple(late))
