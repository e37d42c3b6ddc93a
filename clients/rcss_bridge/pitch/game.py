"""A match: commands take effect, bodies move, and the referee keeps the rules."""

from math import copysign
from random import Random

from ..field import (
    GOAL_POST,
    HALF_LENGTH,
    HALF_WIDTH,
    PENALTY_HALF_WIDTH,
    PENALTY_LINE,
    bearing,
    forward,
    other,
    polar,
)
from .physics import Ball, Figure, collide

_RESTARTS = ("kick_off", "kick_in", "free_kick", "corner_kick", "goal_kick")
_PAUSES = {"before_kick_off": 10, "goal": 50, "free_kick_fault": 30}
"""The cycles for which each stops the clock."""

_PATIENCE = 100
_CLEARANCE = 9.15


class Game:
    def __init__(self, cycles: int, seed: int) -> None:
        self.cycles = cycles
        self.rng = Random(seed)
        self.ball = Ball()
        self.figures: list[Figure] = []
        self.time = 0
        self.goals = {"l": 0, "r": 0}
        self.calls: list[str] = []
        """What the referee has said in the latest cycle."""
        self.started = False
        """Until it is set, the first kick-off waits."""
        self._state, self._side = "before_kick_off", ""
        self._waited = 0
        self._resting_place = 0j
        self._last_touch = "l"
        self._taker: Figure | None = None
        self._taker_ran = False

    @property
    def mode(self) -> str:
        return f"{self._state}_{self._side}" if self._side else self._state

    @property
    def over(self) -> bool:
        return self._state == "time_over"

    def obey(self, figure: Figure, name: str, params: dict[str, float]) -> bool:
        """Carry out a body command, and say whether it used up the player's cycle."""
        if name in ("dash", "dash_legs"):
            values, legs = list(params.values()), 1 if name == "dash" else 2
            figure.dash(sum(values[::2]) / legs, sum(values[1::2]) / legs)
            self._taker_ran |= figure is self._taker
        elif name == "turn":
            figure.turn(params["moment"], self.rng)
        elif name == "kick":
            allowed = self._state == "play_on" or (
                self._state in _RESTARTS and self._side == figure.side
            )
            if allowed and figure.kick(self.ball, params["power"], params["direction"], self.rng):
                self._kicked(figure)
        elif name == "move":
            if self._state not in ("before_kick_off", "goal"):
                return False
            x, y = (max(-60.0, min(params[key], 60.0)) for key in "xy")
            figure.put(complex(x, y) * forward(figure.side))
        return True

    def _kicked(self, figure: Figure) -> None:
        self._last_touch = figure.side
        if self._state in _RESTARTS:
            self._taker, self._taker_ran = figure, False
            self._call("play_on")
        elif figure is not self._taker:
            self._taker = None
        elif self._taker_ran:
            self._call("free_kick_fault", figure.side, self.ball.place)

    def step(self) -> None:
        self._waited += self.started
        for figure in self.figures:
            if self._state == "before_kick_off":
                figure.put(figure.place)
            figure.travel(self.rng)
            figure.breathe()
        if self._state in _PAUSES:
            if self._waited >= _PAUSES[self._state]:
                self._resume()
            return
        self.time += 1
        if self._state == "play_on":
            self.ball.travel(self.rng)
            collide([self.ball, *self.figures], self.rng)
            self._judge_ball()
        else:
            collide([*self.figures], self.rng)
            self._clear(other(self._side))
        if self._waited >= _PATIENCE:
            self._drop_ball()
        self._keep_time()

    def _resume(self) -> None:
        if self._state == "free_kick_fault":
            self._call("free_kick", other(self._side), self.ball.place)
            return
        side = other(self._side) if self._side else "r" if self.time else "l"
        self._call("kick_off", side, 0j)
        for figure in self.figures:
            if figure.place.real * forward(figure.side) > 0:
                figure.put(complex(0, figure.place.imag))

    def _judge_ball(self) -> None:
        x, y = self.ball.place.real, self.ball.place.imag
        awarded = other(self._last_touch)
        if abs(x) > HALF_LENGTH + Ball.radius:
            attacker = "l" if x > 0 else "r"
            if abs(y) < GOAL_POST:
                self.goals[attacker] += 1
                self._call("goal", attacker, self.ball.place)
                self.calls[-1] += f"_{self.goals[attacker]}"
            elif awarded == attacker:
                self._call("corner_kick", awarded, self._towards(HALF_LENGTH - 1, HALF_WIDTH - 1))
            else:
                self._call("goal_kick", awarded, self._towards(47, 9.16))
        elif abs(y) > HALF_WIDTH + Ball.radius:
            self._call("kick_in", awarded, self._towards(abs(x), HALF_WIDTH))
        elif abs(self.ball.place - self._resting_place) > 3:
            self._resting_place, self._waited = self.ball.place, 0

    def _towards(self, x: float, y: float) -> complex:
        """That point of the quarter in which the ball is."""
        return complex(copysign(x, self.ball.place.real), copysign(y, self.ball.place.imag))

    def _drop_ball(self) -> None:
        place = self.ball.place
        if abs(place.real) > PENALTY_LINE and abs(place.imag) < PENALTY_HALF_WIDTH:
            place = self._towards(PENALTY_LINE, PENALTY_HALF_WIDTH)
        self.calls.append("drop_ball")
        self._call("play_on", "", place)
        self._clear("lr")

    def _clear(self, sides: str) -> None:
        for figure in self.figures:
            offset = figure.place - self.ball.place
            if figure.side in sides and abs(offset) < _CLEARANCE:
                figure.put(self.ball.place + polar(_CLEARANCE, bearing(offset)))

    def _keep_time(self) -> None:
        if self.time >= self.cycles:
            self.calls.append("time_up")
            self._call("time_over")
        elif self.time == self.cycles // 2:
            self.calls.append("half_time")
            self._call("before_kick_off", "", 0j)
            for figure in self.figures:
                figure.rest()

    def _call(self, state: str, side: str = "", ball: complex | None = None) -> None:
        self._state, self._side, self._waited = state, side, 0
        self.calls.append(self.mode)
        if ball is not None:
            self.ball.put(ball)
            self._taker = None
        self._resting_place = self.ball.place
