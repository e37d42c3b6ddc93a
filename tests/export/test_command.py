"""`brain export`, and what it refuses."""

import runpy

import pytest

import brain
from brain import Action, Episode, ModelError, SettingError, Situation, Step
from tests.export.running import assert_alike, in_python, served

STEPS = [
    Step(Situation.of({"wall": {"distance": far}}), Action("turn" if far < 3 else "walk"))
    for far in [1, 2, 5, 8] * 10
]


@pytest.fixture(scope="module")
def model():
    return brain.train([Episode(STEPS)], "tree")


def test_the_command_writes_a_clone_that_takes_the_nested_percept(cli, model, tmp_path):
    brain.save(model, tmp_path / "walker.brain")
    cli("export", "walker.brain", "-o", "game/walker.py")
    clone = runpy.run_path(tmp_path / "game/walker.py")["Clone"]()

    assert clone.act({"wall": {"distance": 1}}) == {"action": "turn", "params": {}}
    assert clone.act({"wall.distance": 9})["action"] == "walk"
    assert clone.act({"wall": {"distance": 9}}, legal=["turn"])["action"] == "turn"
    with pytest.raises(KeyError, match=r"wall\.distance"):
        clone.act({"wall": {"distanse": 1}})


@pytest.mark.parametrize("suffix", [".py", ".js", ".mjs", ".cs"])
def test_only_an_unedited_export_is_replaced(model, tmp_path, suffix):
    path = tmp_path / f"clone{suffix}"
    for _ in range(2):
        brain.export_source(model, path)
    for precious in (path.read_bytes() + b"\n", b"mine", b"\xff"):
        path.write_bytes(precious)
        with pytest.raises(SettingError, match="Name another file"):
            brain.export_source(model, path)
        assert path.read_bytes() == precious


def test_a_refusal_names_its_cause_and_writes_nothing(model, tmp_path):
    with pytest.raises(SettingError, match=r"\.py, \.js, \.mjs or \.cs"):
        brain.export_source(model, tmp_path / "clone.lua")
    with pytest.raises(ModelError, match="majority is not a program"):
        brain.export_source(brain.train([Episode(STEPS)], "majority"), tmp_path / "clone.py")
    assert not list(tmp_path.iterdir())


def test_krislet_is_short(data, tmp_path):
    episodes = brain.read(data / "soccer/java-krislet/classic")
    games = [(0, [(step.seen.percept, None, None) for step in each.steps]) for each in episodes]
    case = brain.train(episodes, "tree"), games

    assert_alike(*in_python([case], tmp_path), served(*case), "Krislet")
    assert len((tmp_path / "clone0.py").read_text().splitlines()) < 40
