"""The ball and the players, moving by rcssserver's formulas for its default player type."""

from dataclasses import dataclass
from itertools import combinations
from random import Random
from typing import ClassVar

from ..field import bearing, polar, wrapped

FULL_STAMINA = 8000.0
KICKABLE_MARGIN = 0.7


def _clamped(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))


def _capped(vector: complex, length: float) -> complex:
    return vector if abs(vector) <= length else vector * length / abs(vector)


def _noise(rng: Random, most: float) -> complex:
    return polar(rng.random() * most, rng.random() * 360)


@dataclass(eq=False, slots=True)
class Mover:
    radius: ClassVar[float]
    decay: ClassVar[float]
    wobble: ClassVar[float]
    top_speed: ClassVar[float]
    top_acceleration: ClassVar[float]

    place: complex = 0j
    velocity: complex = 0j
    push: complex = 0j

    def put(self, place: complex) -> None:
        self.place, self.velocity, self.push = place, 0j, 0j

    def travel(self, rng: Random) -> None:
        velocity = self.velocity + _capped(self.push, self.top_acceleration)
        if velocity:
            velocity = _capped(velocity, self.top_speed)
            velocity += _noise(rng, self.wobble * abs(velocity))
            self.place += velocity
        self.velocity, self.push = velocity * self.decay, 0j


class Ball(Mover):
    radius, decay, wobble, top_speed, top_acceleration = 0.085, 0.94, 0.05, 3.0, 2.7


@dataclass(eq=False, slots=True)
class Figure(Mover):
    """A player's body."""

    radius, decay, wobble, top_speed, top_acceleration = 0.3, 0.4, 0.1, 1.05, 1.0

    team: str = ""
    side: str = "l"
    number: int = 1
    body: float = 0.0
    neck: float = 0.0
    stamina: float = FULL_STAMINA
    effort: float = 1.0
    recovery: float = 1.0

    def dash(self, power: float, direction: float) -> None:
        power = _clamped(power, 0, min(100, self.stamina + 50))
        self.stamina = max(0.0, self.stamina - power)
        direction = _clamped(direction, -180, 180)
        aside = abs(direction) / 90
        rate = 1 - 0.6 * aside if aside <= 1 else 0.4 + 0.3 * (aside - 1)
        self.push = polar(power * 0.006 * self.effort * rate, self.body + direction)

    def turn(self, moment: float, rng: Random) -> None:
        moment = _clamped(moment, -180, 180) * rng.uniform(0.9, 1.1)
        self.body = wrapped(self.body + moment / (1 + 5 * abs(self.velocity)))

    def turn_neck(self, moment: float) -> None:
        self.neck = _clamped(self.neck + _clamped(moment, -180, 180), -90, 90)

    def kick(self, ball: Ball, power: float, direction: float, rng: Random) -> bool:
        """Whether the ball was within reach."""
        offset = ball.place - self.place
        gap = (abs(offset) - self.radius - ball.radius) / KICKABLE_MARGIN
        if gap > 1:
            return False
        power = _clamped(power, -100, 100)
        awkward = 0.25 * (abs(wrapped(bearing(offset) - self.body)) / 180 + gap)
        aim = self.body + _clamped(direction, -180, 180)
        ball.push += polar(power * 0.027 * (1 - awkward), aim)
        ball.push += _noise(rng, 0.001 * power * (1 + awkward + 0.5 * abs(ball.velocity) / 2.82))
        return True

    def breathe(self) -> None:
        if self.stamina <= 2400:
            self.recovery = max(0.5, self.recovery - 0.002)
            self.effort = max(0.6, self.effort - 0.005)
        elif self.stamina >= 4800:
            self.effort = min(1.0, self.effort + 0.01)
        self.stamina = min(FULL_STAMINA, self.stamina + 45 * self.recovery)

    def rest(self) -> None:
        self.stamina, self.effort, self.recovery = FULL_STAMINA, 1.0, 1.0


def collide(movers: list[Mover], rng: Random) -> None:
    """Set overlapping bodies just touching, and let them rebound."""
    hit: dict[Mover, None] = {}
    for one, another in combinations(movers, 2):
        apart, touching = another.place - one.place, one.radius + another.radius
        if abs(apart) < touching:
            middle = one.place + apart / 2
            half = polar(touching / 2 + 1e-6, bearing(apart) if apart else rng.random() * 360)
            one.place, another.place = middle - half, middle + half
            hit[one] = hit[another] = None
    for mover in hit:
        mover.velocity *= -0.1
