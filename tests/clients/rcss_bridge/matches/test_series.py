import json
import os
import shlex
import sys
from random import Random

import pytest

from brain.clients.rcss_bridge.matches.match import Result
from brain.clients.rcss_bridge.matches.series import summary


def results(scores):
    return [Result("left", ours, theirs, 6000, 0, 0) for ours, theirs in scores]


def test_the_interval_of_goals_is_students():
    report = summary(results([(4, 1), (6, 6), (8, 2)]))
    assert report["goals_per_match_95"] == pytest.approx([1.03, 10.97], abs=0.01)
    assert (report["goal_share"], report["wins"]) == (18 / 27, 2)


def test_the_interval_of_the_share_holds_the_truth_19_times_in_20():
    rng = Random(0)
    held = 0
    for _ in range(400):
        scores = [(rng.randint(2, 10), rng.randint(0, 8)) for _ in range(10)]
        low, high = summary(results(scores))["goal_share_95"]
        held += low <= 0.6 <= high
    assert 368 <= held <= 392


def test_one_goalless_match_has_no_share_and_no_interval():
    report = summary(results([(0, 0)]))
    assert report["goal_share"] is report["goals_per_match_95"] is None


def test_a_series_swaps_sides(cli):
    how = "--matches=2", "--cycles=400", "--json"
    report = json.loads(cli("soccer", "match", "krislet", "passer", *how).stdout)
    assert [match["side"] for match in report["matches"]] == ["left", "right"]
    assert report["away"]["goals"] == sum(match["goals_against"] for match in report["matches"])
    assert report["home"]["decisions"] > 400


def test_an_outside_team_is_started_and_plays(cli):
    team = f"team:{shlex.quote(sys.executable)} -m brain play soccer --expert krislet"
    team += " --server {host}:{port} --team {team}"
    printed = cli("soccer", "match", team, "--matches=1", "--cycles=600").stdout
    assert printed.startswith(("Scores: 1-0", "Scores: 2-0"))


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["nobody"], "neither a model file nor an expert"),
        (["player:java Krislet"], "Write {port}"),
        ([f"player:{shlex.quote(sys.executable)} -c exit(1) {{port}}"], "only 0 of 1 players"),
        (["krislet", "--on=rcssserver"], "rcssserver is not on PATH"),
    ],
)
def test_mistakes_are_named(cli, arguments, complaint):
    done = cli("soccer", "match", *arguments, fails=True, env=os.environ | {"PATH": ""})
    assert complaint in done.stderr
