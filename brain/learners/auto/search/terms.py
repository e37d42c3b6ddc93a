"""Memory that an expert aims by: registers that are terms of a parameter's formula.

The search proper sees only which formula was used, so it would miss a turn towards where the ball
was last seen, or a controller's integral.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from brain.learners.auto.definition import Register
from brain.learners.auto.layout import ACTION
from brain.learners.auto.memory.delay import Delay
from brain.learners.auto.memory.variable import Update, Variable
from brain.learners.auto.runner import Runner
from brain.learners.auto.search.hypothesis import Problem, free_column
from brain.ml.arrays import Floats, Rows, thinned
from brain.ml.condition import Condition, Event
from brain.ml.linear import TOLERANCE
from brain.ml.sparse import estimates, sparse_line
from brain.ml.table import Column, Table

_MOST_PARAMETERS = 6
_FEWEST_STEPS, _MOST_STEPS = 60, 1200
_MOST_SOURCES = 12
_MOST_EVENTS = 8
_LONGEST_DELAY = 32


def parameter_registers(problem: Problem, loose: Sequence[Sequence[str]]) -> list[Register]:
    """`loose` has each variant's parameters that follow no formula of the percept."""
    columns = {key: column for column, key in problem.layout.params.items()}
    wanted = [
        (np.flatnonzero(problem.labels == label), columns[key])
        for label, keys in enumerate(loose)
        for key in keys
    ]
    found: dict[Register, None] = {}
    for rows, key in sorted(wanted, key=lambda each: -len(each[0]))[:_MOST_PARAMETERS]:
        values = problem.steps.table[key].values
        # At a limit, the formula's own value does not show.
        rows = rows[(values[rows] > np.nanmin(values)) & (values[rows] < np.nanmax(values))]
        if len(rows) >= _FEWEST_STEPS:
            found |= dict.fromkeys(_terms(problem, thinned(rows, _MOST_STEPS), values))
    numbered = enumerate(found, free_column(problem.layout, problem.steps))
    return [register.but(column=column) for column, register in numbered]


def _terms(problem: Problem, rows: Rows, values: Floats) -> list[Register]:
    runner, first = Runner(problem.steps), free_column(problem.layout, problem.steps)
    numbers = {key: c for key, c in problem.steps.table.items() if not c.categorical}
    values = values[rows].clip(-1e25, 1e25)

    def at_rows(column: Floats) -> Column:
        return Column(np.nan_to_num(column[rows]))

    present = {key: at_rows(each.values) for key, each in numbers.items() if key > ACTION}

    def fit(registers: Mapping[int, Register]) -> tuple[list[Register], float]:
        table = present | {key: at_rows(runner.run(each)) for key, each in registers.items()}
        keys, error = _robust_fit(table, values)
        return [registers[key] for key in keys if key in registers], error

    without = fit({})[1]
    # The recent past roughly foretells any smooth expert, so only an exact fit counts.
    last_seen = [_stored(first, key) for key in present if numbers[key].hides]
    drafts = [*last_seen, *_drafts(problem, first, list(numbers)[:_MOST_SOURCES])]
    terms, error = fit(dict(enumerate(drafts, first)))
    if error <= min(TOLERANCE / 10, without / 100):
        return terms
    terms, error = fit(dict(enumerate(last_seen, first)))
    return terms if error < without / 2 else []


def _robust_fit(table: Table, values: Floats) -> tuple[list[int], float]:
    """The columns of a weighted sum that fits all but the slips, and its median error."""
    rows = everything = np.arange(len(values))
    for _ in range(3):
        line = sparse_line(table, rows, values)
        errors = abs(estimates(line, table, everything) - values)
        rows = np.flatnonzero(errors <= np.quantile(errors, 0.75))
    effects = {key: abs(slope) * table[key].values.std() for key, slope in line.terms}
    error = float(np.median(errors))
    return [key for key, effect in effects.items() if effect > max(TOLERANCE, error)], error


def _stored(column: int, source: int, when: Event = ()) -> Variable:
    return Variable.of(column, Update(when, "set", source=source))


def _drafts(problem: Problem, column: int, sources: list[int]) -> Iterator[Register]:
    events = [
        (Condition.among(key, level),)
        for key, each in problem.steps.table.items()
        if each.categorical and 1 < len(each.levels) <= 6
        for level in each.levels.tolist()
    ]
    events.sort(key=lambda event: event[0].column != ACTION)
    for source in sources:
        yield Variable(column, late=(Update((), "set", source=source),))
        yield Variable.of(column, add := Update((), "add", source=source))
        yield from (Delay(column, source, steps) for steps in range(2, _LONGEST_DELAY + 1))
        for event in events[:_MOST_EVENTS]:
            yield _stored(column, source, event)
            yield Variable.of(column, add, Update(event, "set", 0.0))
    for event in events[:_MOST_EVENTS]:
        yield Variable.of(column, Update(event, "add"))
        yield Variable.of(column, Update((), "add"), Update(event, "set", 0.0))
