"""The dynamic Gaussian Bayesian network (Gunaratne 2018, 6.2.2).

A hidden state is the parent of the action, and the action of each feature. The state and the
action together give the next state.

Departures, which mend the two faults that 6.2.5 finds in the learned tables. EM is restarted, tries
several numbers of states and is told which action the features suggest, so that it leaves the
optimum in which the state holds no memory. A feature under an action is a mixture of Gaussians,
since one bell over a skewed range spills onto its neighbours'. Also, a feature is a child only if
it makes the expert's actions likelier.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from brain.core.action import Action
from brain.core.episode import Episode, Situation
from brain.core.explanation import Explanation
from brain.core.schema import Schema
from brain.core.settings import setting
from brain.core.stored import Data
from brain.learners.parameters import Parameters
from brain.learners.probabilistic import estimation
from brain.learners.probabilistic.chain import Belief, Chain, HiddenStateLearner
from brain.learners.probabilistic.evidence import Child, Evidence
from brain.learners.scoring import Contents, Row, ScoringModel
from brain.ml.dataset import Dataset

_ANY_PERCEPT = 0  # the chain's one symbol: here the state depends on actions alone


@dataclass(frozen=True)
class Dgbn(HiddenStateLearner):
    suits = "An expert with continuous features, whose hidden state follows its own actions."

    components: int = setting(
        16, "Gaussians for a feature under an action.", at_least=1, at_most=32
    )
    smoothing: float = setting(
        0.01, "Added to a discrete feature's counts.", at_least=0, at_most=1e6
    )

    def fit(self, episodes: Sequence[Episode], *, seed: int) -> DgbnModel:
        from brain.learners.probabilistic.em import Lessons

        dataset = Dataset.of(episodes)
        steps = estimation.judged_steps(dataset)
        candidates = estimation.fit_children(dataset, self.smoothing, self.components)

        # Left to itself, EM spends its states on what the features tell anyway. So it is shown
        # what they suggest at each step, and the states have only the rest to explain.
        overall = np.log(np.bincount(dataset.lessons.codes[dataset.examples]))
        alone = estimation.helpful_children(candidates, dataset, steps, overall)
        lessons = Lessons(dataset, estimation.suggestions(alone, dataset, overall), moving=False)
        guided, _ = lessons.fit(self.states, self.restarts, self.rounds, seed)
        chain = Chain(guided.contexts, guided.moves, guided.acts.sum(axis=0, keepdims=True))

        priors = np.log(lessons.forecasts(guided)[steps] @ chain.emissions[_ANY_PERCEPT])
        children = estimation.helpful_children(candidates, dataset, steps, priors)
        return DgbnModel(dataset.schema, DgbnTables(Parameters.fit(dataset), chain, children))

    def load(self, schema: Schema, data: Data) -> DgbnModel:
        return DgbnModel(schema, DgbnTables.of_data(data))


class DgbnTables(Contents, frozen=True):
    chain: Chain
    children: list[Child]


class DgbnModel(ScoringModel[Belief]):
    def __init__(self, schema: Schema, tables: DgbnTables) -> None:
        self.chain, self.evidence = tables.chain, Evidence(schema, tables.children)
        self.chain.check(1, len(schema.actions))
        super().__init__(schema, tables, self.evidence.names)

    def begin(self, seed: int) -> Belief:
        return self.chain.begin()

    def advance(self, memory: Belief, seen: Situation, taken: Action | None) -> Belief:
        return self.chain.after(memory, _ANY_PERCEPT, self.code(taken))

    def scores(self, memory: Belief, row: Row) -> Sequence[float]:
        return self.evidence.weigh(self.chain.log_actions(memory, _ANY_PERCEPT), row)

    def grounds(self, memory: Belief, row: Row) -> str:
        features = self.evidence.grounds(self.scores(memory, row), row, self.schema.action_names)
        return "; ".join([self.chain.describe(memory, _ANY_PERCEPT), *features])

    def describe(self) -> Explanation:
        actions = self.schema.action_names
        states = self.chain.explain(actions, lambda symbol: "before it looks")
        return replace(states, lines=(*states.lines, *self.evidence.describe(actions)))
