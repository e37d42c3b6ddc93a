"""Files of trace format 1 open in every later version. Never write these samples again."""

from pathlib import Path

import pytest

import brain
from brain import Action, Situation, Step

SAMPLES = Path(__file__).parent / "format_1"

KICK = Step(
    Situation({"ball.distance": 0.7, "goal": None, "seen": True, "mode": "café"}),
    Action("turn", {"moment": 40}),
    intended=Action("kick", {"power": 100, "direction": -12.5}),
    tags={"phase": "play"},
    scene={"at": [1, 2]},
)
CORRECTED = Step(
    Situation({"ball.distance": 3}, options={"left": {"cost": 1}, "right": {"cost": None}}),
    None,
    "model",
    expert=Action("right"),
    intended=Action("left"),
)
TEXT = Step(Situation({"action": "007", "mode": "NA"}), Action("=1+1"))


@pytest.mark.parametrize("name", ["recorded.jsonl", "converted.jsonl", "converted.csv"])
def test_a_stored_trace_opens_whole(name, caplog):
    first, second = brain.read(SAMPLES / name)
    assert (list(first.steps), list(second.steps)) == ([KICK, CORRECTED], [TEXT])
    assert (first.meta, first.group) == ({"client": "maze", "map": ["#.", ".#"]}, "deal 7")
    assert (first.name, second.name, first.run) == ("0", "1", "b2495bc2fe5e4833")
    assert not caplog.records
