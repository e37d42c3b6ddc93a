"""First drafts of variables that add up: sums, tanks and tallies."""

from collections.abc import Iterator
from itertools import combinations, product
from math import nan

import numpy as np

from brain.learners.auto.layout import ACTION
from brain.learners.auto.memory.variable import Update, Variable
from brain.learners.auto.runner import Runner
from brain.learners.auto.search.events import distinct
from brain.learners.auto.search.survey import Survey
from brain.ml.arrays import Codes, Floats
from brain.ml.condition import Condition, Event
from brain.ml.rounding import roundest_near

_MOST_SIGNS = 16
_MOST_TERMS = 4
_MOST_ROWS = 1500
_MOST_CELLS = 4
_BEAM = 60
_KEPT = (0.5, 0.8, 0.9, 0.97)
_CONDITION = 2.0  # nats


def _sums(survey: Survey) -> Iterator[Variable]:
    column, pool = survey.column, survey.pool
    for rank, source in enumerate(_numbers(survey)[:24]):
        add = Update((), "add", source=source)
        yield Variable.of(column, add)
        for event in pool.acted + (pool.groups[-5:] + pool.sensed[:10] if rank < 3 else []):
            yield Variable.of(column, add, Update(event, "set", 0.0))
        if rank < 3:
            for kept in _KEPT:
                yield Variable.of(column, Update((), "times", kept), add)
            if source > ACTION:
                yield Variable(column, (add,), (Update((), "set", -1.0, source),), start=nan)


def _fading_counts(survey: Survey) -> Iterator[Variable]:
    for event, kept in product(survey.pool.sensed[:6] + survey.pool.acted[:2], _KEPT):
        for start in (0.0, roundest_near(0.5 / (1 - kept), 0.01)):
            updates = Update((), "times", kept), Update(event, "add")
            yield Variable.of(survey.column, *updates, start=start)


def _tanks(survey: Survey) -> Iterator[Variable]:
    """Sums that are emptied, or drawn on by a fixed amount, when full or when the expert acts."""
    column, pool = survey.column, survey.pool
    runner, ages = survey.runner, survey.runner.ages
    openings = np.arange(len(ages)) - ages
    sensed = [key for key in _numbers(survey) if key > ACTION]
    sensed = [key for key in sensed if len(survey.table[key].levels) > 2]  # else it is a count
    amounts = {key: np.nan_to_num(runner.values(key)).clip(-1e100, 1e100) for key in sensed[:6]}
    running = [(key, _totals(each, ages)) for key, each in amounts.items()]
    occasions = [(event, np.flatnonzero(runner.happens(event))) for event in pool.acted]
    for (source, totals), (event, times) in product(running, occasions):
        fillings = np.diff(totals[times])[np.diff(openings[times]) == 0]
        single = _densest(np.sort(fillings[fillings > 0]))
        if len(single) < max(5, 0.25 * len(fillings)):
            continue
        least, usual = np.quantile(single, [0.1, 0.5]).tolist()
        add = (Update((), "add", source=source),)
        for level in _rounded(least, 0.1, 0.03, 0.01, 0.002):
            yield Variable(column, add, (Update((Condition(column, ">", level),), "set", 0.0),))
        for level in _rounded(_period(totals[times][:300], usual), 0.003, 0.0005, 0.0001):
            for when in (event, (Condition(column, ">", level),)):
                yield Variable(column, add, (Update(when, "add", -level),))


def _tallies(survey: Survey) -> Iterator[Variable]:
    """Counts of some events against counts of others, by a beam search for which side leads.

    No single one of the events need tell anything, so all levels of small features are tried.
    """
    column, sample = survey.column, survey.quick.cells
    rows, cells = sample.rows[:_MOST_ROWS], sample.cells[:_MOST_ROWS]
    outcomes = np.minimum(cells, _MOST_CELLS - 1) * sample.kinds + sample.labels[:_MOST_ROWS]
    marks = np.eye(_MOST_CELLS * sample.kinds, dtype=np.float32)[outcomes]
    runner = Runner(survey.hypothesis.steps, int(rows.max()) + 1)
    events = _countable(survey, runner)
    if not events:
        return
    terms = [Update(event, "add", sign) for sign in (1.0, -1.0) for event in events]
    totals = np.array([_totals(runner.happens(e).astype(float), runner.ages)[rows] for e in events])
    totals = np.concatenate([totals, -totals]).astype(np.float32)
    prices = np.array([_CONDITION * len(term.when) for term in terms])

    def costs(tally: tuple[int, ...]) -> Floats:
        """Of the labels, given the sign of the tally with each further term."""
        leading = (totals > -totals[list(tally)].sum(axis=0)).astype(np.float32) @ marks
        counts = np.array([leading, marks.sum(axis=0) - leading], np.float64)
        counts = counts.reshape(2, len(terms), _MOST_CELLS, sample.kinds) + 1e-9
        nats: Floats = -(counts * np.log(counts / counts.sum(3, keepdims=True))).sum((0, 2, 3))
        nats += prices + prices[list(tally)].sum()
        return nats

    beam: list[tuple[int, ...]] = [(term,) for term in range(len(events))]
    for _ in range(_MOST_TERMS - 1):
        cheapest = np.argsort([costs(tally) for tally in beam], axis=None, stable=True)[: 3 * _BEAM]
        wider = ({*beam[at // len(terms)], at % len(terms)} for at in cheapest.tolist())
        beam = list(dict.fromkeys(tuple(sorted(tally)) for tally in wider))[:_BEAM]
        yield from (Variable.of(column, *(terms[at] for at in tally)) for tally in beam[:3])


def _countable(survey: Survey, runner: Runner) -> list[Event]:
    pool = survey.pool
    small = [key for key in pool.sources if key > ACTION and len(survey.table[key].levels) <= 3]
    signs = [Condition.among(key, level) for key in small for level in survey.table[key].levels]
    signs = signs[:_MOST_SIGNS]
    return distinct(
        [*((each,) for each in signs), *pool.sensed[:8], *combinations(signs, 2)], runner
    )


def _numbers(survey: Survey) -> list[int]:
    return [key for key in survey.pool.sources if not survey.table[key].categorical]


def _totals(amounts: Floats, ages: Codes) -> Floats:
    """Running totals that start anew with each episode."""
    totals = np.cumsum(amounts)
    totals -= (totals - amounts)[np.arange(len(ages)) - ages]
    return totals


def _densest(rising: Floats) -> Floats:
    """The most that are alike. The action may be hidden at a filling, or be a slip between two."""
    if not len(rising):
        return rising
    stops = np.searchsorted(rising, 1.4 * rising)
    start = int((stops - np.arange(len(rising))).argmax())
    return rising[start : stops[start]]


def _period(totals: Floats, about: float) -> float:
    """The amount of which the totals are most nearly multiples, give or take one offset."""
    periods = about * np.linspace(0.85, 1.15, 1000)
    angles = (2 * np.pi * totals / periods[:, None]).astype(np.float32)
    return float(periods[np.hypot(np.cos(angles).sum(axis=1), np.sin(angles).sum(axis=1)).argmax()])


def _rounded(number: float, *slacks: float) -> list[float]:
    return sorted({roundest_near(number, slack) for slack in slacks})


FAMILIES = _sums, _fading_counts, _tanks, _tallies
