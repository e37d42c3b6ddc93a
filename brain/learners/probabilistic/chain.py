"""The hidden state of `dbn` and `dgbn`, and a belief about it that moves from step to step."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from brain.core.explanation import Explanation, StateDiagram, Transition
from brain.core.model import Learner
from brain.core.settings import setting
from brain.learners.dataset import NO_ACTION
from brain.learners.probabilistic.grid import Codes, stored_codes
from brain.learners.scoring import Floats, shares, stored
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


class Chain:
    """P(state given previous state, previous action, symbol) and P(action given state, symbol)."""

    def __init__(self, contexts: Codes, moves: Floats, acts: Floats) -> None:
        """From EM's expected counts.

        `contexts` has a row for each (previous action, symbol) that training showed. `moves` is
        contexts by states by next states, and `acts` is symbols by states by actions.
        """
        self.contexts, self.moves, self.acts = contexts, moves, acts
        _, self.states, choices = acts.shape
        self._vias = {(action, symbol): at for at, (action, symbol) in enumerate(contexts.tolist())}
        by_action = np.zeros((choices + 2, self.states, self.states))
        np.add.at(by_action, contexts[:, 0], moves)
        self._by_action = _smoothed(by_action, _smoothed(np.eye(self.states), 1 / self.states))
        self._by_context = _smoothed(moves, self._by_action[contexts[:, 0]])
        overall = _smoothed(acts.sum(axis=(0, 1)), 1 / choices)
        self.emissions = _smoothed(acts, _smoothed(acts.sum(axis=1, keepdims=True), overall))

    def begin(self) -> Belief:
        return Belief((1.0, *[0.0] * (self.states - 1)), START)

    def transitions(self, previous: int, symbol: int) -> Floats:
        via = self._vias.get((previous, symbol))
        table: Floats = self._by_action[previous] if via is None else self._by_context[via]
        return table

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

    def to_data(self) -> dict[str, Any]:
        return {"contexts": self.contexts.astype(np.int32), "moves": self.moves, "acts": self.acts}

    @classmethod
    def from_data(cls, data: dict[str, Any], symbols: int, actions: int) -> Chain:
        contexts = stored_codes(data, "contexts", [range(START, actions), range(symbols)])
        acts = stored(data, "acts", symbols, None, actions, at_least=0)
        if not 1 <= (states := acts.shape[1]) <= 64:
            raise ValueError(f"it has {states} hidden states")
        return cls(contexts, stored(data, "moves", len(contexts), states, states, at_least=0), acts)


def _smoothed(counts: Floats, coarser: Floats | float) -> Floats:
    counts = counts + _PSEUDO_COUNT * coarser
    smoothed: Floats = counts / counts.sum(axis=-1, keepdims=True)
    return smoothed


def _name(state: int) -> str:
    return f"state {state + 1}"
