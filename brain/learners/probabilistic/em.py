"""Expectation maximisation for a hidden state that percepts and actions drive (Baum-Welch)."""

from dataclasses import dataclass, field
from itertools import count, takewhile

import numba
import numpy as np

from brain.learners.dataset import NO_ACTION, Dataset
from brain.learners.probabilistic.chain import START, Chain
from brain.learners.probabilistic.grid import Codes
from brain.learners.scoring import Floats
from brain.support.progress import track

_TRIAL_ROUNDS = 20
_SETTLED = 2e-6  # nats a step: EM stops when a round gains less
_TINY = 1e-12  # keeps a row that nothing reaches from dividing by zero


def previous_actions(dataset: Dataset) -> Codes:
    """What really happened before each step."""
    previous = np.roll(dataset.taken.codes, 1).astype(np.int64)
    previous[dataset.bounds[:-1]] = START
    return previous


@dataclass
class Climb:
    """One run of EM, from one random start."""

    moves: Floats
    acts: Floats
    """Expected counts, laid out as in `Chain`."""
    log_likelihoods: list[float] = field(default_factory=list)
    """Before each round."""

    @property
    def height(self) -> float:
        return self.log_likelihoods[-1]


class Lessons:
    """An expert's episodes, as the hidden state meets them."""

    def __init__(self, dataset: Dataset, symbols: Codes, *, moving: bool = True) -> None:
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
            trials = (self.climb(start, min(rounds, _TRIAL_ROUNDS)) for start in starts)
            best = self.climb(max(trials, key=lambda trial: trial.height), rounds)
            score = best.height - price * (_freedom(best.moves) + _freedom(best.acts) + size)
            scored.append((Chain(self.contexts, best.moves, best.acts), float(score)))
            if -best.height < price * size:  # more states would cost more than is left to gain
                break
        return max(scored, key=lambda pair: pair[1])

    def start(self, states: int, generator: np.random.Generator, *, sticky: bool) -> Climb:
        """Random tables. Sticky ones keep their state, which long memories need to be found."""
        moves = generator.dirichlet(np.ones(states), (len(self.contexts), states))
        if sticky:
            visits = np.bincount(self.vias)[:, None, None]
            moves += np.eye(states) * (100 * visits / len(self.vias))
        return Climb(moves, generator.uniform(0.2, 1, (self.shape[0], states, self.shape[1])))

    def climb(self, climb: Climb, rounds: int) -> Climb:
        """Go on until it has had so many rounds, or settles."""
        logs = climb.log_likelihoods
        while len(logs) < rounds and (
            len(logs) < 2 or logs[-1] - logs[-2] > _SETTLED * len(self.symbols)
        ):
            moves, acts = _shares(climb.moves), _shares(climb.acts)
            _, beliefs, odds = _forward(*self._steps, moves, acts)
            climb.moves, climb.acts = _backward(*self._steps, moves, acts, beliefs, odds)
            logs.append(float(np.log(odds).sum()))
        return climb

    def forecasts(self, chain: Chain) -> Floats:
        """Steps by states: the belief before each step's action is known."""
        return _forward(*self._steps, _shares(chain.moves), _shares(chain.acts))[0]

    @property
    def _steps(self) -> tuple[Codes, Codes, Codes, Codes]:
        return self.bounds, self.vias, self.symbols, self.actions


def _shares(counts: Floats) -> Floats:
    counts = counts + _TINY
    shares: Floats = counts / counts.sum(axis=-1, keepdims=True)
    return shares


def _freedom(counts: Floats) -> int:
    """The free parameters in use: a row that always says the same has none."""
    return int(np.maximum((counts > 0.5).sum(axis=-1) - 1, 0).sum())


@numba.njit(cache=True)
def _forward(
    bounds: Codes, vias: Codes, symbols: Codes, actions: Codes, moves: Floats, acts: Floats
) -> tuple[Floats, Floats, Floats]:
    """The belief before and after each lesson, and the lesson's probability."""
    states = moves.shape[1]
    forecasts, beliefs = np.zeros((len(vias), states)), np.zeros((len(vias), states))
    odds = np.zeros(len(vias))
    for episode in range(len(bounds) - 1):
        for step in range(bounds[episode], bounds[episode + 1]):
            via, symbol, action = vias[step], symbols[step], actions[step]
            for old in range(states):
                weight = 1.0 * (old == 0) if step == bounds[episode] else beliefs[step - 1, old]
                for new in range(states):
                    forecasts[step, new] += weight * moves[via, old, new]
            for state in range(states):
                fit = 1.0 if action == NO_ACTION else acts[symbol, state, action]
                beliefs[step, state] = forecasts[step, state] * fit
                odds[step] += beliefs[step, state]
            for state in range(states):
                beliefs[step, state] /= odds[step]
    return forecasts, beliefs, odds


@numba.njit(cache=True)
def _backward(
    bounds: Codes,
    vias: Codes,
    symbols: Codes,
    actions: Codes,
    moves: Floats,
    acts: Floats,
    beliefs: Floats,
    odds: Floats,
) -> tuple[Floats, Floats]:
    """How often each move and each act is expected to have happened."""
    states = moves.shape[1]
    moved, acted = np.zeros_like(moves), np.zeros_like(acts)
    future, ahead = np.empty(states), np.empty(states)
    for episode in range(len(bounds) - 1):
        future[:] = 1.0
        for step in range(bounds[episode + 1] - 1, bounds[episode] - 1, -1):
            via, symbol, action = vias[step], symbols[step], actions[step]
            for state in range(states):
                ahead[state] = future[state] / odds[step]
                if action != NO_ACTION:
                    acted[symbol, state, action] += beliefs[step, state] * future[state]
                    ahead[state] *= acts[symbol, state, action]
            for old in range(states):
                weight = 1.0 * (old == 0) if step == bounds[episode] else beliefs[step - 1, old]
                total = 0.0
                for new in range(states):
                    onward = moves[via, old, new] * ahead[new]
                    moved[via, old, new] += weight * onward
                    total += onward
                future[old] = total
    return moved, acted
