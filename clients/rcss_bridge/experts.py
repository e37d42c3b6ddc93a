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


class KrisletIfLastDashed:
    """Krislet, but it turns instead of kicking if it has just dashed. Its memory is that fact."""

    def begin(self, seed: int) -> bool:
        return False

    def choose(self, memory: bool, seen: Situation) -> Decision:
        action = krislet(seen.percept)
        return Decision(_SEARCH if memory and action.name == "kick" else action)

    def advance(self, memory: bool, seen: Situation, taken: Action | None) -> bool:
        return memory if taken is None else taken.name == "dash"


def passer(percept: Percept) -> Action:
    """Hold a place in the formation, chase when no team-mate is nearer, and pass forwards."""
    if percept["play_mode"] in PLACING_MODES:
        home = FORMATION[(int(percept["number"] or 1) - 1) % len(FORMATION)]
        return Action("move", {"x": home.real, "y": home.imag})
    distance, direction = _number(percept, "ball_distance"), _number(percept, "ball_direction")
    if distance is not None and direction is not None:
        if distance <= REACH:
            return _with_the_ball(percept)
        if not percept["teammates_nearer_ball"]:
            return _run(direction, 100)
    away, way_home = _number(percept, "home_distance"), _number(percept, "home_direction")
    if direction is not None and away is not None and way_home is not None and away > 10:
        return Action("dash", {"power": 60, "direction": way_home})
    return _turn(60 if direction is None else direction)


def _run(direction: float, power: float) -> Action:
    if abs(direction) > 10:
        return _turn(direction)
    return Action("dash", {"power": power, "direction": 0})


def _with_the_ball(percept: Percept) -> Action:
    goal = _number(percept, "opponent_goal_direction")
    if goal is None:
        return _turn(60)
    distance, mate = _number(percept, "teammate_distance"), _number(percept, "teammate_direction")
    can_shoot = (_number(percept, "opponent_goal_distance") or 0) < 30
    if can_shoot or distance is None or mate is None or distance < 5:
        return _kick(100, goal)
    return _kick(3 * distance, mate)  # the ball stops just beyond the team-mate


EXPERTS: dict[str, AnyPolicy] = {
    "krislet": Reactive(krislet),
    "krislet-if-last-dashed": KrisletIfLastDashed(),
    "passer": Reactive(passer),
}
