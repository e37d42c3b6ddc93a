"""The pitch and its landmarks. A point is a complex number: x towards the right goal, y down."""

from cmath import phase, rect
from math import degrees, radians

HALF_LENGTH = 52.5
HALF_WIDTH = 34.0
GOAL_POST = 7.01
PENALTY_LINE = 36.0
PENALTY_HALF_WIDTH = 20.16
SIDES = {"l": "left", "r": "right"}


def _landmarks() -> dict[str, complex]:
    """In the order in which the server lists them, more or less, and by their short names."""
    marks = {"f c": 0j, "f c t": -HALF_WIDTH * 1j, "f c b": HALF_WIDTH * 1j}
    edges = (("t", -1), ("b", 1))
    for side, x in (("r", 1), ("l", -1)):
        marks[f"g {side}"] = complex(x * HALF_LENGTH, 0)
        marks[f"f p {side} c"] = complex(x * PENALTY_LINE, 0)
        marks[f"f {side} 0"] = complex(x * (HALF_LENGTH + 5), 0)
        for edge, y in edges:
            marks[f"f {side} {edge}"] = complex(x * HALF_LENGTH, y * HALF_WIDTH)
            marks[f"f g {side} {edge}"] = complex(x * HALF_LENGTH, y * GOAL_POST)
            marks[f"f p {side} {edge}"] = complex(x * PENALTY_LINE, y * PENALTY_HALF_WIDTH)
            marks[f"f {edge} 0"] = complex(0, y * (HALF_WIDTH + 5))
            for metres in (10, 20, 30):
                marks[f"f {side} {edge} {metres}"] = complex(x * (HALF_LENGTH + 5), y * metres)
            for metres in (10, 20, 30, 40, 50):
                marks[f"f {edge} {side} {metres}"] = complex(x * metres, y * (HALF_WIDTH + 5))
    return marks


LANDMARKS = _landmarks()

FORMATION = (
    *(-10 + 0j, -20 - 14j, -20 + 14j, -34 - 7j, -34 + 7j, -4 - 20j),
    *(-4 + 20j, -22 + 0j, -36 - 22j, -36 + 22j, -49 + 0j),
)
"""Kick-off places by shirt number, ordered so that a team of any size is spread sensibly."""


def other(side: str) -> str:
    return "r" if side == "l" else "l"


def forward(side: str) -> int:
    """The factor between the server's points and a team's own, in which it attacks +x."""
    return 1 if side == "l" else -1


def wrapped(angle: float) -> float:
    """The same angle, between -180 and 180 degrees."""
    return angle if -180 <= angle <= 180 else (angle + 180) % 360 - 180


def bearing(offset: complex) -> float:
    return degrees(phase(offset))


def polar(length: float, angle: float) -> complex:
    return rect(length, radians(angle))
