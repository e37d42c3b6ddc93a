"""Past facts that bear on the errors only when they are matched with a present one."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from brain.learners.auto.layout import ACTION
from brain.learners.auto.search.events import distinct
from brain.learners.auto.search.probes import FEW_LEVELS, coarse_cuts
from brain.learners.auto.search.survey import Survey
from brain.ml.arrays import Floats, Mask
from brain.ml.condition import Condition, Event

_MOST_ROWS, _MOST_FACTS, _MOST_MATCHES = 2000, 600, 3
_BEYOND_LUCK = 6.0  # standard errors


def find_matches(survey: Survey) -> Iterator[tuple[Condition, Event, Condition]]:
    """The past fact, the steps at which it is noted, and the present fact. The best come first."""
    cells, runner = survey.cells.first(_MOST_ROWS), survey.runner
    table = survey.hypothesis.problem.steps.table
    cuts = (
        coarse_cuts(key, table[key], np.array([0.5]), FEW_LEVELS) for key in table if key > ACTION
    )
    facts = [fact for (fact,) in distinct(zip(chain(*cuts)), runner)][:_MOST_FACTS]
    if not facts or not cells.size:
        return
    rows, steps = cells.rows, np.arange(cells.end)
    starts = rows - runner.ages[rows]

    def held(fact: Condition, when: Event) -> Mask:
        noted = np.maximum.accumulate(steps * runner.happens(when)[: cells.end])[rows]
        return runner.happens((fact, *when))[noted] & (noted >= starts)

    past = {}
    for fact in facts:
        past[fact, (~Condition.seen(survey.column),)] = runner.happens((fact,))[starts]
        for when in (fact,), (_shown(survey, fact.column),):
            past[fact, when] = held(fact, when)
    usual = cells.labels == 0
    surprises = usual - (np.bincount(cells.cells, usual) / np.bincount(cells.cells))[cells.cells]
    then = _centred(list(past.values()))
    now = _centred([runner.happens((fact,))[rows] for fact in facts]) * surprises
    scores = abs(then @ now.T) / np.sqrt(then**2 @ (now**2).T + 1e-9)
    for at in np.argsort(-scores, axis=None, stable=True)[:_MOST_MATCHES].tolist():
        if scores.flat[at] > _BEYOND_LUCK:
            yield *list(past)[at // len(facts)], facts[at % len(facts)]


def _shown(survey: Survey, key: int) -> Condition:
    """That a column is observed, or else that it has other than its usual value."""
    column = survey.table[key]
    if column.hides:
        return Condition.seen(key)
    usual = column.levels[np.bincount(column.places).argmax()]
    return (~Condition.among(key, usual)).but(unseen=False)


def _centred(masks: list[Mask]) -> Floats:
    values = np.array(masks, np.float64)
    centred: Floats = values - values.mean(axis=1, keepdims=True)
    return centred
