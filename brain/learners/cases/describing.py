"""Cases in words, for `explain` and for the reason behind a decision."""

import numpy as np

from brain.core.schema import Feature, Schema
from brain.learners.cases.casebase import Casebase
from brain.learners.cases.retrieval import Found
from brain.learners.cases.similarity import EQUALITY, UNOBSERVED, Similarity
from brain.ml.dataset import NO_ACTION

_CASES_SHOWN = 3
_ACTIONS_SHOWN = 12
_FEATURES_SHOWN = 8
_PAST_SHOWN = 5
_LIGHTEST_SHOWN = 0.1  # as a share of the heaviest feature's weight


class Describer:
    def __init__(self, schema: Schema, casebase: Casebase, similarity: Similarity, n: int) -> None:
        """`n` is how many elements of a run are compared."""
        self._schema, self._casebase, self._similarity = schema, casebase, similarity
        self._past = min(n // 2, _PAST_SHOWN)
        self._by_weight = np.argsort(-similarity.weights, stable=True).tolist()

    def nearest(self, found: Found) -> str:
        """Those with a vote first, and each once."""
        order = np.lexsort([found.rows, -found.counts, -found.similarities, found.votes == 0])
        firsts = np.sort(np.unique(found.rows[order], return_index=True)[1])
        return "; ".join(
            self._case(found.rows[at], found.counts[at], f"similarity {found.similarities[at]:.3f}")
            for at in order[firsts][:_CASES_SHOWN]
        )

    def actions(self) -> list[str]:
        """How many cases each action has, and a typical one."""
        cases = self._casebase.cases
        lessons = self._casebase.lessons[cases]
        codes, counts = np.unique(lessons, return_counts=True)
        lines = [f"Cases: {len(cases):,}. A typical one for each action:"]
        for at in np.argsort(-counts, stable=True)[:_ACTIONS_SHOWN]:
            typical = self._typical(cases[lessons == codes[at]])
            lines.append(f"  {counts[at]:,} like {self._case(typical)}")
        if len(codes) > _ACTIONS_SHOWN:
            lines.append(f"  and those of {len(codes) - _ACTIONS_SHOWN:,} rarer actions")
        return lines

    def features(self) -> list[str]:
        lines = ["Features:"] if self._by_weight else []
        for place in self._by_weight:
            scale, weight = self._similarity.scales[place], self._similarity.weights[place]
            way = "equal or not" if scale == EQUALITY else f"half as similar {scale:.3g} apart"
            use = f"weight {weight:.2g}, {way}" if weight else "ignored"
            lines.append(f"  {self._schema.feature_names[place]}: {use}")
        return lines

    def _typical(self, rows: np.ndarray) -> int:
        """The one nearest to the median of their percepts."""
        percepts = self._casebase.percepts[self._casebase.seen[rows]]
        gaps = np.abs(percepts - np.quantile(percepts, 0.5, axis=0, method="lower"))
        losses = gaps / (gaps + self._similarity.scales) @ self._similarity.weights
        return int(rows[losses.argmin()])

    def _case(self, row: int, count: int = 1, *remarks: str) -> str:
        casebase, names = self._casebase, self._schema.action_names
        percept, weights = casebase.percepts[casebase.seen[row]], self._similarity.weights
        facts = [
            _fact(self._schema.features[place], percept[place])
            for place in self._by_weight[:_FEATURES_SHOWN]
            if weights[place] > _LIGHTEST_SHOWN * weights.max()
        ]
        if len(past := casebase.taken[row - min(self._past, casebase.steps[row], row) : row]):
            taken = ("nothing" if code == NO_ACTION else names[code] for code in past)
            facts.append(f"after {' > '.join(taken)}")
        return (
            f"{names[casebase.lessons[row]]} "
            f"at step {casebase.steps[row]} of episode {casebase.episodes[row] + 1}"
            + f" and {count - 1:,} more like it" * int(count > 1)
            + f" ({', '.join([*remarks, *facts]) or 'any percept'})"
        )


def _fact(feature: Feature, value: float) -> str:
    if value == UNOBSERVED:
        return f"{feature.name} not observed"
    if feature.kind == "category" and 0 <= value < len(feature.values):
        return f"{feature.name}={feature.values[int(value)]}"
    shown = str(bool(value)).lower() if feature.kind == "flag" else f"{value:.4g}"
    return f"{feature.name}={shown}"
