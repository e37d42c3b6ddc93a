"""First drafts of variables: each common use of one, tried with the promising events."""

from collections.abc import Iterator
from itertools import combinations, permutations
from math import nan

from brain.learners.auto.layout import ACTION
from brain.learners.auto.memory.variable import Update, Variable
from brain.learners.auto.search.probes import FEW_LEVELS
from brain.learners.auto.search.survey import Survey
from brain.ml.condition import Condition, Event

_LONGEST_TIMER = 250
_TICK = Update((), "add")


def _stores(survey: Survey) -> Iterator[Variable]:
    column, pool = survey.column, survey.pool

    def store(source: int, when: Event = ()) -> Variable:
        return Variable.of(column, Update(when, "set", source=source), start=nan)

    yield from (store(ACTION, event) for event in [(), *pool.groups, *pool.sensed])
    for source in pool.sources:
        if source != ACTION and survey.table[source].hides:
            yield store(source)
        if source > ACTION:
            yield store(source, (~Condition.seen(column),))
    for source in pool.sources[:6]:
        if source != ACTION:
            yield from (store(source, event) for event in pool.sensed[:12] + pool.acted)
        if source > ACTION and not survey.table[source].categorical:
            yield Variable.of(column, Update((), "max", source=source), start=nan)
            yield Variable.of(column, Update((), "min", source=source), start=nan)
    for event in pool.sensed[:6]:  # what an event was seen with may leave no trace at any one lag
        yield from (store(source, event) for source in pool.sources[6:24] if source != ACTION)


def _latches(survey: Survey) -> Iterator[Variable]:
    column, pool = survey.column, survey.pool
    events = pool.sensed[:14] + pool.acted[:6]
    yield from (Variable.of(column, Update(event, "set")) for event in pool.sensed + pool.acted)
    for on, off in combinations(events, 2):
        yield Variable.of(column, Update(on, "set"), Update(off, "set", 0.0))


def _headings(survey: Survey) -> Iterator[Variable]:
    """Which of two actions came last, where other actions or events turn it round."""
    column, pool = survey.column, survey.pool
    for one, other in combinations(pool.acted[:6], 2):
        for turn in pool.acted[:6] + pool.groups + pool.sensed[:4]:
            updates = Update(turn, "add"), Update(one, "set"), Update(other, "set", 0.0)
            yield from (Variable(column, (), updates, start, modulus=2) for start in (0.0, 1.0))


def _timers(survey: Survey) -> Iterator[Variable]:
    column, pool = survey.column, survey.pool
    for event in pool.sensed + pool.acted + pool.groups:
        for start in (0.0, _LONGEST_TIMER):
            reset = Update(event, "set", 0.0)
            yield Variable.of(column, _TICK, reset, start=start, high=_LONGEST_TIMER)
    for event in pool.sensed[:4:2]:  # ones that run out before they restart
        for length in range(2, 41):
            reset = Update((*event, Condition(column, ">=", float(length))), "set", 0.0)
            yield Variable.of(column, _TICK, reset, start=length, high=length)


def _cycles(survey: Survey) -> Iterator[Variable]:
    column, pool = survey.column, survey.pool
    for length in [*range(2, 33), *_periods(survey)]:
        yield Variable(column, late=(_TICK,), modulus=float(length))
    for rank, event in enumerate(pool.sensed[:16]):
        for length in range(2, 25 if rank < 3 else 9 if rank < 8 else 4):
            yield Variable.of(column, Update(event, "add"), modulus=float(length))
    for event in pool.sensed[16:] + pool.acted + pool.groups:
        yield from (
            Variable.of(column, Update(event, "add"), modulus=float(length)) for length in (2, 3, 4)
        )
    for one, other in combinations(pool.sensed[:6], 2):
        yield Variable.of(column, Update(one, "add"), Update(other, "add"), modulus=2)
        for length in (3, 4, 5):
            yield Variable.of(
                column, Update(one, "add"), Update(other, "add", -1.0), modulus=float(length)
            )


def _blind_toggles(survey: Survey) -> Iterator[Variable]:
    """A toggle that flips often and shows seldom leaves no clue, so every category is tried."""
    column, pool = survey.column, survey.pool
    for key in [each for each in pool.sources if each > ACTION][:24]:
        if len(levels := survey.table[key].levels) <= FEW_LEVELS:
            for level in levels.tolist():
                yield Variable.of(column, Update((Condition.among(key, level),), "add"), modulus=2)


def _periods(survey: Survey) -> list[int]:
    """The longer lags at which the expert repeats itself the most."""
    labels = survey.hypothesis.problem.labels[:5000]
    lags = range(33, min(_LONGEST_TIMER, len(labels) // 3))
    return sorted(lags, key=lambda lag: (labels[lag:] != labels[:-lag]).mean())[:4]


def _counts(survey: Survey) -> Iterator[Variable]:
    column, pool = survey.column, survey.pool
    events = pool.sensed[:10] + pool.acted[:6]
    yield from (
        Variable.of(column, Update(event, "add")) for event in [(), *pool.sensed, *pool.acted]
    )
    for counted, reset in permutations(events, 2):
        yield Variable.of(column, Update(counted, "add"), Update(reset, "set", 0.0))
    for up, down in combinations(pool.sensed[:8] + pool.acted[:4], 2):
        yield Variable.of(column, Update(up, "add"), Update(down, "add", -1.0))
    for up, down in permutations(pool.sensed[:6] + pool.acted[:2], 2):
        for most in (3, 8):
            yield Variable.of(
                column, Update(up, "add"), Update(down, "add", -1.0), low=0, high=most
            )


FAMILIES = _stores, _latches, _headings, _timers, _cycles, _blind_toggles, _counts
