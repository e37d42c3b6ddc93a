"""Against rcssserver itself, where it is installed."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import brain
from benchmarks.soccer.processes import (
    REAL,
    play_alone,
    received,
    recording_proxy,
    recording_server,
    series,
)
from brain import Action, LocalAgent, Reactive
from brain.clients.rcss_bridge import messages, network
from brain.clients.rcss_bridge.commands import BODY_COMMANDS
from brain.clients.rcss_bridge.experts import krislet
from brain.clients.rcss_bridge.logs.matchlog import Shirt
from brain.clients.rcss_bridge.matches.match import OutsideTeam, stage
from brain.clients.rcss_bridge.matches.rcssserver import Rcssserver
from brain.clients.rcss_bridge.team import Team

pytestmark = pytest.mark.skipif(not shutil.which("rcssserver"), reason="rcssserver is not on PATH")


@pytest.fixture(scope="module")
def expert_goals():
    return series("krislet", "--matches", 10, *REAL)["home"]["goals"]


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """Of the Java Krislet where its logs are at hand, or else of ours."""
    folder = tmp_path_factory.mktemp("clone")
    traces = Path(os.environ.get("BRAIN_DATA", folder), "soccer/java-krislet/classic")
    steps = [["train", traces, "-o", "krislet.pkl"]]
    if not traces.exists():
        steps = [["record", "soccer", "--expert=krislet", "-ot"], ["train", "t", "-okrislet.pkl"]]
    for step in steps:
        subprocess.run([sys.executable, "-m", "brain", *step], cwd=folder, check=True)
    return folder / "krislet.pkl"


def steps_in(traces):
    return [step for episode in brain.read(traces) for step in episode.steps]


@pytest.mark.timeout(1200)
def test_a_served_clone_scores_as_its_expert_does(clone, expert_goals, tmp_path):
    with recording_server(clone, tmp_path) as address:
        played = [play_alone(Rcssserver(6000), side, "--connect", address) for side in "lr" * 5]
    assert [match["side"] for match in played] == ["left", "right"] * 5
    assert sum(match["goals_for"] for match in played) >= 0.95 * expert_goals > 170
    assert len(steps_in(tmp_path)) == sum(match["decisions"] for match in played)


def test_a_served_clone_plays_in_real_time(clone, tmp_path):
    with recording_server(clone, tmp_path / "out") as address:
        server = Rcssserver(60, real_time=True, logs=tmp_path / "logs")
        played = play_alone(server, "l", "--connect", address)
    assert len(steps_in(tmp_path / "out")) == played["decisions"]
    assert "dash" in [name for _, name, _ in received(tmp_path / "logs")[Shirt("Brain", 1)]]


def test_the_built_in_pitch_gives_as_many_goals(expert_goals):
    assert series("krislet")["home"]["goals"] == pytest.approx(expert_goals, rel=0.15)


@pytest.mark.parametrize("version", [7, 8, 13, 14, 17, 18, 19])
def test_the_server_accepts_every_command_in_each_version(version, monkeypatch):
    heard, percepts = [], []
    text_of = messages.text_of
    monkeypatch.setattr(messages, "text_of", lambda sent: heard.append(sent) or text_of(sent))

    def each_in_turn(percept):
        percepts.append(percept)
        name = list(BODY_COMMANDS)[len(percepts) % len(BODY_COMMANDS)]
        return Action(name, dict.fromkeys(BODY_COMMANDS[name], -1e9) | {"foul": 1, "neck": 1e-3})

    team = Team.of("A", LocalAgent(Reactive(each_in_turn)), 1, version=version, view="wide")
    with closing(Rcssserver(40)) as server:
        stage(server, team, None, side="l", seed=0)
    assert len(percepts) > 2 * len(BODY_COMMANDS)
    assert percepts[0]["stamina"] == 8000
    assert not [
        sent for sent in heard if re.match(rb"\((error|warning) (illegal|unknown|mess)", sent)
    ]


def test_the_proxy_and_the_match_logs_give_the_same_lessons(tmp_path):
    with (
        closing(Rcssserver(1000, logs=tmp_path / "it's logs")) as server,
        recording_proxy(server.address, tmp_path / "traces") as entrance,
    ):
        command = f"'{sys.executable}' -m brain play soccer --expert krislet --players 2"
        team = OutsideTeam("Brain", f"{command} --server {network.spelt(entrance)}", 2, False)
        stage(server, team, None, side="r", seed=0)
    overheard, rebuilt = (
        [str(s.action) == str(krislet(s.seen.percept)) for s in steps if s.scene["time"]]
        for steps in (steps_in(tmp_path / "traces"), steps_in(tmp_path / "it's logs"))
    )
    assert len(overheard) > 1000
    assert all(overheard)
    assert sum(rebuilt) > 0.95 * len(overheard)


def test_a_stopped_series_stops_its_server():
    command = [sys.executable, "-m", "brain", "soccer", "match", *REAL]
    team = "team:sh -c 'sleep 1; echo {port} >&2'"
    with subprocess.Popen([*command, team], stderr=subprocess.PIPE, text=True) as match:
        port = next(int(line) for line in match.stderr if line.strip().isdecimal())
        match.send_signal(signal.SIGTERM)
        assert match.wait() == 130
    network.bound((network.LOOPBACK, port)).close()  # it raises if the port is still taken
