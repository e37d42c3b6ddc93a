"""Ontañón's dynamic Bayesian network (Gunaratne 2018, 3.1.1), with a hidden state C.

EM learns P(C given previous C, previous action, percept) and P(action given C, percept).

Departures: the thesis fixes the number of states and runs EM once; we restart it and try several
sizes. The percept is the features that a search finds telling, cut at thresholds, or all of them
as they are if that explains the expert better. Where the thesis's tables have an empty row, ours
take the nearest known percept, or the previous action alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brain.core.action import Action
from brain.core.episode import Episode, Situation
from brain.core.explanation import Explanation
from brain.core.schema import Schema
from brain.core.settings import setting
from brain.core.stored import Data
from brain.learners.parameters import Parameters
from brain.learners.probabilistic.chain import START, Belief, Chain, HiddenStateLearner
from brain.learners.probabilistic.grid import Alphabet
from brain.learners.scoring import Contents, Row, ScoringModel
from brain.ml.dataset import Dataset


@dataclass(frozen=True)
class Dbn(HiddenStateLearner):
    suits = "An expert with a few hidden states, which its percepts and actions drive."

    rows: int = setting(256, "The most percepts that it tells apart.", at_least=1, at_most=100_000)

    def fit(self, episodes: Sequence[Episode], *, seed: int) -> DbnModel:
        from brain.learners.probabilistic.em import Lessons, previous_actions
        from brain.learners.probabilistic.grid_search import full_grid, search_grid

        dataset = Dataset.of(episodes)
        reactive, previous = search_grid(dataset, self.rows), previous_actions(dataset) - START
        telling = search_grid(dataset, self.rows, start=reactive, given=previous)
        fits = []
        # A feature that only moves the state tells nothing by itself, and the search misses it.
        for grid in dict.fromkeys([telling, full_grid(dataset, self.rows) or telling]):
            alphabet, symbols = Alphabet.of(grid, dataset.values)
            lessons = Lessons(dataset, symbols)
            fits.append((alphabet, *lessons.fit(self.states, self.restarts, self.rounds, seed)))
        alphabet, chain, _ = max(fits, key=lambda fit: fit[2])
        return DbnModel(dataset.schema, DbnTables(Parameters.fit(dataset), alphabet, chain))

    def load(self, schema: Schema, data: Data) -> DbnModel:
        return DbnModel(schema, DbnTables.of_data(data))


class DbnTables(Contents, frozen=True):
    alphabet: Alphabet
    chain: Chain


class DbnModel(ScoringModel[Belief]):
    def __init__(self, schema: Schema, tables: DbnTables) -> None:
        self.alphabet, self.chain = tables.alphabet, tables.chain
        self.alphabet.check(schema)
        self.chain.check(len(self.alphabet), len(schema.actions))
        super().__init__(schema, tables, self.alphabet.grid.names)

    def begin(self, seed: int) -> Belief:
        return self.chain.begin()

    def advance(self, memory: Belief, seen: Situation, taken: Action | None) -> Belief:
        symbol = self.alphabet.symbol(self.schema.encode(seen.percept))
        return self.chain.after(memory, symbol, self.code(taken))

    def scores(self, memory: Belief, row: Row) -> Sequence[float]:
        scores: list[float] = self.chain.log_actions(memory, self.alphabet.symbol(row)).tolist()
        return scores

    def grounds(self, memory: Belief, row: Row) -> str:
        symbol = self.alphabet.symbol(row)
        return f"{self.alphabet.describe(symbol)}; {self.chain.describe(memory, symbol)}"

    def describe(self) -> Explanation:
        return self.chain.explain(self.schema.action_names, self.alphabet.describe)

    def to_bif(self) -> str:
        """One slice in time. Its three roots are evidence, so their priors are left uniform."""
        from brain.learners.probabilistic.tables import Node, to_bif

        def root(name: str, values: Sequence[str]) -> Node:
            return Node(name, values, np.full(len(values), 1 / len(values)))

        actions, symbols = self.schema.action_names, range(len(self.alphabet))
        states = [f"state {number + 1}" for number in range(self.chain.states)]
        before = root("previous action", [*actions, "start", "nothing"])
        percept = root("percept", [self.alphabet.describe(symbol) for symbol in symbols])
        roots = [before, percept, root("previous state", states)]
        codes = [*range(len(actions)), START, self.code(None)]
        moves = np.array([[self.chain.transitions(code, at) for at in symbols] for code in codes])
        state = Node("state", states, moves, roots)
        action = Node("action", actions, self.chain.emissions, [percept, state])
        return to_bif("dbn", [*roots, state, action])
