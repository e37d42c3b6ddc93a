"""A robot with a noisy sonar, in a generated maze."""

from random import Random
from typing import NamedTuple

from brain import Action, Situation, World

HEADINGS = ((1, 0), (0, 1), (-1, 0), (0, -1))
"""East, south, west and north: each is a right turn from the one before."""

_QUARTER_TURNS = {"right": 1, "reverse": 2, "left": 3}
_STRIDES = {"forward": 1, "backward": -1}
_SQUARES_FOR_EACH_WALL = 38
_LONGEST_WALL = 14


class Wall(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def squares(self) -> list[tuple[int, int]]:
        across, down = range(self.width), range(self.height)
        return [(self.left + x, self.top + y) for x in across for y in down]


def generate_maze(chance: Random, size: int) -> list[Wall]:
    """Straight walls, dense enough that `toggle` turns about as often as in the thesis's runs."""
    walls = []
    for _ in range(size * size // _SQUARES_FOR_EACH_WALL):
        length = chance.randint(2, min(_LONGEST_WALL, size // 2))
        width, height = chance.choice([(length, 1), (1, length)])
        left, top = chance.randint(0, size - width), chance.randint(0, size - height)
        walls.append(Wall(left, top, width, height))
    return walls


class ObstacleWorld(World):
    actions = ("backward", "forward", "left", "reverse", "right")
    """In the order of their codes in the thesis's traces, 1 to 5."""

    def __init__(self, seed: int, size: int = 50) -> None:
        self._chance = Random(seed)
        walls = generate_maze(self._chance, size)
        self.meta = {"size": size, "walls": [list(wall) for wall in walls]}
        self._floor = {(x, y) for x in range(size) for y in range(size)}
        self._floor.difference_update(*(wall.squares() for wall in walls))
        self._at = self._chance.choice(sorted(self._floor))
        self._heading = self._chance.randrange(4)
        self._visited: set[tuple[int, int]] = set()
        self._arrive()

    def sense(self) -> Situation:
        (x, y), (dx, dy) = self._at, HEADINGS[self._heading]
        distance = 1
        while (x + dx * distance, y + dy * distance) in self._floor:
            distance += 1
        sonar = max(0.0, distance + self._noise)
        return Situation({"sonar": sonar, "touch": int(distance == 1), "sound": self._sound})

    def step(self, action: Action) -> None:
        self._heading = (self._heading + _QUARTER_TURNS.get(action.name, 0)) % 4
        (dx, dy), stride = HEADINGS[self._heading], _STRIDES.get(action.name, 0)
        target = (self._at[0] + dx * stride, self._at[1] + dy * stride)
        if target in self._floor:
            self._at = target
        self._arrive()

    def _arrive(self) -> None:
        """The same draws at every step, so that two players of one seed meet the same noise."""
        self._noise = self._chance.gauss()
        heard = self._chance.random()
        self._sound = 1 if heard < 0.1 else 2 if heard < 0.2 else 0
        self._visited.add(self._at)
        self.score = len(self._visited)

    def scene(self) -> dict[str, object]:
        return {"at": list(self._at), "heading": self._heading}
