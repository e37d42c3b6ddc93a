"""The traces behind the tables: the authors' where a folder has them, else our own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import brain
from benchmarks.cloning import client_named, demonstrations
from benchmarks.papers.maps import DIRT_COUNT, OTHER_SHAPES
from brain import Action, Episode, Options, Percept, Situation
from brain.clients.rcss_bridge.senses import BASIC_FEATURES

_KICKABLE = 1.0


@dataclass(frozen=True)
class Source:
    generate: Callable[[], list[Episode]]
    folder: str = ""
    """Within the data folder. Without one, the traces are always our own."""
    reading: Mapping[str, object] = field(default_factory=dict)

    def path(self, data: Path | None) -> Path | None:
        found = data and self.folder and (data / self.folder).is_dir()
        return data / self.folder if data and found else None

    def episodes(self, data: Path | None) -> list[Episode]:
        path = self.path(data)
        return self.generate() if path is None else brain.read(path, options=self.reading)


def record(game: str, expert: str, options: Options, *, seed: int = 0) -> list[Episode]:
    return demonstrations(client_named(game), expert, options, seed)


def _seeing(episodes: list[Episode], view: Callable[[Percept], Percept]) -> list[Episode]:
    """With the thesis's features. Its tables hold out one player or one run at a time."""
    return [
        Episode([replace(step, seen=Situation(view(step.seen.percept))) for step in episode.steps])
        for episode in episodes
    ]


def _toggle() -> list[Episode]:
    episodes = record("obstacle", "toggle", {"episodes": 10, "steps": 2500})
    return _seeing(episodes, lambda percept: {"sonar": percept["sonar"]})


def _cartpole() -> list[Episode]:
    sides = {"0": Action("left"), "1": Action("right")}
    return [
        Episode([replace(step, action=sides[step.action.name]) for step in episode.steps])
        for episode in record("gym", "cartpole", {"episodes": 50, "steps": 200})
    ]


def _soccer(expert: str, view: Callable[[Percept], Percept]) -> list[Episode]:
    return _seeing(record("soccer", expert, {"players": 5, "opponent": expert, "matches": 2}), view)


def _ball_and_goals(percept: Percept) -> Percept:
    return {name: percept[name] for name in BASIC_FEATURES}


def _three_flags(percept: Percept) -> Percept:
    ball = percept["ball_distance"]
    return {
        "goal_seen": percept["opponent_goal_distance"] is not None,
        "ball_close": ball is not None and float(ball) <= _KICKABLE,
        "ball_seen": ball is not None,
    }


def _vacuum(expert: str) -> Source:
    generate = partial(record, "vacuum", expert, {"episodes": 7, "steps": 1000, "size": "8x8"})
    return Source(generate, f"vacuum/{expert}", {"codes": "1:stand,2:up,3:right,4:left,5:down"})


def _discrete_soccer(expert: str, folder: str) -> Source:
    generate = partial(_soccer, expert, _three_flags)
    return Source(generate, f"soccer-discrete/{folder}", {"codes": "1:turn,2:dash,3:kick"})


SOURCES = {
    "wall-follower": _vacuum("wall-follower"),
    "smart-wall-follower": _vacuum("smart-wall-follower"),
    "zigzag": _vacuum("zigzag"),
    "fixed-sequence": _vacuum("fixed-sequence"),
    "other-shapes": Source(
        partial(record, "vacuum", "wall-follower", {"maps": OTHER_SHAPES, "steps": 1000})
    ),
    "dirt-count": Source(
        partial(record, "vacuum", "dirt-count", {"maps": DIRT_COUNT, "steps": 100})
    ),
    "krislet": _discrete_soccer("krislet", "krislet"),
    "last-dashed": _discrete_soccer("krislet-if-last-dashed", "last-dashed"),
    "cartpole": Source(_cartpole, "cartpole", {"codes": "0:left,1:right"}),
    "toggle": Source(
        _toggle, "obstacle/toggle-sonar", {"codes": "1:backward,2:forward,3:left,4:reverse,5:right"}
    ),
    "soccer": Source(
        partial(_soccer, "krislet", _ball_and_goals),
        "soccer/java-krislet/classic",
        {"percept": "basic"},
    ),
}
