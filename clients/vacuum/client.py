import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, cast

import click

from brain import Meta, Options, Profile, SettingError, WorldClient

from .experts import EXPERTS
from .maps import DIRT, FLOOR, LONGEST_SIDE, START, WALL, Map, generate_map, read_map
from .world import VacuumWorld

KEYS = {
    **{arrow: arrow for arrow in ("up", "left", "down", "right")},
    **{"w": "up", "a": "left", "s": "down", "d": "right", "space": "stand"},
}


class VacuumClient(WorldClient):
    name = "vacuum"
    summary = "A cleaner on a grid, which senses walls and dirt in four directions."
    measure = "percent of the dirt cleaned"
    experts = EXPERTS
    drawing = Path(__file__).with_name("drawing.js")
    keys = KEYS

    def options(self, command: Literal["play", "record"]) -> Sequence[click.Option]:
        share: dict[str, Any] = {"type": click.FloatRange(0, 0.9), "metavar": "SHARE"}
        return [
            *super().options(command),
            click.Option(
                ["--map", "maps"],
                multiple=True,
                type=click.Path(exists=True, path_type=Path),
                help="A text map, or a folder of .txt maps, in place of generated ones. "
                "Each is played once, unless --episodes says otherwise.",
            ),
            click.Option(["--size"], default="10x10", metavar="WxH", help="Of generated maps."),
            click.Option(["--walls"], default=0.15, help="How much of them is wall.", **share),
            click.Option(["--dirt"], default=0.08, help="How much floor is dirty.", **share),
            click.Option(
                ["--islands/--clutter"],
                default=True,
                help="Keep blocks of wall apart, or let them form nooks and dead ends.",
            ),
        ]

    def schedule(self, options: Options, profile: Profile) -> Sequence[Options]:
        """From Python, `maps` may hold `Map`s as well as paths."""
        if not options["maps"]:
            return super().schedule(options, profile)
        each = [{**options, "map": layout} for given in options["maps"] for layout in _maps(given)]
        return [each[number % len(each)] for number in range(options["episodes"] or len(each))]

    def world(self, seed: int, options: Options) -> VacuumWorld:
        if "map" in options:
            return VacuumWorld(options["map"])
        kind = {name: options[name] for name in ("walls", "dirt", "islands")}
        return VacuumWorld(generate_map(seed, *_size(options["size"]), **kind))

    def picture(self, scene: Any, meta: Meta) -> str:
        layout = Map(tuple(cast(list[str], meta["map"])))
        grid = [list(row.replace(START, FLOOR)) for row in layout.rows]
        cleaned = int(scene["cleaned"], 16)
        for place, (x, y) in enumerate(layout.squares(DIRT)):
            if cleaned >> place & 1:
                grid[y][x] = FLOOR
        x, y = scene["at"]
        grid[y][x] = START
        edge = [WALL] * len(grid[0])
        return "\n".join(" ".join([WALL, *row, WALL]) for row in (edge, *grid, edge))


def _maps(given: Map | str | Path) -> list[Map]:
    if isinstance(given, Map):
        return [given]
    path = Path(given)
    files = sorted(path.glob("[!.]*.txt")) if path.is_dir() else [path]
    if not files:
        raise SettingError(f"{path}: the folder holds no .txt map. Name a map's file.")
    return [read_map(file) for file in files]


def _size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX]\s*(\d{1,9})\s*)?", text)
    width, height = (int(sides[1]), int(sides[2] or sides[1])) if sides else (0, 0)
    if min(width, height) < 1 or max(width, height) > LONGEST_SIDE:
        raise SettingError(
            f"--size {text!r:.40} does not fit. Write it like 10x14, each from 1 to {LONGEST_SIDE}."
        )
    return width, height
