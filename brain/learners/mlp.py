"""A multilayer perceptron over a window of steps.

Gunaratne 2018 (1.2.1) names neural networks without defining one, so the design is ours. The
input is the percept, then each earlier percept of the window with the action taken on it.
scikit-learn trains the network, and we answer from its weights.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np

from brain.core.action import Action
from brain.core.episode import Episode, Situation
from brain.core.explanation import Explanation
from brain.core.model import Learner
from brain.core.schema import Schema
from brain.core.settings import setting
from brain.core.stored import Data
from brain.learners.parameters import Parameters
from brain.learners.scoring import Contents, Row, ScoringModel, shares
from brain.ml.arrays import Floats
from brain.ml.dataset import NO_ACTION, Dataset
from brain.ml.encoder import Encoder
from brain.ml.network import Batch, Layer, Network
from brain.ml.threads import one_thread
from brain.support.phrases import counted
from brain.support.progress import track

_BATCH = 128
_STEPS_AT_ONCE = 32 * _BATCH  # windows are made as they are needed, to keep memory small
_LEAST_UPDATES = 400

Past = tuple[float, ...]
"""The inputs for the earlier steps of the window, latest first."""


@dataclass(frozen=True)
class Mlp(Learner):
    suits = "An expert that is smooth in continuous features, with at most a short memory."

    window: int = setting(5, "Steps that it sees, this one included.", at_least=1, at_most=100)
    width: int = setting(64, "Units in a hidden layer.", at_least=1, at_most=2048)
    depth: int = setting(2, "Hidden layers.", at_least=1, at_most=8)
    passes: int = setting(20, "Passes over the examples; more if they are few.", at_least=1)

    def fit(self, episodes: Sequence[Episode], *, seed: int) -> Perceptron:
        dataset = Dataset.of(episodes)
        categorical = [each.kind == "category" for each in dataset.schema.features]
        inputs = Encoder.fit(dataset.values, categorical, "with usual values").but(limits=(-10, 10))
        with one_thread():
            *trunk, head = self._train(dataset, inputs, np.random.default_rng(seed % 2**64))
        network = Network("relu", tuple(trunk), (head,))
        return Perceptron(
            dataset.schema, Weights(Parameters.fit(dataset), inputs, network), self.window
        )

    def load(self, schema: Schema, data: Data) -> Perceptron:
        return Perceptron(schema, Weights.of_data(data), self.window)

    def _train(self, dataset: Dataset, inputs: Encoder, chance: np.random.Generator) -> list[Layer]:
        from sklearn.neural_network import MLPClassifier

        actions, present = len(dataset.schema.actions), len(inputs.sources)
        first = present + (self.window - 1) * (present + actions)
        shapes = pairwise([first, *[self.width] * self.depth, actions])
        layers = [(np.zeros(shape), np.zeros(shape[1])) for shape in shapes]
        examples = dataset.examples
        if actions == 1 or first == 0:
            layers[-1][1][:] = np.log(np.bincount(dataset.lessons.codes[examples]))
            return list(starmap(Layer, layers))
        network = MLPClassifier(
            [self.width] * self.depth,
            batch_size=_BATCH,
            learning_rate_init=0.004,
            shuffle=False,
            random_state=int(chance.integers(2**31)),
        )
        windows = _Windows(dataset, inputs, self.window)
        wanted = max(self.passes * len(examples), _LEAST_UPDATES * _BATCH)
        rounds = -(-wanted // _STEPS_AT_ONCE)
        averaged = rounds // 4  # the mean of the last weights is steadier than the very last
        for done in track(range(rounds), "Training the network"):
            rows = chance.choice(examples, _STEPS_AT_ONCE)
            lessons = dataset.lessons.codes[rows]
            network.partial_fit(windows.at(rows), lessons, classes=np.arange(actions))
            if done >= rounds - averaged:
                for ours, *theirs in zip(layers, network.coefs_, network.intercepts_, strict=True):
                    for total, part in zip(ours, theirs, strict=True):
                        # For two actions it has one output: the second's score over the first's.
                        total[..., -part.shape[-1] :] += part / averaged
        return list(starmap(Layer, layers))


class _Windows:
    """The network's inputs at any steps of the training data."""

    def __init__(self, dataset: Dataset, inputs: Encoder, window: int) -> None:
        self.present, self.window = len(inputs.sources), window
        self.starts = np.repeat(dataset.bounds[:-1], np.diff(dataset.bounds))
        # A last row of zeros stands for the steps before an episode's start.
        self.steps = np.zeros((len(dataset) + 1, self.present + len(dataset.schema.actions)), "f4")
        for start in range(0, len(dataset), _STEPS_AT_ONCE):
            part = inputs(dataset.values[start : start + _STEPS_AT_ONCE])
            self.steps[start : start + len(part), : self.present] = part
        acted = np.flatnonzero(dataset.taken.codes != NO_ACTION)
        self.steps[acted, self.present + dataset.taken.codes[acted]] = 1

    def at(self, rows: np.ndarray) -> np.ndarray:
        earlier = rows[:, None] - np.arange(1, self.window)
        past = self.steps[np.where(earlier < self.starts[rows, None], -1, earlier)]
        return np.hstack([self.steps[rows, : self.present], past.reshape(len(rows), -1)])


class Weights(Contents, frozen=True):
    inputs: Encoder
    network: Network


class Perceptron(ScoringModel[Past]):
    def __init__(self, schema: Schema, weights: Weights, window: int) -> None:
        self.inputs, self.network, self._window = weights.inputs, weights.network, window
        self.inputs.check(len(schema.features))
        names = [schema.feature_names[at] for at in self.inputs.sources]
        super().__init__(schema, weights, names)
        earlier = [*names, *["the action"] * len(schema.actions)]
        self._names = names + [f"{name} {lag} back" for lag in range(1, window) for name in earlier]
        self._past = len(self._names) - len(names)
        self.network.check(Batch(np.zeros((1, len(self._names)))), len(schema.actions))

    def begin(self, seed: int) -> Past:
        return (0.0,) * self._past

    def advance(self, memory: Past, seen: Situation, taken: Action | None) -> Past:
        percept = self._signal((), self.schema.encode(seen.percept)).tolist()
        code = self.code(taken)
        action = [float(code == each) for each in range(len(self.schema.actions))]
        return (*percept, *action, *memory)[: self._past]

    def scores(self, memory: Past, row: Row) -> Sequence[float]:
        scores: list[float] = self.network.forward(Batch(self._signal(memory, row)))[0].tolist()
        return scores

    def _signal(self, memory: Past, row: Row) -> Floats:
        return np.concatenate([self.inputs(np.array([row], float))[0], memory])

    def grounds(self, memory: Past, row: Row) -> str:
        """What most lifts the best action over the next: the lead is measured without each."""
        ranked, names = (
            np.argsort(self.scores(memory, row))[::-1],
            [*dict.fromkeys(self._names), ""],
        )
        without = self._signal(memory, row) * (
            np.array(names)[:, None] != np.array(self._names, str)
        )
        scores = self.network.forward(Batch(without))[0]
        leads = scores[:, ranked[0]] - scores[:, ranked[:2][-1]]
        telling = ", ".join(names[at] for at in np.argsort(leads)[:3] if leads[at] < leads[-1])
        best = self.schema.action_names[ranked[0]]
        return f"{best} rests most on {telling}" if telling else "the network's biases alone"

    def describe(self) -> Explanation:
        first, strengths = self.network.layers[0].weights, Counter[str]()
        for name, weights in zip(self._names, first, strict=True):
            strengths[name] += weights @ weights
        sizes = " x ".join(str(len(layer.biases)) for layer in self.network.layers)
        lines = [f"A network of {len(first)} x {sizes} units, on {counted(self._window, 'step')}."]
        if total := sum(strengths.values()):
            leading = shares({name: each / total for name, each in strengths.items()}, most=10)
            lines.append(f"Shares of the first layer's weights: {leading}.")
        return Explanation(tuple(lines))
