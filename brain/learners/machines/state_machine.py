"""A state machine from an expert's runs (Gunaratne 2018, 2.4, Algorithms 4 and 5).

Departures. Algorithm 5 drops the steps after its last change of state; we keep them. On a long
run it gives a state several edges for one percept; we take the commonest. Where the thesis falls
into CATCH and stops, we act as the expert mostly did on that percept, and go on from where that
mostly led. Continuous features are cut at thresholds, as for `dbn`.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, log
from typing import Literal

import numpy as np

from brain.core.action import Action
from brain.core.episode import Episode, Situation
from brain.core.explanation import Explanation, StateDiagram, Transition
from brain.core.model import Learner
from brain.core.schema import Schema
from brain.core.settings import setting
from brain.core.stored import Data, require
from brain.learners.machines.conversion import START, Pair, compact_machine, simple_machine
from brain.learners.parameters import Parameters
from brain.learners.probabilistic.grid import Alphabet, is_table
from brain.learners.scoring import Contents, Row, ScoringModel
from brain.ml.arrays import Longs
from brain.ml.dataset import NO_ACTION, Dataset
from brain.support.phrases import counted

_ANY = -1  # in place of a state or a symbol, for the counts that stand in for CATCH
_STATES_SHOWN = 12
_EDGES_SHOWN = 6
_RARE = 1e-6


@dataclass(frozen=True)
class StateMachine(Learner):
    suits = "A noiseless expert with discrete percepts, to read its states off a diagram."

    algorithm: Literal["compact", "simple"] = setting(
        "compact", "compact makes a new state only on a conflict; simple, one for every step."
    )
    rows: int = setting(256, "The most percepts that it tells apart.", at_least=1, at_most=100_000)

    def fit(self, episodes: Sequence[Episode], *, seed: int) -> Machine:
        from brain.learners.probabilistic.grid_search import full_grid, search_grid

        dataset = Dataset.of(episodes)
        grid = full_grid(dataset, self.rows) or search_grid(dataset, self.rows)
        alphabet, symbols = Alphabet.of(grid, dataset.values)
        steps = np.column_stack([symbols, dataset.lessons.codes, dataset.taken.codes])
        runs = ([Pair(*step) for step in steps[episode].tolist()] for episode in dataset.episodes)
        walked = compact_machine(runs) if self.algorithm == "compact" else simple_machine(runs)
        edges = np.array([(old, new, *pair, n) for (old, new, pair), n in walked.items()])
        return Machine(dataset.schema, Walked(Parameters.fit(dataset), alphabet, edges))

    def load(self, schema: Schema, data: Data) -> Machine:
        return Machine(schema, Walked.of_data(data))


class Walked(Contents, frozen=True):
    alphabet: Alphabet
    edges: Longs
    """Each row is source, target, symbol, lesson, action taken and count."""


class Machine(ScoringModel[int]):
    def __init__(self, schema: Schema, walked: Walked) -> None:
        self.alphabet, self.edges = alphabet, edges = walked.alphabet, walked.edges
        alphabet.check(schema)
        states, actions = range(len(edges) + 1), range(NO_ACTION, len(schema.actions))
        columns = [states, states, range(len(alphabet)), actions, actions, range(1, 2**53)]
        require(is_table(edges, columns), "an edge points outside the machine")
        super().__init__(schema, walked, alphabet.grid.names)
        self._lessons: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)
        targets: dict[tuple[int, int, int], Counter[int]] = defaultdict(Counter)
        for source, target, symbol, lesson, taken, count in edges.tolist():
            for state in (source, _ANY):
                targets[state, symbol, taken][target] += count
            if lesson != NO_ACTION:
                for place in ((source, symbol), (_ANY, symbol), (_ANY, _ANY)):
                    self._lessons[place][lesson] += count
        self._targets = {key: counts.most_common(1)[0][0] for key, counts in targets.items()}
        if not self._lessons:
            raise ValueError("the machine has no lessons")

    def begin(self, seed: int) -> int:
        return START

    def advance(self, memory: int, seen: Situation, taken: Action | None) -> int:
        edge = self.alphabet.symbol(self.schema.encode(seen.percept)), self.code(taken)
        return self._targets.get((memory, *edge), self._targets.get((_ANY, *edge), memory))

    def scores(self, memory: int, row: Row) -> Sequence[float]:
        symbol = self.alphabet.symbol(row)
        places = ((memory, symbol), (_ANY, symbol), (_ANY, _ANY))
        counts = next(self._lessons[place] for place in places if place in self._lessons)
        # How common an action is overall breaks ties, and decides if the usual one is not legal.
        overall = self._lessons[_ANY, _ANY]
        rare = _RARE / overall.total()
        odds = (counts[code] + rare * overall[code] for code in range(len(self.schema.actions)))
        return [log(each) if each else -inf for each in odds]

    def grounds(self, memory: int, row: Row) -> str:
        symbol = self.alphabet.symbol(row)
        caught = "" if (memory, symbol) in self._lessons else ", which only other states met"
        return f"{_name(memory)}, on {self.alphabet.describe(symbol)}{caught}"

    def describe(self) -> Explanation:
        visits = np.bincount(self.edges[:, 0], self.edges[:, 5], self.edges[:, :2].max() + 1)
        busiest = np.argsort(-visits, kind="stable")[:_STATES_SHOWN].tolist()
        shown = list(dict.fromkeys([START, *busiest]))
        lines = [f"States: {len(visits):,}." + " The busiest:" * (len(shown) < len(visits))]
        labels: dict[tuple[int, int], str] = {}
        for state in shown:
            lines.append(f"In {_name(state)} ({counted(visits[state], 'step')}):")
            edges = self.edges[(self.edges[:, 0] == state) & (self.edges[:, 3] != NO_ACTION)]
            commonest = edges[np.argsort(-edges[:, 5], kind="stable")].tolist()
            for place, (_, target, symbol, lesson, _, count) in enumerate(commonest):
                label = f"{self.alphabet.describe(symbol)}: {self.schema.action_names[lesson]}"
                if target in shown:
                    labels.setdefault((state, target), label)
                if place < _EDGES_SHOWN:
                    onward = "" if target == state else f", then {_name(target)}"
                    lines.append(f"  {label}{onward} ({counted(count, 'step')})")
        arrows = (Transition(_name(old), _name(new), label) for (old, new), label in labels.items())
        diagram = StateDiagram("State machine", tuple(map(_name, shown)), tuple(arrows))
        return Explanation(tuple(lines), (diagram,))


def _name(state: int) -> str:
    return f"state {state + 1}"
