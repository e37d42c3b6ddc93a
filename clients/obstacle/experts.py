"""The thesis's expert for the maze."""

from typing import cast

from brain import Action, Decision, Situation

from .world import ObstacleWorld

_GO = {name: Decision(Action(name)) for name in ObstacleWorld.actions}
_OTHER_TURN = {"left": "right", "right": "left"}


class Toggle:
    """Algorithm 1: near a wall it turns, right and left by turns. Its memory is the next turn."""

    def begin(self, seed: int) -> str:
        return "right"

    def choose(self, memory: str, seen: Situation) -> Decision:
        sonar = cast(float, seen.percept["sonar"])
        if sonar < 1:
            return _GO["backward"]
        if sonar < 2:
            return _GO["reverse"]
        return _GO[memory if sonar < 3 else "forward"]

    def advance(self, memory: str, seen: Situation, taken: Action | None) -> str:
        return _OTHER_TURN.get(taken.name, memory) if taken else memory
