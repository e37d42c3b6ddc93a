"""A multilayer perceptron over a window of steps.

Gunaratne 2018 (1.2.1) names neural networks without defining one, so the design is ours. The
input is the percept, then each earlier percept of the window with the action taken on it.
scikit-learn trains the network, and we answer from its weights.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from brain.core.action import Action
from brain.core.episode import Episode, Situation
from brain.core.explanation import Explanation
from brain.core.model import Data, Learner
from brain.core.schema import Schema
from brain.core.settings import setting
from brain.learners.dataset import NO_ACTION, Dataset
from brain.learners.neural.inputs import Inputs
from brain.learners.parameters import Parameters
from brain.learners.scoring import Floats, Row, ScoringModel, shares, stored
from brain.learners.threads import one_thread
from brain.support.phrases import counted
from brain.support.progress import track

_BATCH = 128
_STEPS_AT_ONCE = 32 * _BATCH  # windows are made as they are needed, to keep memory small
_LEAST_UPDATES = 400

Layer = tuple[Floats, Floats]
"""Weights and biases."""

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
        inputs = Inputs.of(dataset)
        with one_thread():
            layers = self._train(dataset, inputs, np.random.default_rng(seed % 2**64))
        return Perceptron(dataset.schema, Parameters.fit(dataset), inputs, layers)

    def load(self, schema: Schema, data: Data) -> Perceptron:
        inputs = Inputs.from_data(schema, data["inputs"])
        weights = partial(stored, at_least=-1e9, at_most=1e9)
        layers = [
            (weights(layer, "weights", *shape), weights(layer, "biases", shape[1]))
            for layer, shape in zip(data["layers"], self._shapes(schema, inputs), strict=True)
        ]
        return Perceptron(schema, Parameters.from_data(schema, data["parameters"]), inputs, layers)

    def _shapes(self, schema: Schema, inputs: Inputs) -> list[tuple[int, int]]:
        actions = len(schema.actions)
        first = len(inputs) + (self.window - 1) * (len(inputs) + actions)
        return list(pairwise([first, *[self.width] * self.depth, actions]))

    def _train(self, dataset: Dataset, inputs: Inputs, chance: np.random.Generator) -> list[Layer]:
        from sklearn.neural_network import MLPClassifier

        shapes, actions = self._shapes(dataset.schema, inputs), len(dataset.schema.actions)
        layers = [(np.zeros(shape), np.zeros(shape[1])) for shape in shapes]
        examples = dataset.examples
        if actions == 1 or shapes[0][0] == 0:
            layers[-1][1][:] = np.log(np.bincount(dataset.lessons.codes[examples]))
            return layers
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
        return layers


class _Windows:
    """The network's inputs at any steps of the training data."""

    def __init__(self, dataset: Dataset, inputs: Inputs, window: int) -> None:
        self.present, self.window = len(inputs), window
        self.starts = np.repeat(dataset.bounds[:-1], np.diff(dataset.bounds))
        # A last row of zeros stands for the steps before an episode's start.
        self.steps = np.zeros((len(dataset) + 1, len(inputs) + len(dataset.schema.actions)), "f4")
        for start in range(0, len(dataset), _STEPS_AT_ONCE):
            part = inputs.encode(dataset.values[start : start + _STEPS_AT_ONCE])
            self.steps[start : start + len(part), : len(inputs)] = part
        acted = np.flatnonzero(dataset.taken.codes != NO_ACTION)
        self.steps[acted, len(inputs) + dataset.taken.codes[acted]] = 1

    def at(self, rows: np.ndarray) -> np.ndarray:
        earlier = rows[:, None] - np.arange(1, self.window)
        past = self.steps[np.where(earlier < self.starts[rows, None], -1, earlier)]
        return np.hstack([self.steps[rows, : self.present], past.reshape(len(rows), -1)])


class Perceptron(ScoringModel[Past]):
    def __init__(
        self, schema: Schema, parameters: Parameters, inputs: Inputs, layers: Sequence[Layer]
    ) -> None:
        super().__init__(schema, parameters, [schema.feature_names[at] for at in inputs.places])
        self.inputs, self.layers = inputs, layers
        self._past = len(layers[0][0]) - len(inputs)
        self._window = 1 + self._past // (len(inputs) + len(schema.actions))

    def begin(self, seed: int) -> Past:
        return (0.0,) * self._past

    def advance(self, memory: Past, seen: Situation, taken: Action | None) -> Past:
        percept = self.inputs.encode(np.array(self.schema.encode(seen.percept))).tolist()
        code = self.code(taken)
        action = [float(code == each) for each in range(len(self.schema.actions))]
        return (*percept, *action, *memory)[: self._past]

    def scores(self, memory: Past, row: Row) -> Sequence[float]:
        weights, biases = self.layers[-1]
        scores: list[float] = (self._signals(memory, row)[-1] @ weights + biases).tolist()
        return scores

    def _signals(self, memory: Past, row: Row) -> list[Floats]:
        """What enters each layer."""
        signals = [np.concatenate([self.inputs.encode(np.array(row)), memory])]
        for weights, biases in self.layers[:-1]:
            signals.append(np.maximum(signals[-1] @ weights + biases, 0.0))
        return signals

    def grounds(self, memory: Past, row: Row) -> str:
        """The inputs that most lift the best action over the next: each one times its slope."""
        ranked = np.argsort(self.scores(memory, row))[::-1]
        signals, last = self._signals(memory, row), self.layers[-1][0]
        slope = last[:, ranked[0]] - last[:, ranked[:2][-1]]
        for (weights, _), output in zip(self.layers[-2::-1], signals[:0:-1], strict=True):
            slope = weights @ (slope * (output > 0))
        lifts = self._by_name(slope * signals[0]).most_common(3)
        telling = ", ".join(name for name, lift in lifts if lift > 0)
        best = self.schema.action_names[ranked[0]]
        return f"{best} rests most on {telling}" if telling else "the network's biases alone"

    def _by_name(self, numbers: Floats) -> Counter[str]:
        """From a number for each input, the sums for each feature and action of the window."""
        names = [self.schema.feature_names[place] for place in self.inputs.places]
        earlier = [*names, *["the action"] * len(self.schema.actions)]
        names += [f"{name} {lag} back" for lag in range(1, self._window) for name in earlier]
        sums: Counter[str] = Counter()
        for name, number in zip(names, numbers.tolist(), strict=True):
            sums[name] += number
        return sums

    def describe(self) -> Explanation:
        first = self.layers[0][0]
        strengths = self._by_name((first**2).sum(axis=1))
        sizes = " x ".join(str(len(biases)) for _, biases in self.layers)
        lines = [f"A network of {len(first)} x {sizes} units, on {counted(self._window, 'step')}."]
        if total := sum(strengths.values()):
            leading = shares({name: each / total for name, each in strengths.items()}, most=10)
            lines.append(f"Shares of the first layer's weights: {leading}.")
        return Explanation(tuple(lines))

    def contents(self) -> Data:
        layers = [{"weights": weights, "biases": biases} for weights, biases in self.layers]
        return {"inputs": self.inputs.to_data(), "layers": layers}
