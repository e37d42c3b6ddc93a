"""Made-up sensors, and events on them. An expert is told of neither's kind nor threshold."""

from collections.abc import Callable
from random import Random
from typing import Any

type Percept = dict[str, Any]
type Event = Callable[[Percept], bool]
type Sensor = Callable[[Random], Any]

_WORDS = ("red", "green", "blue", "amber", "white", "black")


class Senses:
    """Gains a sensor for each thing that an expert asks to sense."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self._sensors: dict[str, tuple[Sensor, float]] = {}
        self._names = random.sample(range(100), 100)

    def add(self, sensor: Sensor, stays: float = 0.0) -> str:
        """`stays` is the chance that a reading is the same as the one before."""
        name = f"sensor{self._names.pop()}"
        self._sensors[name] = sensor, stays
        return name

    def number(self, top: float, hidden: float = 0.0, low: float = 0.0) -> str:
        return self.add(lambda r: None if r.random() < hidden else round(r.uniform(low, top), 3))

    def word(self, count: int) -> tuple[str, tuple[str, ...]]:
        words = _WORDS[:count]
        return self.add(lambda r: r.choice(words)), words

    def event(self, chance: float) -> Event:
        """Something that happens at about this share of the steps."""
        kind = self.random.choice(["flag", "word", "above", "below", "unobserved"])
        if kind == "flag":
            name = self.add(lambda r: r.random() < chance)
            return lambda percept: percept[name]
        if kind == "word":
            name = self.add(lambda r: "alarm" if r.random() < chance else r.choice(_WORDS[:3]))
            return lambda percept: percept[name] == "alarm"
        top = self.random.choice([1, 7.5, 40, 300])
        edge = float(f"{top * chance:.2g}")
        name = self.number(top, hidden=0.2 if kind == "unobserved" else 0.0)
        if kind == "above":
            return lambda percept: percept[name] > top - edge
        return lambda percept: percept[name] is not None and percept[name] < edge

    def symbol(self, count: int) -> Callable[[Percept], int]:
        """One of some equally likely inputs: a word, or a band of a number."""
        if self.random.random() < 0.6:
            name, words = self.word(count)
            return lambda percept: words.index(percept[name])
        name = self.number(count * 2.5)
        return lambda percept: min(int(percept[name] / 2.5), count - 1)

    def add_useless(self) -> None:
        self.add(lambda r: round(r.gauss(0, 1), 4))
        self.add(lambda r: r.choice(_WORDS), stays=0.9)
        self.number(100, hidden=0.5)
        self.add(lambda r: r.random() < 0.3)

    def run(self, steps: int, random: Random) -> list[Percept]:
        percepts: list[Percept] = []
        for _ in range(steps):
            percept = {
                name: percepts[-1][name] if percepts and random.random() < stays else sense(random)
                for name, (sense, stays) in self._sensors.items()
            }
            percepts.append(percept)
        return percepts
