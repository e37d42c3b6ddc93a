"""Learning an arbitrary small state machine: EM with spare states, then rounding and merging."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import log

import numpy as np

from brain.learners.auto.layout import ACTION
from brain.learners.auto.registers import Event, Machine
from brain.learners.auto.search import kernels
from brain.learners.auto.search.context import Context
from brain.learners.auto.search.probes import FEW_LEVELS, SIGNIFICANT, Clue
from brain.learners.auto.search.problem import Guess
from brain.learners.auto.search.running import Runner
from brain.learners.rules.condition import Condition
from brain.learners.rules.table import Codes, Floats

STATES = 32
_MOST_SYMBOLS = 32
_MOST_TESTS = 24
_MOST_STEPS = 12_000
_BATCH = 1000
_PASSES = 24


def alphabets(guess: Guess, clues: list[Clue], hints: list[Condition]) -> Iterator[Event]:
    """Sets of tests that may be a machine's input, the likeliest first."""
    runner = Runner(guess.table, guess.problem.ages)
    sensed = [clue for clue in clues if clue.condition.column > ACTION]
    least = max([SIGNIFICANT, *(clue.strength / 12 for clue in sensed[:1])])
    strong = [clue.condition for clue in sensed if clue.strength > least]
    nodes = sorted(guess.tree.nodes(), key=lambda node: -node.size)
    tested = [node.condition for node in nodes if node.condition and node.size > nodes[0].size / 10]
    tested = [each for each in tested if each.column in guess.problem.table]

    def alphabet(keys: list[int]) -> Event:
        tests: Event = ()
        for key in dict.fromkeys(keys):
            column = guess.table[key]
            if len(column.levels) <= FEW_LEVELS:
                levels = column.levels[0 if column.hides or len(column.levels) > 2 else 1 :]
                options = [tuple(Condition.among(key, level) for level in levels)]
            else:
                options = [(each,) for each in tested + hints + strong if each.column == key]
            for more in options:
                before = np.unique(runner.patterns(tests)).size
                if len(tests + more) <= _MOST_TESTS:
                    counts = np.unique(runner.patterns(tests + more), return_counts=True)[1]
                    slivers = len(more) == 1 and (counts > 0.015 * counts.sum()).sum() <= before
                    if len(counts) <= _MOST_SYMBOLS and not slivers:
                        tests += more
        return tests

    remembered = [each.column for each in strong]
    present = [each.column for each in tested + hints]
    options = [remembered or present, remembered + present, [ACTION, *remembered]]
    yield from filter(None, dict.fromkeys(map(alphabet, options)))


def learn_machine(guess: Guess, context: Context, tests: Event, seed: int) -> Machine:
    ages = guess.problem.ages[: min(context.end, _MOST_STEPS)]
    runner = Runner(guess.table, ages)
    patterns, symbols = np.unique(runner.patterns(tests), return_inverse=True)
    present = runner.patterns(tuple(test for test in tests if test.column > ACTION))
    inside = context.rows < len(ages)
    rows = context.rows[inside]
    parts = np.unique(present[rows], return_inverse=True)[1]
    labels = context.labels[inside].astype(np.int32)
    context = Context(rows, context.cells[inside] * _MOST_SYMBOLS + parts, labels)
    inputs = _Inputs(symbols.astype(np.int32), ages, context)
    moves = _simplified(inputs, *_maximise(inputs, np.random.default_rng(seed)))
    rules = tuple(zip(patterns.tolist(), map(tuple, moves.tolist()), strict=True))
    return Machine(guess.free_column, tests, rules)


def without_test(guess: Guess, machine: Machine, test: Condition) -> Machine:
    """Of the inputs that only this test told apart, the commonest one's moves stand for all."""
    runner = Runner(guess.table, guess.problem.ages)
    tests = tuple(each for each in machine.tests if each != test)
    patterns, firsts, counts = np.unique(
        runner.patterns(machine.tests), return_index=True, return_counts=True
    )
    merged, known = runner.patterns(tests)[firsts], dict(machine.moves)
    moves = {
        int(merged[at]): known[patterns[at]] for at in counts.argsort() if patterns[at] in known
    }
    return Machine(machine.column, tests, tuple(sorted(moves.items())))


@dataclass(frozen=True)
class _Inputs:
    symbols: Codes
    ages: Codes
    context: Context

    def states(self, moves: Codes) -> Floats:
        states = np.empty(len(self.ages))
        kernels.run_machine(moves, self.symbols, self.ages, states)
        return states

    def score(self, moves: Codes) -> float:
        return self.context.gain(self.states(moves)) - moves.size * log(moves.shape[1])


def _maximise(inputs: _Inputs, random: np.random.Generator) -> tuple[Codes, Floats]:
    """Stepwise EM for an input-output hidden Markov model: its likeliest moves, and state use."""
    context, symbols = inputs.context, int(inputs.symbols.max()) + 1
    outputs = np.full(len(inputs.ages), context.size * context.kinds)
    outputs[context.rows] = context.cells * context.kinds + context.labels
    cuts = [*np.flatnonzero(inputs.ages % _BATCH == 0).tolist(), len(outputs)]
    pieces = [
        (np.array([inputs.symbols[a:b], outputs[a:b]], np.int32), inputs.ages[a] == 0)
        for a, b in pairwise(cuts)
    ]
    move_counts = random.gamma(1.0, size=(symbols, STATES, STATES))
    emit_counts = random.gamma(1.0, size=(context.size * context.kinds + 1, STATES))
    move_counts *= _BATCH / move_counts.sum()
    emit_counts *= _BATCH / emit_counts.sum()
    starts, anywhere = np.ones(STATES), np.full(STATES, 1 / STATES)
    beliefs, emits = np.empty((_BATCH + 2, STATES)), np.ones_like(emit_counts)
    order = (at for _ in range(10**6) for at in random.permutation(len(pieces)))
    batches = _PASSES * max(4, len(outputs) // _BATCH)
    for batch in range(batches):
        moves = move_counts + 1e-3
        moves /= moves.sum(axis=2, keepdims=True)
        shares = emit_counts[:-1].reshape(context.size, context.kinds, STATES) + 1e-2
        emits[:-1] = (shares / shares.sum(axis=1, keepdims=True)).reshape(-1, STATES)
        new_moves, new_emits, seen = np.zeros_like(moves), np.zeros_like(emits), 0
        while seen < min(_BATCH, len(outputs)):
            steps, opens = pieces[next(order)]
            start = (starts / starts.sum() + 0.05 * anywhere) if opens else anywhere
            kernels.expect(moves, emits, start, steps, beliefs, new_moves, new_emits)
            starts = 0.9 * starts + beliefs[0] if opens else starts
            seen += steps.shape[1]
        rate = 0.5 if batch < 0.85 * batches else 0.12
        move_counts += rate * (new_moves * moves - move_counts)
        emit_counts += rate * (new_emits - emit_counts)
    return move_counts.argmax(axis=2).astype(np.int32), starts


def _simplified(inputs: _Inputs, moves: Codes, starts: Floats) -> Codes:
    """The machine after every merge of states and change of one move that pays."""
    moves = max((_reachable(moves, start) for start in range(STATES)), key=inputs.score)
    best = inputs.score(moves)
    for _ in range(4):
        at_first = best
        pairs = _alike(inputs, moves)
        while pairs:
            gone, kept = pairs.pop()
            merged = _reachable(np.where(moves == gone, kept, moves), kept if gone == 0 else 0)
            if (score := inputs.score(merged)) > best:
                moves, best, pairs = merged, score, _alike(inputs, merged)
        for symbol, state in _suspects(inputs, moves):
            options = [moves.copy() for _ in range(moves.shape[1])]
            for target, option in enumerate(options):
                option[symbol, state] = target
            moves = max([moves, *options], key=inputs.score)
        moves = max((_reachable(moves, start) for start in range(moves.shape[1])), key=inputs.score)
        best = inputs.score(moves)
        if best <= at_first + 1 or best < 0:
            break
    return moves


def _answers(inputs: _Inputs, moves: Codes) -> tuple[Codes, Floats]:
    """Each step's state, and the counts of labels by state and cell."""
    context, states = inputs.context, inputs.states(moves).astype(np.int32)
    counts = np.zeros((moves.shape[1], context.size, context.kinds))
    np.add.at(counts, (states[context.rows], context.cells, context.labels), 1)
    return states, counts


def _alike(inputs: _Inputs, moves: Codes) -> list[tuple[int, int]]:
    """For each state, the few that answer most like it. The closest pair comes last."""
    counts = _answers(inputs, moves)[1]
    shares = (counts + 0.1) / (counts + 0.1).sum(axis=2, keepdims=True)
    losses = -np.einsum("ack,bck->ab", counts, np.log(shares))
    losses -= losses.diagonal()[:, None].copy()
    np.fill_diagonal(losses, np.inf)
    nearest = np.argsort(losses, axis=1)[:, : min(3, len(losses) - 1)].tolist()
    pairs = [(gone, kept) for gone, some in enumerate(nearest) for kept in some]
    return sorted(pairs, key=lambda pair: -losses[pair])


def _suspects(inputs: _Inputs, moves: Codes) -> list[tuple[int, int]]:
    """The moves after which errors are more common than elsewhere."""
    context = inputs.context
    states, counts = _answers(inputs, moves)
    wrong = np.zeros(len(states) + 2)
    wrong[context.rows] = (
        counts.argmax(axis=2)[states[context.rows], context.cells] != context.labels
    )
    after = wrong[1:-1] + wrong[2:]
    used = inputs.symbols * moves.shape[1] + states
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
