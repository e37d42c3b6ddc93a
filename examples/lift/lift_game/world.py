from random import Random

from brain import Action, World

FLOORS = 8


class Building(World):
    actions = ("up", "down", "open", "wait")

    def __init__(self, seed: int) -> None:
        self.meta = {"floors": FLOORS}
        self.chance = Random(seed)
        self.floor = 0
        self.calls: set[int] = set()

    def sense(self) -> dict[str, bool]:
        return {
            "call_here": self.floor in self.calls,
            "call_above": any(call > self.floor for call in self.calls),
            "call_below": any(call < self.floor for call in self.calls),
        }

    def step(self, action: Action) -> None:
        if action.name == "up":
            self.floor = min(self.floor + 1, FLOORS - 1)
        elif action.name == "down":
            self.floor = max(self.floor - 1, 0)
        elif action.name == "open" and self.floor in self.calls:
            self.calls.remove(self.floor)
            self.score += 1
        if self.chance.random() < 0.3:
            self.calls.add(self.chance.randrange(FLOORS))

    def scene(self) -> dict[str, object]:
        return {"floor": self.floor, "calls": sorted(self.calls)}
