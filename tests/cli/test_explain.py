import json
from xml.etree import ElementTree

import pytest


def test_the_toggle_fits_in_ten_lines_and_has_a_diagram(cli, tmp_path):
    cli("record", "obstacle", "--expert", "toggle", "-o", "traces", "--episodes", 5)
    cli("train", "traces", "-o", "toggle.brain")
    about = json.loads(cli("explain", "toggle.brain", "--json", "--svg", "states.svg").stdout)
    assert len(cli("explain", "toggle.brain").stdout.splitlines()) <= 10
    assert "which of left and right came last" in about["lines"][0]
    assert about["features"] == ["sonar"]
    drawn = "".join(ElementTree.parse(tmp_path / "states.svg").getroot().itertext())
    assert all(state in drawn for state in about["diagrams"][0]["states"])
    assert "BIF cannot hold" in cli("explain", "toggle.brain", "--bif", "a.bif", fails=True).stderr


def test_krislet_reads_like_its_algorithm(cli, data):
    cli("train", data / "soccer/java-krislet/classic", "-o", "krislet.pkl")
    lines = [
        line.partition("#")[0].strip() for line in cli("explain", "krislet.pkl").stdout.splitlines()
    ]
    assert lines[:2] == [
        "No memory was found.",
        "if ball_distance is not observed: turn(moment = 40)",
    ]
    assert "else: kick(direction = opponent_goal_direction, power = 100)" in lines
    assert len(lines) == 7


@pytest.mark.parametrize(
    ("folder", "measure", "least"),
    [
        ("vacuum/zigzag", "accuracy", 0.995),
        ("obstacle/toggle-full", "macro_f1", 0.995),
        ("soccer/java-krislet/classic", "exact", 0.994),
    ],
)
def test_real_experts_are_cloned(cli, data, folder, measure, least):
    printed = cli("evaluate", data / folder, "--json", "--no-baselines", "--jobs", 1).stdout
    assert json.loads(printed)["results"][0][measure] >= least
