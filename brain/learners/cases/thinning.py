"""Two ways to keep fewer cases, after jLOAF's casebase filters. A case that goes stays history."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from brain.learners.cases.casebase import Casebase
from brain.learners.cases.model import Knowledge
from brain.learners.cases.retrieval import Retrieval
from brain.support.progress import track

_ENOUGH = 20
"""No action counts as rarer than this, or one slip of the expert's would empty the casebase."""


def balanced(casebase: Casebase, chance: np.random.Generator) -> Casebase:
    """Each action keeps the geometric mean of its own count and the rarest action's, at random."""
    cases = chance.permutation(casebase.cases)
    lessons = casebase.lessons[cases]
    actions, counts = np.unique(lessons, return_counts=True)
    quotas = np.sqrt(counts * max(int(counts.min()), _ENOUGH)).round().astype(int)
    kept = [cases[lessons == action][:quota] for action, quota in zip(actions, quotas, strict=True)]
    return casebase.only(np.concatenate(kept))


def condensed(
    knowledge: Knowledge,
    retrieval: Callable[[Knowledge], Retrieval],
    n: int,
    chance: np.random.Generator,
) -> Knowledge:
    """Hart's rule (1968): in random order, keep a case if those kept so far get it wrong.

    Cases are judged in batches that grow by a third, so that the index is rebuilt only a few times.
    """
    casebase = knowledge.casebase
    cases = chance.permutation(casebase.cases)
    _, one_of_each = np.unique(casebase.lessons[cases], return_index=True)
    kept = cases[one_of_each].tolist()
    allowed = np.ones(casebase.lessons.max() + 1, np.bool_)
    edges = [0]
    while edges[-1] < len(cases):
        edges.append(edges[-1] * 4 // 3 + 4)
    for first, end in track(list(pairwise(edges)), "Condensing the cases"):
        so_far = knowledge.only(np.array(kept)).trimmed(n)
        judge = retrieval(so_far)
        for row in cases[first:end].tolist():
            found = judge.retrieve(casebase.run(row, n), allowed)
            votes = np.bincount(so_far.casebase.lessons[found.rows], found.votes)
            if votes.argmax() != casebase.lessons[row]:
                kept.append(row)
    return knowledge.only(np.array(kept))
