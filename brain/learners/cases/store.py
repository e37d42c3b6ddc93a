"""What `ib4` and `sibl` share: a store of runs that changes with each example, and IB4's weights.

An index would be stale after every example, so the store is scanned; its capacity bounds the cost.
"""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from brain.core.settings import setting
from brain.core.stored import require, within
from brain.learners.cases.index import Runs
from brain.learners.cases.learner import CaseBased
from brain.learners.cases.model import Knowledge
from brain.learners.cases.similarity import Ints
from brain.ml.arrays import Floats
from brain.support.compiled import compiled
from brain.support.progress import track


@dataclass(frozen=True)
class Incremental(CaseBased):
    """A learner that meets the cases one at a time, in random order."""

    condense: bool = setting(True, "Keep only the cases that those before got wrong.")
    learn_weights: bool = setting(True, "Learn the feature weights from the cases.")
    capacity: int = setting(
        3000, "The most cases that it keeps; the least useful make room.", at_least=1
    )

    @property
    def tunes_every_weight(self) -> bool:
        return False  # it learns them as it goes

    @abstractmethod
    def study(self, knowledge: Knowledge, chance: np.random.Generator) -> Knowledge: ...


class Store:
    def __init__(self, knowledge: Knowledge, n: int, capacity: int, lengths: int) -> None:
        """`lengths` is how many counts of references each run has."""
        self.knowledge, casebase = knowledge, knowledge.casebase
        self.runs = Runs(casebase, knowledge.similarity, n)
        self.weights = self.runs.weights.copy()
        capacity = min(capacity, len(casebase.cases))
        self.size = 0
        self.values = np.zeros((len(self.weights), capacity))
        """A column for each run, so that one number of all of them is compared at once."""
        self.rows = np.zeros(capacity, np.int64)
        self.lessons = np.zeros(capacity, np.int64)
        self.references = np.zeros((lengths, capacity))
        """How often each run was retrieved and had the right action."""
        self.actions = np.zeros(casebase.lessons.max() + 1)
        """How often each action has been the lesson."""
        self.met = 0
        self._since = np.zeros(capacity)
        self._evidence = np.zeros((2, 2, len(self.weights)))

    def examples(self, chance: np.random.Generator) -> Iterator[tuple[int, int, Floats]]:
        """Each case's row, lesson and run."""
        casebase = self.knowledge.casebase
        order = chance.permutation(len(casebase.cases))
        rows, starts = casebase.cases[order].tolist(), self.runs.starts[order].tolist()
        for row, start in track(zip(rows, starts, strict=True), "Meeting the cases", len(rows)):
            lesson = int(casebase.lessons[row])
            self.met += 1
            self.actions[lesson] += 1
            yield row, lesson, self.runs.values[start : start + len(self.weights)]

    def losses(self, run: Floats, ends: Ints) -> Floats:
        """To every stored run, over the first `end` numbers for each of `ends`."""
        return _losses(run, ends, self.values, self.size, self.runs.scales, self.weights)

    def add(self, row: int, run: Floats) -> int:
        """Store a run, if need be in the place of the one referred to least for its age."""
        slot = self.size
        if slot < len(self.rows):
            self.size += 1
        else:
            slot = _least_useful(self.references, self._since, self.met)
        self.values[:, slot], self.references[:, slot], self._since[slot] = run, 0, self.met
        self.rows[slot], self.lessons[slot] = row, self.knowledge.casebase.lessons[row]
        return slot

    def drop(self, slot: int) -> None:
        """The last run takes its place."""
        self.size -= 1
        for column in (self.values, self.references, self.rows, self.lessons, self._since):
            column[..., slot] = column[..., self.size]

    def learn(self, run: Floats, lesson: int, slots: Ints, ends: Ints) -> None:
        """Weigh up the numbers that differ more from neighbours of another action than of this."""
        known = (self.values, self.lessons, self.actions, self.runs.scales)
        _add_evidence(self._evidence, run, lesson, slots, ends, *known)
        _reweigh(self.weights, self._evidence, self.runs.weights)

    def kept(self, slots: Ints) -> Knowledge:
        """The knowledge with only these runs for cases."""
        slots = slots[np.argsort(self.rows[slots])]
        weights = self.weights / (self.weights.sum() or 1)
        shares = self.runs.by_step(weights).sum(axis=0)
        return Knowledge(
            self.knowledge.casebase.only(self.rows[slots]),
            self.knowledge.similarity.but(weights=shares / (shares.sum() or 1)),
            {"weights": weights, "references": self.references[:, slots]},
        )


def learned(knowledge: Knowledge, runs: Runs) -> Floats:
    """The weight of each number of a run, as `Store.kept` gave it."""
    weights = knowledge.extras["weights"]
    require(within(weights, 0, 1, len(runs.weights)), "the weights do not fit the runs")
    return weights


@compiled
def _losses(
    run: Floats, ends: Ints, values: Floats, size: int, scales: Floats, weights: Floats
) -> Floats:
    losses, so_far, first = np.empty((len(ends), size)), np.zeros(size), 0
    for length, end in enumerate(ends):
        for at in range(first, end):
            value, scale, weight, theirs = run[at], scales[at], weights[at], values[at]
            for slot in range(size if weight else 0):
                gap = abs(value - theirs[slot])
                so_far[slot] += weight * (gap / (gap + scale))
        for slot in range(size):
            losses[length, slot] = so_far[slot]
        first = end
    return losses


@compiled
def _least_useful(references: Floats, since: Floats, now: int) -> int:
    """A newcomer starts with the credit of one reference, so that it has time to earn more."""
    least, lowest = 0, np.inf
    for slot in range(len(since)):
        uses = 1.0
        for length in range(len(references)):
            uses += references[length, slot]
        if uses < lowest * (now - since[slot] + 1):
            least, lowest = slot, uses / (now - since[slot] + 1)
    return least


@compiled
def _add_evidence(
    evidence: Floats,
    run: Floats,
    lesson: int,
    slots: Ints,
    ends: Ints,
    values: Floats,
    lessons: Ints,
    actions: Floats,
    scales: Floats,
) -> None:
    """Sum the differences, and their count, apart for neighbours that agree and that do not."""
    met = actions.sum() + 1
    for neighbour, slot in enumerate(slots):
        rarity = 1 - max(actions[lesson], actions[lessons[slot]]) / met  # Aha's 1 - lambda
        agrees = int(lessons[slot] == lesson)
        for at in range(ends[neighbour]):
            gap = abs(run[at] - values[at, slot])
            evidence[agrees, 0, at] += rarity * gap / (gap + scales[at])
            evidence[agrees, 1, at] += rarity


@compiled
def _reweigh(weights: Floats, evidence: Floats, given: Floats) -> None:
    """As if one neighbour of another action had differed in all, and one of the same in nothing."""
    for at in range(len(weights)):
        other = (evidence[0, 0, at] + 1) / (evidence[0, 1, at] + 1)
        same = evidence[1, 0, at] / (evidence[1, 1, at] + 1)
        weights[at] = given[at] * max(other - same, 0.0) ** 2
