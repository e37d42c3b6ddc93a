from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, cast

import click

from brain import Meta, Options, WorldClient

from .experts import Toggle
from .world import ObstacleWorld, Wall

EXPERTS = {"toggle": Toggle()}
KEYS = {"up": "forward", "down": "backward", "left": "left", "right": "right", "r": "reverse"}

_SQUARES_IN_VIEW = 7
"""To each side of the robot, so that the picture fits a terminal of 24 lines."""


class ObstacleClient(WorldClient):
    name = "obstacle"
    summary = "A robot in a maze, with a noisy sonar, a touch sensor and a useless microphone."
    measure = "squares visited"
    experts = EXPERTS
    drawing = Path(__file__).with_name("drawing.js")
    keys = KEYS

    def options(self, command: Literal["play", "record"]) -> Sequence[click.Option]:
        size = click.Option(
            ["--size"], type=click.IntRange(5, 500), metavar="N", default=50, help="A maze's side."
        )
        return [*super().options(command), size]

    def world(self, seed: int, options: Options) -> ObstacleWorld:
        return ObstacleWorld(seed, options["size"])

    def picture(self, scene: Any, meta: Meta) -> str:
        inside = range(cast(int, meta["size"]))
        walls = cast(list[list[int]], meta["walls"])
        blocked = {square for wall in walls for square in Wall(*wall).squares()}

        def letter(x: int, y: int) -> str:
            if [x, y] == scene["at"]:
                return ">v<^"[int(scene["heading"])]
            return "." if x in inside and y in inside and (x, y) not in blocked else "#"

        columns, rows = (
            range(at - _SQUARES_IN_VIEW, at + _SQUARES_IN_VIEW + 1) for at in scene["at"]
        )
        return "\n".join(" ".join(letter(x, y) for x in columns) for y in rows)
