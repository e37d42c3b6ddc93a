"""What one player knows, message by message, and the percept that this makes."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from brain import Situation, Turn, Value

from . import messages
from .commands import Hello
from .field import bearing, forward, other, polar, wrapped
from .messages import Seen, Sight

BASIC_FEATURES = (
    *("ball_distance", "ball_direction"),
    *("opponent_goal_distance", "opponent_goal_direction"),
    *("own_goal_distance", "own_goal_direction"),
)
_NEIGHBOURS = {
    team: [(f"{who}_distance", f"{who}_direction") for who in (team, f"second_{team}")]
    for team in ("teammate", "opponent")
}
FEATURES = (
    *BASIC_FEATURES,
    *("ball_distance_change", "ball_direction_change", "teammates_nearer_ball"),
    *(name for pairs in _NEIGHBOURS.values() for pair in pairs for name in pair),
    *("x", "y", "facing", "home_distance", "home_direction"),
    *("play_mode", "number", "stamina", "speed", "head_angle", "sight_age"),
)
PLACING_MODES = ("before_kick_off", "goal_ours", "goal_theirs")
"""The play modes in which a player may `move`."""

_NOTHING: dict[str, Value] = dict.fromkeys(FEATURES)
_GOAL = re.compile(r"goal_([lr])_([0-9]{1,4})")
_NOT_MODES = (
    *("half_time", "time_extended", "time_up", "drop_ball"),
    *("yellow_card", "red_card", "goalie_catch_ball"),
)
_LANDMARKS_USED = 5


class Senses:
    """Messages are kept as text, and parsed only when a percept is asked for."""

    def __init__(self, hello: Hello, side: str, number: int | None, mode: str) -> None:
        self.team = hello.team
        self.goalie = hello.goalie
        self.side = side
        self.number = number
        self.mode = by_role(mode, side)
        self.goals_for = self.goals_against = 0
        self.sent_off = False
        self.home: complex | None = None
        """Where it last placed itself."""
        self.cycle = 0
        """The count of sense_body messages. The server's own clock stops in stoppages."""
        self.sight_cycle: int | None = None
        self._see = self._body = self._body_at_sight = ""

    def hear(self, message: str) -> None:
        if message.startswith("(sense_body "):
            self._body = message
            self.cycle += 1
        elif message.startswith("(see "):
            self._see, self._body_at_sight, self.sight_cycle = message, self._body, self.cycle
        elif call := messages.referee_call(message):
            self._follow(call)
        elif score := messages.score(message):
            self.goals_for, self.goals_against = score

    def _follow(self, call: str) -> None:
        if goal := _GOAL.fullmatch(call):
            call = f"goal_{goal[1]}"
            if goal[1] == self.side:
                self.goals_for = int(goal[2])
            else:
                self.goals_against = int(goal[2])
        self.sent_off |= call == f"red_card_{self.side}_{self.number}"
        if not call.startswith(_NOT_MODES):
            self.mode = by_role(call, self.side)

    def identity(self) -> dict[str, object]:
        """Who it is, for an episode's meta."""
        who: dict[str, object] = {"team": self.team, "side": self.side, "number": self.number}
        return who | {"goalie": self.number} if self.goalie else who

    def may(self, command: str) -> bool:
        """Whether the server would run this body command now."""
        if command != "move" or self.mode in PLACING_MODES:
            return True
        return self.goalie and self.mode == "free_kick_ours"

    def did(self, command: str, params: Mapping[str, float]) -> None:
        if command == "move" and self.mode in PLACING_MODES:
            self.home = complex(params["x"], params["y"])

    @property
    def has_finished(self) -> bool:
        """The server says no more to a player that it has sent off."""
        return self.mode == "time_over" or self.sent_off

    @property
    def time(self) -> int:
        return messages.time_of(self._body) or 0

    @property
    def body(self) -> messages.Body | None:
        return messages.body(self._body)

    def turn(self, truth: dict[str, Any] | None = None) -> Turn:
        """The percept now. Its scene holds the players in sight, or the `truth` if one is known."""
        percept = _NOTHING.copy()
        percept["play_mode"], percept["number"] = self.mode, self.number
        percept["sight_age"] = self.cycle - (self.sight_cycle or 0)
        if body := self.body:
            percept["stamina"], percept["speed"], percept["head_angle"] = body[2:]
        if self._body_at_sight is not self._body:
            body = messages.body(self._body_at_sight)
        neck = body.head_angle if body else 0.0

        sight = messages.sight(self._see)
        self._add_ball_and_goals(percept, sight, neck)
        self._add_place(percept, sight, neck)
        players = self._add_players(percept, sight, neck)
        scene = {"time": self.time, "score": [self.goals_for, self.goals_against]}
        return Turn(Situation(percept), scene=scene | (truth or {"seen": players}))

    def _add_ball_and_goals(self, percept: dict[str, Value], sight: Sight, neck: float) -> None:
        if ball := sight.ball:
            percept["ball_distance"] = ball.distance
            percept["ball_direction"] = wrapped(ball.direction + neck)
            percept["ball_distance_change"] = ball.distance_change
            percept["ball_direction_change"] = ball.direction_change
        for side, goal in sight.goals.items():
            name = "own_goal" if side == self.side else "opponent_goal"
            percept[f"{name}_distance"] = goal.distance
            percept[f"{name}_direction"] = wrapped(goal.direction + neck)

    def _add_place(self, percept: dict[str, Value], sight: Sight, neck: float) -> None:
        located = _locate(sight.landmarks)
        if located is None:
            return
        place, gaze = located
        place *= forward(self.side)
        facing = wrapped(bearing(gaze * forward(self.side)) - neck)
        percept["x"], percept["y"] = round(place.real, 1), round(place.imag, 1)
        percept["facing"] = round(facing)
        if self.home is not None:
            percept["home_distance"] = round(abs(self.home - place), 1)
            percept["home_direction"] = round(wrapped(bearing(self.home - place) - facing))

    def _add_players(
        self, percept: dict[str, Value], sight: Sight, neck: float
    ) -> list[tuple[float, float, int]]:
        """Also returns each one's distance, direction and team: 1 ours, -1 theirs, 0 unknown."""
        players = sorted(
            (seen.distance, wrapped(seen.direction + neck), self._allegiance(team))
            for team, seen in sight.players
            if seen.distance is not None
        )
        teammates = [player for player in players if player[2] > 0]
        opponents = [player for player in players if player[2] < 0]
        for names, found in zip(_NEIGHBOURS.values(), (teammates, opponents), strict=True):
            for (distance, direction), player in zip(names, found, strict=False):
                percept[distance], percept[direction], _ = player
        if sight.ball and (reach := sight.ball.distance) is not None:
            ball = polar(reach, sight.ball.direction + neck)
            percept["teammates_nearer_ball"] = sum(
                abs(polar(distance, direction) - ball) < reach
                for distance, direction, _ in teammates
            )
        return players

    def _allegiance(self, team: str | None) -> int:
        return 0 if team is None or not self.team else 1 if team == self.team else -1


@lru_cache(maxsize=256)
def by_role(mode: str, side: str) -> str:
    """`kick_in_l` is `kick_in_ours` to the left team, so that a model plays on either side."""
    for suffix, role in ((f"_{side}", "_ours"), (f"_{other(side)}", "_theirs")):
        if mode.endswith(suffix):
            return mode.removesuffix(suffix) + role
    return mode


def _locate(landmarks: list[tuple[complex, str]]) -> tuple[complex, complex] | None:
    """The place and gaze that best lay the landmarks as seen over where they stand."""
    count = 0
    stands = looks = products = 0j
    for stand, text in landmarks[:: len(landmarks) // _LANDMARKS_USED or 1]:
        seen: Seen | None = messages.measures(text)
        if seen is not None and seen.distance is not None:
            look = polar(seen.distance, seen.direction)
            count += 1
            stands += stand
            looks += look
            products += stand * look.conjugate()
    gaze = products * count - stands * looks.conjugate()
    if count < 2 or abs(gaze) < 1:
        return None
    gaze /= abs(gaze)
    return (stands - gaze * looks) / count, gaze
