"""Small games, each built around one idea. Each holds its own expert, as `expert(percept)`."""

import math
from random import Random

from brain import Action


class Game:
    steps = 200

    def __init__(self, seed):
        self.random, self.score, self.time = Random(seed), 0, 0
        self.start()

    def spot(self, size=100):
        return {"x": self.random.uniform(0, size), "y": self.random.uniform(0, size)}


def gap(a, b):
    return math.hypot(a["x"] - b["x"], a["y"] - b["y"])


class Tower(Game):
    """Shoot the weakest creep in range, which is named by its id."""

    def start(self):
        self.me, self.creeps = self.spot(), []

    def percept(self):
        return {"tower": dict(self.me), "creeps": [dict(each) for each in self.creeps]}

    def expert(self, percept):
        near = [each for each in percept["creeps"] if gap(each, percept["tower"]) < 40]
        if not near:
            return Action("wait")
        return Action("shoot", {"target": min(near, key=lambda each: each["hp"])["id"]})

    def step(self, action):
        for each in self.creeps:
            if each["id"] == action.params.get("target") and gap(each, self.me) < 40:
                each["hp"] -= 4
            each["x"] += 3
        self.score += sum(each["hp"] <= 0 for each in self.creeps)
        self.creeps = [each for each in self.creeps if each["hp"] > 0 and each["x"] < 100]
        if self.random.random() < 0.45:
            hp = self.random.uniform(5, 30)
            self.creeps.append({**self.spot(), "x": 0.0, "id": 1000 + self.time, "hp": hp})


class Healer(Game):
    """Allies are a map keyed by name. Heal the most hurt, with a big spell if many are low."""

    def start(self):
        self.allies = {}

    def percept(self):
        return {"allies": {name: dict(each) for name, each in self.allies.items()}}

    def expert(self, percept):
        allies = percept["allies"]
        name = min(allies, key=lambda name: allies[name]["hp"], default=None)
        if name is None or allies[name]["hp"] > 60:
            return Action("rest")
        return Action("heal", {"who": name, "spell": "big" if allies[name]["hp"] < 30 else "small"})

    def step(self, action):
        if ally := self.allies.get(action.params.get("who")):
            self.score += ally["hp"] <= 60 and (ally["hp"] < 30) == (
                action.params["spell"] == "big"
            )
            ally["hp"] += 40 if action.params["spell"] == "big" else 15
        for each in self.allies.values():
            each["hp"] -= self.random.uniform(0, 10)
        self.allies = {
            k: x for k, x in self.allies.items() if x["hp"] > 0 and self.random.random() > 0.03
        }
        if self.random.random() < 0.2:
            self.allies[f"unit{self.random.randrange(10**6)}"] = {
                "hp": 100.0,
                "level": self.time % 5,
            }


class Forager(Game):
    """Run from a wolf that is near, and else towards the nearest food."""

    def start(self):
        self.me = self.spot()
        self.things = [
            {**self.spot(), "kind": kind} for kind in ["food"] * 6 + ["wolf", "rock"] * 3
        ]

    def percept(self):
        self.random.shuffle(self.things)
        return {
            "me": dict(self.me),
            "things": [dict(x) for x in self.things if gap(x, self.me) < 70],
        }

    def expert(self, percept):
        me = percept["me"]
        wolves = [x for x in percept["things"] if x["kind"] == "wolf" and gap(x, me) < 12]
        food = [x for x in percept["things"] if x["kind"] == "food"]
        if not wolves and not food:
            return Action("wait")
        goal = min(wolves or food, key=lambda each: gap(each, me))
        scale = (-1 if wolves else 1) / gap(goal, me)
        return Action("move", {f"d{axis}": scale * (goal[axis] - me[axis]) for axis in "xy"})

    def step(self, action):
        for axis in "xy":
            self.me[axis] += 3 * max(-1, min(1, action.params.get(f"d{axis}", 0)))
        for each in self.things:
            if each["kind"] != "rock" and gap(each, self.me) < 3:
                self.score += 1 if each["kind"] == "food" else -3
                each |= self.spot()
            elif each["kind"] == "wolf":
                each |= {axis: (each[axis] + self.random.gauss(0.5, 1)) % 100 for axis in "xy"}


class Racer(Game):
    """Steer by the wrapped angle to the next gate, and brake in a sharp turn."""

    def start(self):
        self.car, self.gate, self.heading = self.spot(), self.spot(), 0.0

    def percept(self):
        return {"car": [*self.car.values()], "gate": [*self.gate.values()], "heading": self.heading}

    def expert(self, percept):
        (x, y), (to_x, to_y) = percept["car"], percept["gate"]
        angle = (
            math.degrees(math.atan2(to_y - y, to_x - x)) - percept["heading"] + 180
        ) % 360 - 180
        return Action("drive", {"steer": max(-1, min(1, angle / 40)), "brake": abs(angle) > 50})

    def step(self, action):
        self.heading = (self.heading + 25 * max(-1, min(1, action.params["steer"]))) % 360
        speed, angle = 1 if action.params["brake"] else 4, math.radians(self.heading)
        self.car = {
            "x": self.car["x"] + speed * math.cos(angle),
            "y": self.car["y"] + speed * math.sin(angle),
        }
        if gap(self.car, self.gate) < 4:
            self.score, self.gate = self.score + 1, self.spot()


class Miner(Game):
    """On an 11 x 11 map, walk to the nearest gem, across first."""

    def start(self):
        self.at, self.gems = (5, 5), set()
        self.fill()

    def fill(self):
        while len(self.gems) < 3:
            self.gems |= {(self.random.randrange(11), self.random.randrange(11))} - {self.at}

    def percept(self):
        cells = [[int((x, y) in self.gems) for x in range(11)] for y in range(11)]
        return {"x": self.at[0], "y": self.at[1], "map": cells}

    def expert(self, percept):
        cells = enumerate(percept["map"])
        gems = [
            (x - percept["x"], y - percept["y"])
            for y, row in cells
            for x, gem in enumerate(row)
            if gem
        ]
        across, down = min(gems, key=lambda gem: abs(gem[0]) + abs(gem[1]))
        return Action("right" if across > 0 else "left" if across else "down" if down > 0 else "up")

    def step(self, action):
        moves = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
        self.at = tuple(
            min(10, max(0, a + b)) for a, b in zip(self.at, moves[action.name], strict=True)
        )
        self.score += self.at in self.gems
        self.gems.discard(self.at)
        self.fill()


class Sheepdog(Game):
    """Keep to the middle of the flock, and bark when three or more are close."""

    def start(self):
        self.dog, self.sheep = self.spot(), [self.spot() for _ in range(self.random.randint(4, 20))]

    def percept(self):
        return {"dog": dict(self.dog), "sheep": [dict(each) for each in self.sheep]}

    def expert(self, percept):
        dog, sheep = percept["dog"], percept["sheep"]
        pull = {axis: sum(each[axis] for each in sheep) / len(sheep) - dog[axis] for axis in "xy"}
        params = {f"v{axis}": max(-1, min(1, 0.1 * pull[axis])) for axis in "xy"}
        return Action("run", {**params, "bark": sum(gap(x, dog) < 25 for x in sheep) >= 3})

    def step(self, action):
        middle = {axis: sum(x[axis] for x in self.sheep) / len(self.sheep) for axis in "xy"}
        close = sum(gap(x, self.dog) < 25 for x in self.sheep) >= 3
        self.score += gap(middle, self.dog) < 5 and action.params["bark"] == close
        for axis in "xy":
            self.dog[axis] += 5 * max(-1, min(1, action.params[f"v{axis}"]))
            for each in self.sheep:
                each[axis] = (each[axis] + self.random.gauss(0.5, 2)) % 100


class Sentry(Game):
    """The guard of `guard.py`, for 30 seconds."""

    steps = 460

    def __init__(self, seed):
        from benchmarks.games.guard import Arena, Guard

        self.arena, self.guard = Arena(seed), Guard()
        self.percept = self.arena.percept

    @property
    def score(self):
        return self.arena.score

    def expert(self, percept):
        return Action("act", self.guard.act(percept))

    def step(self, action):
        if not self.arena.finished:
            self.arena.step(action.params)


GAMES = {"guard": Sentry} | {
    each.__name__.lower(): each for each in (Tower, Healer, Forager, Racer, Miner, Sheepdog)
}
