from pathlib import Path
from typing import Any

from brain import Meta, Options, WorldClient

from .expert import Attendant
from .world import FLOORS, Building

EXPERTS = {"attendant": Attendant()}
KEYS = {"up": "up", "down": "down", "o": "open", "space": "wait"}


class LiftClient(WorldClient):
    name = "lift"
    summary = "A lift that answers calls from eight floors."
    measure = "calls answered"
    steps = 300
    experts = EXPERTS
    keys = KEYS
    drawing = Path(__file__).with_name("drawing.js")

    def world(self, seed: int, options: Options) -> Building:
        return Building(seed)

    def picture(self, scene: Any, meta: Meta) -> str:
        return "\n".join(
            f"{floor} |{'#' if floor == scene['floor'] else ' '}| {'*' * (floor in scene['calls'])}"
            for floor in reversed(range(FLOORS))
        )
