"""From runs to the edges of a state machine (Gunaratne 2018, 2.4)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from brain.ml.dataset import NO_ACTION

START = 0


class Pair(NamedTuple):
    """The thesis's (e, a). Its one action is two here, where an expert corrected a model."""

    symbol: int
    lesson: int
    taken: int


Edges = Counter[tuple[int, int, Pair]]
"""How often each (source, target, pair) was walked."""


def simple_machine(runs: Iterable[Sequence[Pair]]) -> Edges:
    """Algorithm 4: a new state after every step. Runs share states while they open alike."""
    edges: Edges = Counter()
    targets: dict[tuple[int, int, int], int] = {}
    for run in runs:
        state = START
        for pair in run:
            target = targets.setdefault((state, pair.symbol, pair.taken), len(targets) + 1)
            edges[state, target, pair] += 1
            state = target
    return edges


def compact_machine(runs: Iterable[Sequence[Pair]]) -> Edges:
    """Algorithm 5: stay in a state until a percept gets another action than it got there before."""
    edges: Edges = Counter()
    homes: dict[tuple[int, int], list[int]] = defaultdict(list)
    states = 1

    def drain(pool: Sequence[Pair], source: int, target: int) -> None:
        """The pool's last pair leads to the target, and the others loop."""
        for place, pair in enumerate(pool, 1):
            edges[source, target if place == len(pool) else source, pair] += 1
            if source not in homes[pair.symbol, pair.lesson]:
                homes[pair.symbol, pair.lesson].append(source)

    for run in runs:
        state = START
        pool: list[Pair] = []
        answers: dict[int, int] = {}
        for pair in run:
            if pair.lesson not in (NO_ACTION, answers.get(pair.symbol, pair.lesson)):
                others = (home for home in homes[pair.symbol, pair.lesson] if home != state)
                target = next(others, states)
                states = max(states, target + 1)
                drain(pool, state, target)
                state, pool, answers = target, [], {}
            pool.append(pair)
            if pair.lesson != NO_ACTION:
                answers[pair.symbol] = pair.lesson
        drain(pool, state, state)
    return edges
