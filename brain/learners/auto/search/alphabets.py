"""A state machine's inputs: which of some tests hold at a step."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from brain.learners.auto.layout import ACTION
from brain.learners.auto.runner import Runner
from brain.learners.auto.search.probes import FEW_LEVELS, SIGNIFICANT
from brain.learners.auto.search.survey import Survey
from brain.ml.arrays import Codes, Rows
from brain.ml.automaton import Runs
from brain.ml.cells import Cells
from brain.ml.condition import Condition, Event

_MOST_SYMBOLS = 32
_MOST_TESTS = 40


@dataclass(frozen=True)
class Alphabet:
    tests: Event
    patterns: Rows
    """Those that occur, with bit i for test i."""
    symbols: Codes
    """Each step's place in `patterns`."""

    @classmethod
    def of(cls, tests: Event, runner: Runner) -> Alphabet:
        bits = (runner.happens((test,)).astype(np.intp) << bit for bit, test in enumerate(tests))
        found = sum(bits, np.zeros(len(runner.ages), np.intp))
        patterns, symbols = np.unique(found, return_inverse=True)
        return cls(tests, patterns, symbols.astype(np.int32))

    def runs(self, survey: Survey, most: int) -> Runs:
        """A state may mean another action for each present input, so those divide the cells."""
        cells, end = survey.cells, min(survey.cells.end, most)
        sensed = Alphabet.of(tuple(t for t in self.tests if t.column > ACTION), survey.runner)
        rows = cells.rows[cells.rows < end]
        parts = cells.cells[: len(rows)] * _MOST_SYMBOLS + sensed.symbols[rows]
        finer = Cells(rows, parts, cells.labels[: len(rows)])
        return Runs(self.symbols[:end], survey.runner.ages[:end], finer)

    def moves(self, moves: Codes, tests: Event) -> tuple[tuple[Event, tuple[int, ...]], ...]:
        """A machine by some of the tests. Of inputs that then look alike, the commonest stands."""
        found = {}
        for symbol in np.argsort(np.bincount(self.symbols)[: len(moves)], stable=True).tolist():
            held = [t for bit, t in enumerate(self.tests) if self.patterns[symbol] >> bit & 1]
            event = [test for test in tests if test in held]
            settled = {test.column for test in event if test.op == "in"}
            event += [~test for test in tests if test not in held and test.column not in settled]
            found[tuple(event)] = tuple(moves[symbol].tolist())
        return tuple(sorted(found.items(), key=str))


def alphabets(survey: Survey) -> Iterator[Alphabet]:
    """The likeliest first."""
    hypothesis, runner = survey.hypothesis, survey.runner
    sensed = [clue for clue in survey.clues if clue.condition.column > ACTION]
    least = max([SIGNIFICANT, *(clue.strength / 12 for clue in sensed[:1])])
    strong = [clue.condition for clue in sensed if clue.strength > least]
    tested = hypothesis.tree.conditions(fewest=hypothesis.tree.size / 10)
    tested = [each for each in tested if each.column in hypothesis.problem.steps.table]

    def tests_on(keys: list[int]) -> Event:
        tests: Event = ()
        for key in dict.fromkeys(keys):
            column = hypothesis.table[key]
            if len(column.levels) <= (_MOST_SYMBOLS if column.categorical else FEW_LEVELS):
                levels = column.levels[0 if column.hides or len(column.levels) > 2 else 1 :]
                options = [tuple(Condition.among(key, level) for level in levels)]
            else:
                options = [(each,) for each in tested + survey.hints + strong if each.column == key]
            for more in options:
                if len(tests + more) <= _MOST_TESTS:
                    before = len(Alphabet.of(tests, runner).patterns)
                    counts = np.bincount(Alphabet.of(tests + more, runner).symbols)
                    slivers = len(more) == 1 and (counts > 0.015 * counts.sum()).sum() <= before
                    if len(counts) <= _MOST_SYMBOLS and not slivers:
                        tests += more
        return tests

    remembered = [each.column for each in strong]
    present = [each.column for each in tested + survey.hints]
    options = [remembered or present, remembered + present, [ACTION, *remembered]]
    return (Alphabet.of(tests, runner) for tests in dict.fromkeys(map(tests_on, options)) if tests)
