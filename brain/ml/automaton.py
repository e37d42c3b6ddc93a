"""Learning a state machine whose state tells labels within cells, in spite of slips.

EM gives a first machine. Its states are then merged and split for as long as that pays.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from math import log

import numpy as np

from brain.ml import hmm
from brain.ml.arrays import Codes, Floats
from brain.ml.cells import Cells, errors_price
from brain.ml.splits import entropy_code
from brain.support.compiled import compiled

_STATES = 32
_BATCH = 1000
_PASSES = 24
_FEW_ERRORS, _WORTHWHILE = 0.04, 0.8
_ANSWER, _CROSSING = 1.2, 1.5
"""Nats for each label that a state gives in a cell, and for each move between two copies."""


@dataclass(frozen=True)
class Runs:
    """Episodes end to end. A machine is an array of symbols by states, and starts in state 0."""

    symbols: Codes
    """What moves the machine after each step."""
    ages: Codes
    cells: Cells

    @cached_property
    def outputs(self) -> Codes:
        """Each step's cell and label as one number. The last number tells nothing."""
        cells = self.cells
        outputs = np.full(len(self.ages), cells.size * cells.kinds, np.int32)
        outputs[cells.rows] = cells.cells * cells.kinds + cells.labels
        return outputs

    def answers(self, moves: Codes) -> tuple[Codes, Codes]:
        """Each step's state, and the counts of labels by state and cell."""
        cells, states = self.cells, np.empty(len(self.ages), np.int32)
        counts = np.zeros((moves.shape[1], cells.size * cells.kinds + 1), np.int32)
        _run(moves, self.symbols, self.ages, self.outputs, states, counts)
        return states, counts[:, :-1].reshape(len(counts), cells.size, cells.kinds)

    def entropy(self, moves: Codes) -> float:
        """The nats of the labels, given the state and the cell."""
        return _fit(self.answers(moves)[1], self._code)[0]

    def errors(self, moves: Codes) -> int:
        return _fit(self.answers(moves)[1], self._code)[2]

    def score(self, moves: Codes) -> float:
        nats, answers, errors = _fit(self.answers(moves)[1], self._code)
        return -nats - _ANSWER * answers - errors_price(errors, len(self.ages)) - moves_price(moves)

    def pays(self, moves: Codes) -> bool:
        """Whether it is better than no machine."""
        return self.score(moves) > self.score(np.zeros((len(moves), 1), np.int32))

    @property
    def _code(self) -> Floats:
        return entropy_code(len(self.ages).bit_length())


@compiled
def _fit(counts: Codes, code: Floats) -> tuple[float, int, int]:
    """The entropy, how many labels the states give in all, and the errors."""
    nats, answers, errors = 0.0, 0, 0
    for state in range(counts.shape[0]):
        for cell in range(counts.shape[1]):
            total = most = 0
            for label in range(counts.shape[2]):
                count = counts[state, cell, label]
                nats += code[0, count]
                answers += count > 0
                total, most = total + count, max(most, count)
            nats += code[1, total]
            errors += total - most
    return nats, answers, errors


@compiled
def moves_price(moves: Codes) -> float:
    """Nats to say whether each move stays, goes where its symbol mostly does, or goes elsewhere."""
    size, ways, counts = moves.shape[1], np.zeros(3), np.zeros(moves.shape[1])
    for symbol in range(len(moves)):
        leaving = usual = 0.0
        for state in range(size):
            counts[state] = 0
        for state in range(size):
            target = moves[symbol, state]
            counts[target] += target != state
            leaving, usual = leaving + (target != state), max(usual, counts[target])
        ways[0] += size - leaving
        ways[1] += usual
        ways[2] += leaving - usual
    nats = (len(moves) + ways[2]) * log(size)
    for count in ways:
        nats += count * log(moves.size / max(count, 1.0))
    return float(nats)


@compiled
def _run(
    moves: Codes, symbols: Codes, ages: Codes, outputs: Codes, states: Codes, counts: Codes
) -> None:
    state = 0
    for step in range(len(states)):
        states[step] = state = state if ages[step] else 0
        counts[state, outputs[step]] += 1
        state = moves[symbols[step], state]


def fit_by_em(runs: Runs, random: np.random.Generator) -> Codes:
    """Stepwise EM with spare states, of which only the likeliest moves are kept."""
    cells, outputs, symbols = runs.cells, runs.outputs, int(runs.symbols.max()) + 1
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
    return _refined(runs, _simplified(runs, moved[:-1].argmax(axis=2).astype(np.int32)))


def _refined(runs: Runs, moves: Codes) -> Codes:
    """With more bits of memory, while they mend many errors. EM misses one that shows late."""
    few = _FEW_ERRORS * len(runs.ages)
    while 1 < moves.shape[1] <= _STATES / 2 and 0 < (errors := runs.errors(moves)) < few:
        finer = _with_bit(runs, moves)
        if runs.entropy(finer) > _WORTHWHILE * runs.entropy(moves):
            break
        finer = _simplified(runs, finer)
        if runs.score(finer) < runs.score(moves) + 1:
            break
        moves = finer
        if runs.errors(moves) > _WORTHWHILE * errors:
            break
    return moves


def _with_bit(runs: Runs, moves: Codes) -> Codes:
    """Two copies of a machine, with the crossings between them that tell the most."""
    size, apart = moves.shape[1], np.hstack([moves, moves + moves.shape[1]])

    def crossed(doubled: Codes, *places: tuple[int, int | slice]) -> Codes:
        doubled = doubled.copy()
        for place in places:
            doubled[place] = (doubled[place] + size) % (2 * size)
        return doubled

    def misfit(doubled: Codes) -> float:
        return runs.entropy(doubled) + _CROSSING * np.count_nonzero(doubled != apart)

    pairs = product(range(len(moves)), repeat=2)
    latches = (crossed(apart, (on, np.s_[:size]), (off, np.s_[size:])) for on, off in pairs)
    best = min(latches, key=misfit)
    while True:
        changed = min((crossed(best, move) for move in np.ndindex(best.shape)), key=misfit)
        if misfit(changed) >= misfit(best):
            return best
        best = changed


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
        if best <= at_first + 1:
            break
    return moves


def _alike(runs: Runs, moves: Codes) -> list[tuple[int, int]]:
    """For each state, the few that answer most like it. The closest pair comes last."""
    counts = runs.answers(moves)[1]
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
    states, counts = runs.answers(moves)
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
