"""Learning a state machine whose state tells labels within cells: EM, then rounding and merging."""

from dataclasses import dataclass
from itertools import pairwise
from math import log

import numpy as np

from brain.ml import hmm
from brain.ml.arrays import Codes, Floats
from brain.ml.cells import Cells
from brain.support.compiled import compiled

_STATES = 32
_BATCH = 1000
_PASSES = 24


@dataclass(frozen=True)
class Runs:
    """Episodes end to end. A machine is an array of symbols by states, and starts in state 0."""

    symbols: Codes
    """What moves the machine after each step."""
    ages: Codes
    cells: Cells

    def states(self, moves: Codes) -> Floats:
        states = np.empty(len(self.ages))
        _run(moves, self.symbols, self.ages, states)
        return states

    def score(self, moves: Codes) -> float:
        return self.cells.gain(self.states(moves)) - moves.size * log(moves.shape[1])


@compiled
def _run(moves: Codes, symbols: Codes, ages: Codes, states: Floats) -> None:
    state = 0
    for step in range(len(states)):
        states[step] = state = state if ages[step] else 0
        state = moves[symbols[step], state]


def fit_by_em(runs: Runs, random: np.random.Generator) -> Codes:
    """Stepwise EM with spare states, of which only the likeliest moves are kept."""
    cells, symbols = runs.cells, int(runs.symbols.max()) + 1
    outputs = np.full(len(runs.ages), cells.size * cells.kinds)  # the last output tells nothing
    outputs[cells.rows] = cells.cells * cells.kinds + cells.labels
    inputs = np.where(runs.ages == 0, symbols, np.roll(runs.symbols, 1))  # the last input starts
    cuts = [*np.flatnonzero(runs.ages % _BATCH == 0).tolist(), len(outputs)]
    pieces = [np.array([inputs[a:b], outputs[a:b]], np.int32) for a, b in pairwise(cuts)]
    shapes = (symbols + 1, _STATES, _STATES), (cells.size * cells.kinds + 1, _STATES)
    moved, emitted = (random.gamma(1.0, _BATCH / np.prod(shape), shape) for shape in shapes)
    anywhere, emits = np.full(_STATES, 1 / _STATES), np.ones_like(emitted)
    order = (at for _ in range(10**6) for at in random.permutation(len(pieces)))
    batches = _PASSES * max(4, len(outputs) // _BATCH)
    for batch in range(batches):
        moves = moved + 1e-3
        moves[-1] = moves[-1].sum(axis=0)
        shares = emitted[:-1].reshape(cells.size, cells.kinds, _STATES) + 1e-2
        emits[:-1] = (shares / shares.sum(axis=1, keepdims=True)).reshape(-1, _STATES)
        model = hmm.Tables(moves / moves.sum(axis=2, keepdims=True), emits)
        counts, drawn, bounds = model.blank(), [], [0]
        while bounds[-1] < min(_BATCH, len(outputs)):
            drawn.append(pieces[next(order)])
            bounds.append(bounds[-1] + drawn[-1].shape[1])
        hmm.expect(model, counts, np.hstack(drawn), np.array(bounds), anywhere, negligible=1e-5)
        rate = 0.5 if batch < 0.85 * batches else 0.12
        moved += rate * (counts.moves - moved)
        emitted += rate * (counts.emits - emitted)
    return _simplified(runs, moved[:-1].argmax(axis=2).astype(np.int32))


def _simplified(runs: Runs, moves: Codes) -> Codes:
    """The machine after every merge of states and change of one move that pays."""
    moves = max((_reachable(moves, start) for start in range(moves.shape[1])), key=runs.score)
    best = runs.score(moves)
    for _ in range(4):
        at_first = best
        pairs = _alike(runs, moves)
        while pairs:
            gone, kept = pairs.pop()
            merged = _reachable(np.where(moves == gone, kept, moves), kept if gone == 0 else 0)
            if (score := runs.score(merged)) > best:
                moves, best, pairs = merged, score, _alike(runs, merged)
        for symbol, state in _suspects(runs, moves):
            options = [moves.copy() for _ in range(moves.shape[1])]
            for target, option in enumerate(options):
                option[symbol, state] = target
            moves = max([moves, *options], key=runs.score)
        moves = max((_reachable(moves, start) for start in range(moves.shape[1])), key=runs.score)
        best = runs.score(moves)
        if best <= at_first + 1 or best < 0:
            break
    return moves


def _answers(runs: Runs, moves: Codes) -> tuple[Codes, Floats]:
    """Each step's state, and the counts of labels by state and cell."""
    cells, states = runs.cells, runs.states(moves).astype(np.int32)
    counts = np.zeros((moves.shape[1], cells.size, cells.kinds))
    np.add.at(counts, (states[cells.rows], cells.cells, cells.labels), 1)
    return states, counts


def _alike(runs: Runs, moves: Codes) -> list[tuple[int, int]]:
    """For each state, the few that answer most like it. The closest pair comes last."""
    counts = _answers(runs, moves)[1]
    shares = (counts + 0.1) / (counts + 0.1).sum(axis=2, keepdims=True)
    losses = -np.einsum("ack,bck->ab", counts, np.log(shares))
    losses -= losses.diagonal()[:, None].copy()
    np.fill_diagonal(losses, np.inf)
    nearest = np.argsort(losses, axis=1)[:, : min(3, len(losses) - 1)].tolist()
    pairs = [(gone, kept) for gone, some in enumerate(nearest) for kept in some]
    return sorted(pairs, key=lambda pair: -losses[pair])


def _suspects(runs: Runs, moves: Codes) -> list[tuple[int, int]]:
    """The moves after which errors are more common than elsewhere."""
    cells = runs.cells
    states, counts = _answers(runs, moves)
    wrong = np.zeros(len(states) + 2)
    wrong[cells.rows] = counts.argmax(axis=2)[states[cells.rows], cells.cells] != cells.labels
    after = wrong[1:-1] + wrong[2:]
    used = runs.symbols * moves.shape[1] + states
    times = np.bincount(used, minlength=moves.size)
    excess = np.bincount(used, after - after.mean(), moves.size) / np.sqrt(times + 1)
    worst = np.argsort(-excess)[:12]
    return [divmod(int(at), moves.shape[1]) for at in worst if excess[at] > 1.5 * after.std()]


def _reachable(moves: Codes, start: int) -> Codes:
    """Only the states that can be reached, numbered in the order of reaching them."""
    order, targets = [start], moves.T.tolist()
    for state in order:
        order += [target for target in dict.fromkeys(targets[state]) if target not in order]
    numbers = np.zeros(moves.shape[1], np.int32)
    numbers[order] = np.arange(len(order))
    return np.ascontiguousarray(numbers[moves[:, order]])
