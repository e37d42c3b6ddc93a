"""Families of experts: a memory, and the way in which it shows in actions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random

from benchmarks.cloning import client_named, demonstrations
from benchmarks.generated import memories
from benchmarks.generated.memories import Moods
from benchmarks.generated.senses import Percept, Senses
from brain import Action, Episode, Situation, Step

type Expert = Callable[[list[Percept]], Iterator[Action]]
type Kind = Callable[[Senses], Moods]

_ACTIONS = [Action(name) for name in ("wait", "left", "right", "jump", "duck", "run")]
_SIMPLE: dict[str, Kind] = {
    "latch": memories.latch,
    "toggle": memories.toggle,
    "count": memories.count,
    "timer": memories.timer,
    "cycle": memories.cycle,
    "delay": memories.delay,
    "last-seen": memories.last_seen,
    "accumulator": memories.accumulator,
}


def plain(kind: Kind, senses: Senses) -> Expert:
    """The memory picks the action, except when a reflex overrides it."""
    moods, reflex = kind(senses), senses.event(senses.random.choice([0.1, 0.3]))
    return lambda percepts: (
        _ACTIONS[3 if reflex(percept) else mood]
        for percept, mood in zip(percepts, moods(percepts), strict=True)
    )


def rarely(senses: Senses) -> Expert:
    """The memory shows at one step in thirty."""
    kind = senses.random.choice([memories.latch, memories.toggle, memories.last_seen])
    moods, asked, busy = kind(senses), senses.event(0.033), senses.event(0.4)
    return lambda percepts: (
        _ACTIONS[mood if asked(percept) else 3 + busy(percept)]
        for percept, mood in zip(percepts, moods(percepts), strict=True)
    )


def in_parameters(senses: Senses) -> Expert:
    """The memory shows only in how far the expert turns."""
    moods, target = senses.random.choice([*_SIMPLE.values()])(senses), senses.number(50, 0.5)
    return lambda percepts: (
        Action("turn", {"angle": (-25, 25, 60)[mood]})
        if percept[target] is None
        else Action("dash", {"power": 2 * percept[target]})
        for percept, mood in zip(percepts, moods(percepts), strict=True)
    )


def mixture(senses: Senses) -> Expert:
    """Two memories: a sensor says which decides, or the first one does."""
    first, second = (kind(senses) for kind in senses.random.sample([*_SIMPLE.values()], 2))
    gate, nested = senses.event(0.5), senses.random.random() < 0.5
    return lambda percepts: (
        _ACTIONS[one if (one if nested else gate(percept)) else 3 + other]
        for percept, one, other in zip(percepts, first(percepts), second(percepts), strict=True)
    )


def any_simple(senses: Senses) -> Expert:
    return plain(senses.random.choice([*_SIMPLE.values()]), senses)


@dataclass(frozen=True)
class Family:
    draw: Callable[[Senses], Expert]
    slips: float = 0.0

    def episodes(
        self, seed: int, count: int = 10, steps: int = 1000
    ) -> tuple[list[Episode], list[Episode]]:
        """One expert's episodes to train on, and others that have the intended actions."""
        random = Random(seed)
        senses = Senses(random)
        expert = self.draw(senses)
        senses.add_useless()

        def episode(slips: float) -> Episode:
            percepts = senses.run(steps, random)
            meant = list(expert(percepts))
            known = sorted({action.name: action for action in meant}.items())
            taken = [random.choice(known)[1] if random.random() < slips else a for a in meant]
            return Episode([Step(Situation(p), a) for p, a in zip(percepts, taken, strict=True)])

        return [episode(self.slips) for _ in range(count)], [episode(0) for _ in range(4)]


@dataclass(frozen=True)
class Scripted:
    """A built-in expert, on the worlds that a seed gives."""

    client: str
    expert: str

    def episodes(self, seed: int) -> tuple[list[Episode], list[Episode]]:
        recorded = demonstrations(client_named(self.client), self.expert, {"episodes": 30}, seed)
        return recorded[:10], recorded[10:]


FAMILIES: dict[str, Family | Scripted] = {
    "reactive": Family(partial(plain, memories.reactive)),
    "reactive-slips": Family(partial(plain, memories.reactive), slips=0.1),
    **{name: Family(partial(plain, kind)) for name, kind in _SIMPLE.items()},
    "rare": Family(rarely),
    "parameters": Family(in_parameters),
    "slips": Family(any_simple, slips=0.1),
    "machine": Family(partial(plain, memories.machine)),
    "machine-slips": Family(partial(plain, memories.machine), slips=0.1),
    "mixture": Family(mixture),
    "dirt-count": Scripted("vacuum", "dirt-count"),
}
