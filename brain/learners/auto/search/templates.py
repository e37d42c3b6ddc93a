"""First drafts of registers: each common kind of memory, tried with the promising events."""

from collections.abc import Iterator
from itertools import combinations, permutations
from math import nan
from typing import Any

from brain.learners.auto.layout import ACTION
from brain.learners.auto.registers import Delay, Event, Register, Update, Variable
from brain.learners.auto.search.events import Pool, is_sensed
from brain.learners.auto.search.probes import FEW_LEVELS, SIGNIFICANT, Clue
from brain.learners.auto.search.problem import Guess
from brain.learners.rules.condition import Condition

LONGEST_TIMER = 250
_TICK = Update((), "add")


def can_be_early(update: Update) -> bool:
    return is_sensed(update.when) and (update.source is None or update.source > ACTION)


def drafted(column: int, *updates: Update, **frame: Any) -> Variable:
    """A variable that takes in the present percept before the decision."""
    early = tuple(update for update in updates if can_be_early(update))
    late = tuple(update for update in updates if not can_be_early(update))
    return Variable(column, early, late, **frame)


def drafts(guess: Guess, pool: Pool, clues: list[Clue]) -> list[Iterator[Register]]:
    """Kind by kind, so that the search can follow up several kinds."""
    column = guess.free_column
    return [
        _delays(column, pool, clues),
        _stores(column, pool, guess),
        _latches(column, pool),
        _headings(column, pool),
        _timers(column, pool),
        _cycles(column, pool, guess),
        _blind_toggles(column, pool, guess),
        _counts(column, pool),
        _differences(guess),
    ]


def _delays(column: int, pool: Pool, clues: list[Clue]) -> Iterator[Register]:
    lagged = [clue for clue in clues if clue.lag and clue.strength > SIGNIFICANT]
    yield from (Delay(column, clue.condition.column, clue.lag or 1) for clue in lagged[:10])
    for source in pool.sources[:4]:
        yield from (Delay(column, source, steps) for steps in (1, 2))
        for event in pool.sensed[:4] + pool.acted[:4]:
            yield from (Delay(column, source, steps, event) for steps in (1, 2, 3))


def _stores(column: int, pool: Pool, guess: Guess) -> Iterator[Register]:
    def store(source: int, when: Event = ()) -> Variable:
        return drafted(column, Update(when, "set", source=source), start=nan)

    yield from (store(ACTION, event) for event in [(), *pool.groups, *pool.sensed])
    for source in pool.sources:
        if source != ACTION and guess.table[source].hides:
            yield store(source)
        if source > ACTION:
            yield store(source, (~Condition.seen(column),))
    for source in pool.sources[:6]:
        if source != ACTION:
            yield from (store(source, event) for event in pool.sensed[:12] + pool.acted)
        if source > ACTION and not guess.table[source].categorical:
            yield drafted(column, Update((), "max", source=source), start=nan)
            yield drafted(column, Update((), "min", source=source), start=nan)
    for event in pool.sensed[:6]:  # what an event was seen with may leave no trace at any one lag
        yield from (store(source, event) for source in pool.sources[6:24] if source != ACTION)


def _latches(column: int, pool: Pool) -> Iterator[Register]:
    events = pool.sensed[:14] + pool.acted[:6]
    yield from (drafted(column, Update(event, "set")) for event in pool.sensed + pool.acted)
    for on, off in combinations(events, 2):
        yield drafted(column, Update(on, "set"), Update(off, "set", 0.0))


def _headings(column: int, pool: Pool) -> Iterator[Register]:
    """Which of two actions came last, where other actions or events turn it round."""
    for one, other in combinations(pool.acted[:6], 2):
        for turn in pool.acted[:6] + pool.groups + pool.sensed[:4]:
            updates = Update(turn, "add"), Update(one, "set"), Update(other, "set", 0.0)
            yield from (Variable(column, (), updates, start, modulus=2) for start in (0.0, 1.0))


def _timers(column: int, pool: Pool) -> Iterator[Register]:
    for event in pool.sensed + pool.acted + pool.groups:
        for start in (0.0, LONGEST_TIMER):
            reset = Update(event, "set", 0.0)
            yield drafted(column, _TICK, reset, start=start, high=LONGEST_TIMER)
    for event in pool.sensed[:4:2]:  # ones that run out before they restart
        for length in range(2, 41):
            reset = Update((*event, Condition(column, ">=", float(length))), "set", 0.0)
            yield drafted(column, _TICK, reset, start=length, high=length)


def _cycles(column: int, pool: Pool, guess: Guess) -> Iterator[Register]:
    for length in {*range(2, 33), *_periods(guess)}:
        yield Variable(column, after=(_TICK,), modulus=length)
    for rank, event in enumerate(pool.sensed[:16]):
        for length in range(2, 25 if rank < 3 else 9 if rank < 8 else 4):
            yield drafted(column, Update(event, "add"), modulus=length)
    for event in pool.sensed[16:] + pool.acted + pool.groups:
        yield from (drafted(column, Update(event, "add"), modulus=length) for length in (2, 3, 4))
    for one, other in combinations(pool.sensed[:6], 2):
        yield drafted(column, Update(one, "add"), Update(other, "add"), modulus=2)
        for length in (3, 4, 5):
            yield drafted(column, Update(one, "add"), Update(other, "add", -1.0), modulus=length)


def _blind_toggles(column: int, pool: Pool, guess: Guess) -> Iterator[Register]:
    """A toggle that flips often and shows seldom leaves no clue, so every category is tried."""
    for key in [each for each in pool.sources if each > ACTION][:24]:
        if len(levels := guess.table[key].levels) <= FEW_LEVELS:
            for level in levels.tolist():
                yield drafted(column, Update((Condition.among(key, level),), "add"), modulus=2)


def _periods(guess: Guess) -> list[int]:
    """The longer lags at which the expert repeats itself the most."""
    labels = guess.problem.labels[:5000]
    lags = range(33, min(LONGEST_TIMER, len(labels) // 3))
    return sorted(lags, key=lambda lag: (labels[lag:] != labels[:-lag]).mean())[:4]


def _counts(column: int, pool: Pool) -> Iterator[Register]:
    events = pool.sensed[:10] + pool.acted[:6]
    yield from (drafted(column, Update(event, "add")) for event in [(), *pool.sensed, *pool.acted])
    for counted, reset in permutations(events, 2):
        yield drafted(column, Update(counted, "add"), Update(reset, "set", 0.0))
    for up, down in combinations(pool.sensed[:8] + pool.acted[:4], 2):
        yield drafted(column, Update(up, "add"), Update(down, "add", -1.0))
    for up, down in permutations(pool.sensed[:6] + pool.acted[:2], 2):
        for most in (3, 8):
            yield drafted(column, Update(up, "add"), Update(down, "add", -1.0), low=0, high=most)


def _differences(guess: Guess) -> Iterator[Register]:
    """No memory at all: one column less another, for experts that compare two."""
    nodes = sorted(guess.tree.nodes(), key=lambda node: -node.size)
    tested = [node.condition.column for node in nodes if node.condition]
    numbers = [key for key in dict.fromkeys(tested) if not guess.table[key].categorical]
    for one, other in combinations(sorted(numbers[:8]), 2):
        for sign in (-1.0, 1.0):
            steps = Update((), "set", source=one), Update((), "add", sign, other)
            yield Variable(guess.free_column, steps, start=nan, fresh=True)
