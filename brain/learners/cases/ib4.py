"""IB4 (Aha 1992) over sequences of a fixed length, as Epstein and Shih use it (SIBL, section 6).

The nearest *acceptable* case answers. An example that it gets wrong is stored. Every case at least
as near has its record updated, and teaches the feature weights. A case is acceptable once its
accuracy is significantly above its action's frequency, and dropped once significantly below.
Our departures:

- Features compare as in `knn`, not by Euclidean distance.
- One set of weights serves all actions, where Aha keeps a description for each concept. So the
  neighbours that agree and those that do not are averaged apart, or the commoner kind would decide.
- Until a case is acceptable, the nearest answers, not a random one.
- An action with no acceptable case at the end keeps all of its cases.
- At most `capacity` cases are kept.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from brain.core.settings import setting
from brain.learners.cases.index import Nearest, Runs
from brain.learners.cases.model import Knowledge
from brain.learners.cases.retrieval import SLACK, Retrieval
from brain.learners.cases.similarity import Ints
from brain.learners.cases.store import Incremental, Store, learned
from brain.ml.arrays import Floats
from brain.support.compiled import compiled

_TO_ACCEPT = 1.645  # standard deviations, for 90% confidence
_TO_DROP = 1.150  # for 75%


@dataclass(frozen=True)
class Ib4(Incremental):
    suits = "A noisy expert, or percepts with many features that do not matter."

    length: int = setting(1, "How many steps make a sequence.", at_least=1, at_most=100)

    @property
    def elements(self) -> int:
        return 2 * self.length - 1

    @property
    def method(self) -> str:
        return f"IB4: the accepted case whose sequence of length {self.length} is nearest answers."

    def study(self, knowledge: Knowledge, chance: np.random.Generator) -> Knowledge:
        store = Store(knowledge, self.elements, self.capacity, lengths=1)
        hits, tries = store.references[0], np.zeros(len(store.rows))
        ends = np.full(len(store.rows), len(store.weights))
        for row, lesson, run in store.examples(chance):
            losses = store.losses(run, ends[:1])[0]
            answer, near, poor = _judge(losses, lesson, store.lessons, hits, tries, store.actions)
            if self.learn_weights:
                store.learn(run, lesson, near, ends)
            for slot in poor[::-1].tolist():
                store.drop(slot)
                tries[slot] = tries[store.size]
            if answer != lesson or not self.condense or not store.size:
                tries[store.add(row, run)] = 0

        lessons = store.lessons[: store.size]
        needed = [bound(count, store.met, _TO_ACCEPT) for count in store.actions]
        accepted = np.array(
            [bound(hits[at], tries[at], -_TO_ACCEPT) > needed[a] for at, a in enumerate(lessons)]
        )
        return store.kept(np.flatnonzero(accepted | ~np.isin(lessons, lessons[accepted])))

    def retrieval(self, knowledge: Knowledge) -> Retrieval:
        runs = Runs(knowledge.casebase, knowledge.similarity, self.elements)
        return Nearest(knowledge.casebase, runs, learned(knowledge, runs), k=1)


@compiled
def bound(successes: float, trials: float, z: float) -> float:
    """An end of the Wilson interval of a proportion: the upper for a positive z, else the lower."""
    spread = z * sqrt(successes * (trials - successes) / max(trials, 1) + z * z / 4)
    return (successes + z * z / 2 + spread) / (trials + z * z)


@compiled
def _judge(
    losses: Floats, lesson: int, lessons: Ints, hits: Floats, tries: Floats, actions: Floats
) -> tuple[int, Ints, Ints]:
    """The answer, the cases at least as near (their records updated), and the poor among them."""
    met = actions.sum()
    nearest = accepted = -1
    for slot in range(len(losses)):
        if nearest < 0 or losses[slot] < losses[nearest]:
            nearest = slot
        if accepted < 0 or losses[slot] < losses[accepted]:
            needed = bound(actions[lessons[slot]], met, _TO_ACCEPT)
            if bound(hits[slot], tries[slot], -_TO_ACCEPT) > needed:
                accepted = slot
    answering = nearest if accepted < 0 else accepted
    near, poor = np.empty(len(losses), np.int64), np.empty(len(losses), np.int64)
    nears = poors = 0
    for slot in range(len(losses)):
        if losses[slot] <= losses[answering] * (1 + SLACK):
            near[nears], nears = slot, nears + 1
            hits[slot] += lessons[slot] == lesson
            tries[slot] += 1
            expected = bound(actions[lessons[slot]], met, -_TO_DROP)
            if bound(hits[slot], tries[slot], _TO_DROP) < expected:
                poor[poors], poors = slot, poors + 1
    return (lessons[answering] if nears else -1), near[:nears], poor[:poors]
