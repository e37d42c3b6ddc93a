"""Any state machine. It starts in state 0, and moves after each step."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from brain.core.explanation import StateDiagram, Transition
from brain.core.stored import require
from brain.learners.auto.definition import Register
from brain.learners.auto.language import Lookup, Set, Statement, Var
from brain.ml.condition import Condition, Event

if TYPE_CHECKING:
    from brain.learners.auto.search.alphabets import Alphabet
    from brain.learners.auto.search.hypothesis import Hypothesis
    from brain.learners.auto.search.survey import Survey
    from brain.learners.auto.words import ProgramWords
    from brain.ml.arrays import Codes
    from brain.ml.table import Table

_ATTEMPTS = 3
_MOST_STEPS = 30_000


class Machine(Register, frozen=True):
    moves: tuple[tuple[Event, tuple[int, ...]], ...]
    """Inputs that exclude each other, each with the state that follows each state."""

    def __post_init__(self) -> None:
        size = self.size
        whole = all(len(to) == size and 0 <= min(to) <= max(to) < size for _, to in self.moves)
        require(whole, "a machine moves to a state that it lacks")

    @property
    def size(self) -> int:
        return len(self.moves[0][1])

    @property
    def initial(self) -> float:
        return 0.0

    def after(self) -> Sequence[Statement]:
        own = self.column
        return [Set(own, Lookup(targets, Var(own)), event) for event, targets in self.moves]

    def is_categorical(self, table: Table) -> bool:
        return True

    @classmethod
    def solutions(cls, survey: Survey) -> Iterator[Sequence[Machine]]:
        from brain.learners.auto.search.alphabets import alphabets
        from brain.ml.merging import fit_by_merging

        for alphabet in alphabets(survey) if survey.cells.size else ():
            moves = fit_by_merging(runs := alphabet.runs(survey, survey.cells.end))
            if moves is not None and runs.cells.size and runs.pays(moves):
                yield [cls._leanest(survey, alphabet, moves)[0]]
                return

    @classmethod
    def fits(cls, survey: Survey) -> Iterator[Sequence[Machine]]:
        from numpy.random import default_rng

        from brain.learners.auto.search.alphabets import alphabets
        from brain.ml.automaton import fit_by_em

        start = survey.hypothesis
        for alphabet in alphabets(survey) if survey.cells.size else ():
            runs = alphabet.runs(survey, _MOST_STEPS)
            for attempt in range(_ATTEMPTS if runs.cells.size else 0):
                moves = fit_by_em(runs, default_rng(start.problem.seed + attempt))
                if not runs.pays(moves):
                    break
                machine, best = cls._leanest(survey, alphabet, moves)
                yield [machine]
                if best.cost > 0.8 * start.cost:
                    break  # other starts do better only where this one got well on the way

    @classmethod
    def _leanest(
        cls, survey: Survey, alphabet: Alphabet, moves: Codes
    ) -> tuple[Machine, Hypothesis]:
        """Without the columns of its alphabet that it can do without."""
        tests = alphabet.tests
        machine = cls(survey.column, alphabet.moves(moves, tests))
        best = survey.hypothesis.plus(machine)
        groups = {each if each.is_threshold else each.column: None for each in reversed(tests)}
        for idle in groups:
            if fewer := tuple(each for each in tests if idle not in (each, each.column)):
                simpler = cls(survey.column, alphabet.moves(moves, fewer))
                if (found := survey.hypothesis.plus(simpler)) < best:
                    best, machine, tests = found, simpler, fewer
        return machine, best

    def simplifications(self) -> tuple[()]:
        return ()  # its inputs must go on excluding each other

    def events(self) -> list[Event]:
        return [event for event, _ in self.moves]

    def conditions(self) -> list[Condition]:
        """A test and its opposite are one."""
        found = super().conditions()
        return [each for at, each in enumerate(found) if ~each not in found[:at]]

    def price(self, table: Table) -> float:
        import numpy as np

        from brain.ml.automaton import moves_price

        return super().price(table) + moves_price(np.array([to for _, to in self.moves], np.int32))

    def stem(self, words: ProgramWords) -> str:
        return "state"

    def meaning(self, words: ProgramWords) -> str:
        return f"one of {self.size} states, which changes after each step as drawn below"

    def diagram(self, words: ProgramWords) -> StateDiagram | None:
        arrows = []
        for state in range(self.size):
            for event, targets in self.moves:
                if targets[state] != state:
                    others = [other for other, to in self.moves if to[state] != targets[state]]
                    label = words.event(_telling(event, others))
                    arrows.append(Transition(str(state), str(targets[state]), label))
        return StateDiagram.of(f"States of {words.names[self.column]}", "0", arrows)


def _telling(event: Event, others: list[Event]) -> Event:
    """As few of an input's conditions as tell it from the others."""
    for condition in reversed(event):
        rest = tuple(each for each in event if each != condition)
        if not any(set(rest) <= set(other) for other in others):
            event = rest
    return tuple(each if each.is_presence else each.but(unseen=False) for each in event)
