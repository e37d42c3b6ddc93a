"""The grid, and what the cleaner senses of it, in the numeric codes of the thesis's traces."""

from brain import Action, Situation, World

from .maps import DIRT, START, WALL, Map, Square

SEES_WALL, SEES_DIRT = 1, 2
NEAR, FAR = 1, 2

MOVES = {"stand": (0, 0), "up": (0, -1), "right": (1, 0), "left": (-1, 0), "down": (0, 1)}
"""In the order of their codes in the thesis's traces, 1 to 5."""

SENSORS = {
    "up": ("north_object", "north_distance"),
    "right": ("east_object", "east_distance"),
    "down": ("south_object", "south_distance"),
    "left": ("west_object", "west_distance"),
}
"""The features that look along each move, in the order of the thesis's columns."""

FEATURES = tuple(name for pair in SENSORS.values() for name in pair)


class VacuumWorld(World):
    actions = tuple(MOVES)

    def __init__(self, layout: Map) -> None:
        self.meta = {"map": list(layout.rows)}
        (self._at,) = layout.squares(START)
        self._dirt = {square: place for place, square in enumerate(layout.squares(DIRT))}
        self._floor = {
            (x, y) for y, row in enumerate(layout.rows) for x, at in enumerate(row) if at != WALL
        }
        self._total = len(self._dirt)
        self._cleaned = 0
        self._cleaned_hex = "0"
        self._views: dict[Square, dict[str, int]] = {}  # each holds until dirt is cleaned
        self.score = 0.0 if self._dirt else 100.0

    def sense(self) -> Situation:
        if self._at not in self._views:
            values = (value for move in SENSORS for value in self._look(*MOVES[move]))
            self._views[self._at] = dict(zip(FEATURES, values, strict=True))
        return Situation(self._views[self._at].copy())

    def _look(self, dx: int, dy: int) -> tuple[int, int]:
        x, y = self._at
        ahead, distance = (x + dx, y + dy), 1
        while ahead in self._floor and ahead not in self._dirt:
            distance += 1
            ahead = (x + dx * distance, y + dy * distance)
        return SEES_DIRT if ahead in self._dirt else SEES_WALL, NEAR if distance == 1 else FAR

    def step(self, action: Action) -> None:
        dx, dy = MOVES[action.name]
        target = (self._at[0] + dx, self._at[1] + dy)
        if target in self._floor:
            self._at = target
        if target in self._dirt:
            self._cleaned |= 1 << self._dirt.pop(target)
            self._cleaned_hex = f"{self._cleaned:x}"
            self._views.clear()
            self.score = 100 * (1 - len(self._dirt) / self._total)

    def scene(self) -> dict[str, object]:
        """Bit n of `cleaned` stands for the map's nth square of dirt, in reading order."""
        return {"at": list(self._at), "cleaned": self._cleaned_hex}
