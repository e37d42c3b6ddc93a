"""The pitch as text, for a person at the keyboard."""

from typing import Any

from brain import Meta

from .field import GOAL_POST, HALF_LENGTH, HALF_WIDTH

_COLUMNS, _ROWS = 71, 17
_ARROWS = "→↘↓↙←↖↑↗"


def picture(scene: dict[str, Any], meta: Meta) -> str:
    """Only the built-in pitch tells where everybody is; a real server gives just the score."""
    heading = "cycle {}   {} : {}".format(scene["time"], *scene["score"])
    if "ball" not in scene:
        return heading
    cells = [[" "] * _COLUMNS for _ in range(_ROWS)]

    def put(x: float, y: float, mark: str) -> None:
        cells[_cell(y / HALF_WIDTH, _ROWS)][_cell(x / HALF_LENGTH, _COLUMNS)] = mark

    for x, y, _, team, _ in scene["players"]:
        put(x, y, "+" if team > 0 else "x")
    put(scene["ball"][0], scene["ball"][1], "o")
    for x, y, facing, team, number in scene["players"]:
        if team > 0 and number == meta.get("number"):
            put(x, y, _ARROWS[round(facing / 45) % 8])
    goal = range(_cell(-GOAL_POST / HALF_WIDTH, _ROWS), _cell(GOAL_POST / HALF_WIDTH, _ROWS) + 1)
    rows = ["".join(row).join("::" if n in goal else "||") for n, row in enumerate(cells)]
    edge = "-" * (_COLUMNS + 2)
    return "\n".join(
        [f"{heading}   You are the arrow, and attack to the right.", edge, *rows, edge]
    )


def _cell(share: float, cells: int) -> int:
    """From -1 at one edge to 1 at the other."""
    return round((max(-1, min(share, 1)) + 1) / 2 * (cells - 1))
