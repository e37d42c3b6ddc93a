"""What can be told of one hypothesis's errors. Each kind drafts its definitions from this."""

from functools import cached_property

from brain.learners.auto.definition import Definition
from brain.learners.auto.kinds import MEMORY_KINDS
from brain.learners.auto.runner import Runner
from brain.learners.auto.search import probes
from brain.learners.auto.search.climb import Climber
from brain.learners.auto.search.events import Pool, make_pool
from brain.learners.auto.search.hypothesis import Hypothesis, free_column
from brain.ml.cells import Cells
from brain.ml.condition import Condition

_LEADERS = 5


class Survey:
    def __init__(self, hypothesis: Hypothesis) -> None:
        self.hypothesis, self.table = hypothesis, hypothesis.table
        self.runner = Runner(hypothesis.steps)
        self.column = free_column(hypothesis.problem.layout, hypothesis.steps)
        """For a new definition."""

    @cached_property
    def _hinted(self) -> tuple[list[Condition], Cells]:
        hypothesis = self.hypothesis
        cells = Cells.of(hypothesis.tree, hypothesis.examples)
        many = hypothesis.error_rate > 0.03
        return probes.find_hints(hypothesis.problem, cells) if many else ([], cells)

    @property
    def hints(self) -> list[Condition]:
        """Conditions on the present that matter only together with some memory."""
        return self._hinted[0]

    @property
    def cells(self) -> Cells:
        """The situations in which the expert does more than one thing."""
        return self._hinted[1]

    @cached_property
    def clues(self) -> list[probes.Clue]:
        """Parts of the past that bear on the errors, the strongest first."""
        return probes.find_clues(self.hypothesis.problem, self.cells) if self.cells.size else []

    @property
    def is_puzzling(self) -> bool:
        """Whether the past bears on the errors, which it does not on mere slips."""
        return any(clue.strength > probes.SIGNIFICANT for clue in self.clues)

    @property
    def lags(self) -> list[tuple[int, int]]:
        """Columns that mattered so many steps before."""
        strong = (clue for clue in self.clues if clue.strength > probes.SIGNIFICANT)
        return [(clue.condition.column, clue.lag) for clue in strong if clue.lag]

    @cached_property
    def pool(self) -> Pool:
        return make_pool(self.hypothesis, self.clues, self.hints)

    @cached_property
    def quick(self) -> Climber:
        """Over enough steps to rank drafts by."""
        return Climber(self.hypothesis, self.cells.opening(700), self.pool)

    @cached_property
    def full(self) -> Climber:
        return Climber(self.hypothesis, self.cells)

    @cached_property
    def leaders(self) -> list[Definition]:
        """The best draft of each of the best few families, with its numbers tuned."""
        if not self.cells.size:
            return []
        quick, full = self.quick, self.full
        families = (family for kind in MEMORY_KINDS for family in kind.drafts(self))
        shortlists = [sorted(family, key=quick.score)[-4:] for family in families]
        best = [max(some, key=full.score) for some in shortlists if some]
        best = sorted(best, key=full.score, reverse=True)[:_LEADERS]
        tuned = [max(each, quick.tuned(each), key=full.score) for each in best]
        return sorted(tuned, key=full.score, reverse=True)
