"""The hidden state of `dbn` and `dgbn`, and a belief about it that moves from step to step."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from brain.core.explanation import Explanation, StateDiagram, Transition
from brain.core.model import Learner
from brain.core.settings import setting
from brain.core.stored import Stored, require, within
from brain.learners.probabilistic.grid import is_table
from brain.learners.scoring import shares
from brain.ml.arrays import Floats, Longs
from brain.ml.dataset import NO_ACTION
from brain.support.phrases import counted

START = -2
"""The previous action at an episode's first step. Like `NO_ACTION`, it indexes from the end."""

_PSEUDO_COUNT = 0.01  # for a whole row, shared out as a coarser table says
_LINES_PER_STATE = 8


@dataclass(frozen=True)
class HiddenStateLearner(Learner):
    states: int = setting(8, "The most hidden states.", at_least=1, at_most=64)
    restarts: int = setting(4, "Random starts of EM for each size.", at_least=1)
    rounds: int = setting(150, "The most rounds of EM.", at_least=1)


class Belief(NamedTuple):
    states: tuple[float, ...]
    """The probability of each at the previous step."""
    previous: int
    """The action taken there."""


class Chain(Stored, frozen=True, eq=False):
    """P(state given previous state, previous action, symbol) and P(action given state, symbol)."""

    contexts: Longs
    """A row for each (previous action, symbol) that training showed."""
    moves: Floats
    """EM's expected counts, as contexts by states by next states."""
    acts: Floats
    """Likewise, as symbols by states by actions."""

    def check(self, symbols: int, actions: int) -> None:
        require(
            is_table(self.contexts, [range(START, actions), range(symbols)])
            and within(self.acts, 0, inf, symbols, None, actions)
            and 1 <= self.states <= 64
            and within(self.moves, 0, inf, len(self.contexts), self.states, self.states),
            "the hidden state's tables do not fit",
        )

    @property
    def states(self) -> int:
        return int(self.acts.shape[1])

    @cached_property
    def emissions(self) -> Floats:
        overall = _smoothed(self.acts.sum(axis=(0, 1)), 1 / self.acts.shape[2])
        return _smoothed(self.acts, _smoothed(self.acts.sum(axis=1, keepdims=True), overall))

    @cached_property
    def _by_action(self) -> Floats:
        counts = np.zeros((self.acts.shape[2] + 2, self.states, self.states))
        np.add.at(counts, self.contexts[:, 0], self.moves)
        return _smoothed(counts, _smoothed(np.eye(self.states), 1 / self.states))

    @cached_property
    def _by_context(self) -> dict[tuple[int, ...], Floats]:
        tables = _smoothed(self.moves, self._by_action[self.contexts[:, 0]])
        return dict(zip(map(tuple, self.contexts.tolist()), tables, strict=True))

    def begin(self) -> Belief:
        return Belief((1.0, *[0.0] * (self.states - 1)), START)

    def transitions(self, previous: int, symbol: int) -> Floats:
        return self._by_context.get((previous, symbol), self._by_action[previous])

    def forecast(self, belief: Belief, symbol: int) -> Floats:
        """The probability of each state now, before the action is known."""
        forecast: Floats = np.dot(belief.states, self.transitions(belief.previous, symbol))
        return forecast

    def log_actions(self, belief: Belief, symbol: int) -> Floats:
        logs: Floats = np.log(np.dot(self.forecast(belief, symbol), self.emissions[symbol]))
        return logs

    def after(self, belief: Belief, symbol: int, taken: int) -> Belief:
        states = self.forecast(belief, symbol)
        if taken != NO_ACTION:
            states *= self.emissions[symbol, :, taken]
        return Belief(tuple((states / states.sum()).tolist()), taken)

    def describe(self, belief: Belief, symbol: int) -> str:
        forecast = self.forecast(belief, symbol).tolist()
        return shares({_name(state): share for state, share in enumerate(forecast)}, most=2)

    def explain(self, actions: Sequence[str], percept: Callable[[int], str]) -> Explanation:
        """What each state does, and the commonest ways from one to another."""
        visits = self.acts.sum(axis=(0, 2))
        opening = self.moves[self.contexts[:, 0] == START].sum(axis=(0, 1))
        order = np.lexsort((-visits, np.arange(self.states) != opening.argmax())).tolist()
        lines = [f"Hidden states: {self.states}." if self.states > 1 else "It needs no memory."]
        for state in order:
            lines.append(f"In {_name(state)} ({counted(visits[state], 'step')}):")
            counts = self.acts[:, state].sum(axis=1)
            for symbol in np.argsort(-counts)[:_LINES_PER_STATE].tolist():
                if counts[symbol] >= 0.5:
                    odds = dict(zip(actions, self.emissions[symbol, state].tolist(), strict=True))
                    lines.append(f"  {percept(symbol)}: {shares(odds, most=5)}")
        if self.states == 1:
            return Explanation(tuple(lines))
        edges = tuple(self._edges([*actions, "the start", "nothing"], percept))
        diagram = StateDiagram("Hidden state", tuple(map(_name, order)), edges)
        return Explanation(tuple(lines), (diagram,))

    def _edges(
        self, previous: Sequence[str], percept: Callable[[int], str]
    ) -> Iterator[Transition]:
        totals = self.moves.sum(axis=2)
        for old, new in np.ndindex(self.states, self.states):
            counts = np.where(self.contexts[:, 0] == START, 0.0, self.moves[:, old, new])
            via = int(counts.argmax())
            if old != new and counts[via] >= max(0.5, 0.05 * totals[via, old]):
                action, symbol = self.contexts[via]
                label = f"after {previous[action]}"
                if len(self.acts) > 1:
                    label += f", on {percept(symbol)}"
                label += f" ({counts[via] / totals[via, old]:.0%})"
                others = int(np.count_nonzero(counts >= max(0.5, counts[via] / 10))) - 1
                yield Transition(
                    _name(old), _name(new), label + f" and {others} more" * bool(others)
                )


def _smoothed(counts: Floats, coarser: Floats | float) -> Floats:
    counts = counts + _PSEUDO_COUNT * coarser
    smoothed: Floats = counts / counts.sum(axis=-1, keepdims=True)
    return smoothed


def _name(state: int) -> str:
    return f"state {state + 1}"
