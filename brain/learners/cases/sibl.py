"""Sequential instance-based learning (Epstein and Shih, section 5, figures 2 and 3).

A step spawns the sequences of 1 to `window` steps that end in it. For each length, the most similar
stored sequences of that length recommend their commonest action; the majority of those
recommendations answers, and reference counts break ties. In training, a right answer adds to the
reference counts of the sequences that gave it, and a wrong one stores the step's sequences.
Our departures:

- Similarity and weights are those of our `ib4`, and all lengths share one set of weights.
- A tie that reference counts leave goes to the first action by name, not to a random one.
- At most `capacity` steps are kept.
"""

from dataclasses import dataclass

import numpy as np

from brain.core.settings import setting
from brain.core.stored import require, within
from brain.learners.cases.model import Knowledge
from brain.learners.cases.retrieval import SLACK, Allowed, Found, Retrieval, admit
from brain.learners.cases.similarity import Ints
from brain.learners.cases.store import Incremental, Store, learned
from brain.ml.arrays import Floats
from brain.support.compiled import compiled


@dataclass(frozen=True)
class Sibl(Incremental):
    suits = "An expert that follows plans of a few steps, as in card play."

    window: int = setting(5, "The most steps in a sequence.", at_least=1, at_most=100)
    k: int = setting(1, "How many sequences of each length recommend.", at_least=1, at_most=1000)

    @property
    def elements(self) -> int:
        return 2 * self.window - 1

    @property
    def method(self) -> str:
        return f"SIBL: the nearest sequences of each length from 1 to {self.window} steps vote."

    def study(self, knowledge: Knowledge, chance: np.random.Generator) -> Knowledge:
        store = Store(knowledge, self.elements, self.capacity, self.window)
        voters, steps = _Voters(store, self.k), knowledge.casebase.steps
        allowed = np.ones(len(store.actions), np.bool_)
        for row, lesson, run in store.examples(chance):
            slots, lengths, _, votes = voters.consult(run, steps[row] + 1, allowed)
            lessons = store.lessons[slots]
            right = len(slots) and np.bincount(lessons, votes).argmax() == lesson
            if right:
                store.references[lengths, slots] += lessons == lesson
            if self.learn_weights:
                store.learn(run, lesson, slots, voters.ends[lengths])
            if not (right and self.condense):
                store.add(row, run)
        return store.kept(np.arange(store.size))

    def retrieval(self, knowledge: Knowledge) -> Retrieval:
        cases = knowledge.casebase.cases
        store = Store(knowledge, self.elements, len(cases), self.window)
        for row, start in zip(cases, store.runs.starts, strict=True):
            store.add(row, store.runs.values[start : start + len(store.weights)])
        store.weights = learned(knowledge, store.runs)
        shape = store.references.shape
        store.references = knowledge.extras["references"].copy()
        require(within(store.references, 0, 1e15, *shape), "the references do not fit the cases")
        return _Voters(store, self.k)


class _Voters:
    def __init__(self, store: Store, k: int) -> None:
        self._store, self._k, self._stride = store, k, store.runs.features + 1
        self.ends = np.arange(1, len(store.references) + 1) * self._stride - 1
        """For each length, how many numbers a sequence has."""

    def consult(
        self, run: Floats, steps: int, allowed: Allowed
    ) -> tuple[Ints, Ints, Floats, Floats]:
        """The nearest sequences of each length: their slots, lengths less one, losses and votes."""
        store = self._store
        known = (store.lessons, store.rows, store.knowledge.casebase.steps, store.references)
        return _consult(store.losses(run, self.ends[:steps]), self._k, allowed, *known)

    def retrieve(self, run: Floats, allowed: Allowed) -> Found:
        steps = (len(run) + 1) // self._stride
        slots, lengths, losses, votes = self.consult(run, steps, allowed)
        totals = np.append(0, self._store.weights).cumsum()[self.ends[lengths]]
        similarities = 1 - losses / np.where(totals > 0, totals, 1)
        note = f" in sequences of 1 to {steps} steps" * (steps > 1)
        return Found(self._store.rows[slots], np.ones_like(slots), similarities, votes, note)


@compiled
def _consult(
    losses: Floats,
    k: int,
    allowed: Allowed,
    lessons: Ints,
    rows: Ints,
    steps: Ints,
    references: Floats,
) -> tuple[Ints, Ints, Floats, Floats]:
    """Each length has one vote, which the sequences of its recommended action share."""
    slots, lengths = np.empty(losses.size, np.int64), np.empty(losses.size, np.int64)
    found, votes, size = np.empty(losses.size), np.empty(losses.size), 0
    for length in range(len(losses)):
        best, limit, first = np.full(k, np.inf), np.inf, size
        for slot, loss in enumerate(losses[length]):
            if loss <= limit and allowed[lessons[slot]] and steps[rows[slot]] >= length:
                slots[size], found[size], size = slot, loss, size + 1
                limit = admit(best, loss, 1) * (1 + SLACK)
        candidates, size = size, first
        # A reference is worth so little that it only breaks ties.
        support, counts = np.zeros(len(allowed)), np.zeros(len(allowed))
        for at in range(first, candidates):
            if found[at] <= limit:
                slot = slots[at]
                slots[size], found[size], lengths[size], size = slot, found[at], length, size + 1
                support[lessons[slot]] += 1 + 1e-9 * references[length, slot]
                counts[lessons[slot]] += 1
        recommended = support.argmax()
        for at in range(first, size):
            share = 1 / counts[recommended] + 1e-9 * references[length, slots[at]]
            votes[at] = share if lessons[slots[at]] == recommended else 0.0
    return slots[:size], lengths[:size], found[:size], votes[:size]
