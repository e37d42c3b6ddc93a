"""Expectation maximisation for a hidden state that percepts and actions drive (Baum-Welch)."""

from dataclasses import dataclass, field
from itertools import count, takewhile

import numpy as np

from brain.learners.probabilistic.chain import START, Chain
from brain.ml import hmm
from brain.ml.arrays import Floats, Longs
from brain.ml.dataset import NO_ACTION, Dataset
from brain.support.progress import track

_TRIAL_ROUNDS = 20
_SETTLED = 2e-6  # nats a step: EM stops when a round gains less
_TINY = 1e-12  # keeps a row that nothing reaches from dividing by zero


def previous_actions(dataset: Dataset) -> Longs:
    """What really happened before each step."""
    previous = np.roll(dataset.taken.codes, 1).astype(np.int64)
    previous[dataset.bounds[:-1]] = START
    return previous


@dataclass
class Attempt:
    """One run of EM, from one random start."""

    moves: Floats
    acts: Floats
    """Expected counts, laid out as in `Chain`."""
    log_likelihoods: list[float] = field(default_factory=list)
    """Before each round."""

    @property
    def log_likelihood(self) -> float:
        return self.log_likelihoods[-1]


class Lessons:
    """An expert's episodes, as the hidden state meets them."""

    def __init__(self, dataset: Dataset, symbols: Longs, *, moving: bool = True) -> None:
        """`moving` says whether the symbols move the state, or only bear on the action."""
        self.symbols = symbols
        self.actions = dataset.lessons.codes.astype(np.int64)
        self.bounds = dataset.bounds
        self.shape = (int(symbols.max()) + 1, len(dataset.schema.actions))
        previous = previous_actions(dataset)
        movers = symbols * moving
        keys = previous * self.shape[0] + movers
        _, first, self.vias = np.unique(keys, return_index=True, return_inverse=True)
        self.contexts = np.column_stack([previous[first], movers[first]])
        # A step without a lesson has the last output, which every state gives alike.
        outputs = np.where(self.actions == NO_ACTION, -1, symbols * self.shape[1] + self.actions)
        self._steps = np.array([self.vias, outputs], np.int32)

    def fit(self, states: int, restarts: int, rounds: int, seed: int) -> tuple[Chain, float]:
        """The best chain of 1, 2, 4... up to so many states, with its penalised log likelihood.

        More states than the expert has give EM ways round a local optimum. Fewer are kept where
        they do as well, since they read better and guess better.
        """
        generator = np.random.default_rng(seed % 2**64)
        price = np.log(len(self.symbols)) / 2
        sizes = [*takewhile(lambda size: size < states, (2**n for n in count())), states]
        scored = []
        for size in track(sizes, "Finding hidden states"):
            starts = (self.start(size, generator, sticky=n % 2 == 0) for n in range(restarts))
            trials = (self.iterate(start, min(rounds, _TRIAL_ROUNDS)) for start in starts)
            best = self.iterate(max(trials, key=lambda trial: trial.log_likelihood), rounds)
            score = best.log_likelihood - price * (
                _freedom(best.moves) + _freedom(best.acts) + size
            )
            scored.append((Chain(self.contexts, best.moves, best.acts), float(score)))
            if (
                -best.log_likelihood < price * size
            ):  # more states would cost more than is left to gain
                break
        return max(scored, key=lambda pair: pair[1])

    def start(self, states: int, generator: np.random.Generator, *, sticky: bool) -> Attempt:
        """Random tables. Sticky ones keep their state, which long memories need to be found."""
        moves = generator.dirichlet(np.ones(states), (len(self.contexts), states))
        if sticky:
            visits = np.bincount(self.vias)[:, None, None]
            moves += np.eye(states) * (100 * visits / len(self.vias))
        return Attempt(moves, generator.uniform(0.2, 1, (self.shape[0], states, self.shape[1])))

    def iterate(self, attempt: Attempt, rounds: int) -> Attempt:
        """Go on until it has had so many rounds, or settles."""
        logs = attempt.log_likelihoods
        while len(logs) < rounds and (
            len(logs) < 2 or logs[-1] - logs[-2] > _SETTLED * len(self.symbols)
        ):
            counts, likelihood, _ = self._expected(attempt.moves, attempt.acts)
            by_action = counts.emits[:-1].reshape(*self.shape, -1)
            attempt.moves, attempt.acts = counts.moves, by_action.transpose(0, 2, 1).copy()
            logs.append(likelihood)
        return attempt

    def forecasts(self, chain: Chain) -> Floats:
        """Steps by states: the belief before each step's action is known."""
        return self._expected(chain.moves, chain.acts)[2]

    def _expected(self, moves: Floats, acts: Floats) -> tuple[hmm.Tables, float, Floats]:
        states = moves.shape[1]
        emits = _shares(acts).transpose(0, 2, 1).reshape(-1, states)
        model = hmm.Tables(_shares(moves), np.vstack([emits, np.ones(states)]))
        counts = model.blank()
        return counts, *hmm.expect(model, counts, self._steps, self.bounds, np.eye(states)[0])


def _shares(counts: Floats) -> Floats:
    counts = counts + _TINY
    shares: Floats = counts / counts.sum(axis=-1, keepdims=True)
    return shares


def _freedom(counts: Floats) -> int:
    """The free parameters in use: a row that always says the same has none."""
    return int(np.maximum((counts > 0.5).sum(axis=-1) - 1, 0).sum())
