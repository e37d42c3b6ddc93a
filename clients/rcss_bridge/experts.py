"""Scripted players. Each reads only the percept, as its clone will."""

from brain import Action, AnyPolicy, Decision, Percept, Reactive, Situation

from .field import FORMATION
from .senses import PLACING_MODES

REACH = 1.0
"""The server ignores a kick from beyond 1.085 m."""

_SEARCH = Action("turn", {"moment": 40})


def _number(percept: Percept, name: str) -> float | None:
    value = percept[name]
    return None if value is None else float(value)


def _turn(moment: float) -> Action:
    return Action("turn", {"moment": moment})


def _dash(power: float) -> Action:
    return Action("dash", {"power": power})


def _kick(power: float, direction: float) -> Action:
    return Action("kick", {"power": power, "direction": direction})


def krislet(percept: Percept) -> Action:
    """Find the ball, run to it, and kick it at the goal."""
    distance, direction = _number(percept, "ball_distance"), _number(percept, "ball_direction")
    if distance is None or direction is None:
        return _SEARCH
    if distance > REACH:
        return _turn(direction) if direction else _dash(10 * distance)
    goal = _number(percept, "opponent_goal_direction")
    return _SEARCH if goal is None else _kick(100, goal)
