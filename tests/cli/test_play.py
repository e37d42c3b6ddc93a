import json
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

import brain

SHORT = ["--episodes", 2, "--steps", 30]


def steps_in(folder):
    return [step for episode in brain.read(folder) for step in episode.steps]


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(
        "def down(percept):\n    return 'down'\n\ndef broken(percept):\n    return percept['x']\n"
    )


def test_record_train_and_play_locally_and_over_the_socket(cli, tmp_path):
    recording = cli("record", "vacuum", "--expert", "wall-follower", "-o", "traces", *SHORT)
    assert "Recorded traces" in recording.stderr
    model = brain.train(brain.read(tmp_path / "traces"), "tree")
    brain.save(model, tmp_path / "clone.brain")
    play = ["play", "vacuum", *SHORT, "--compare", "wall-follower", "--json"]

    local = json.loads(cli(*play, "--model", "clone.brain").stdout)
    with brain.Server(model, bind="0") as server:
        remote = json.loads(cli(*play, "--connect", server.address, "--record", "played").stdout)
        unknown = cli(*play, "--connect", server.address, "--name", "other", fails=True)

    assert local == remote
    assert local["steps"] == local["comparison"]["expert"]["steps"] == 60
    assert [step.by for step in steps_in(tmp_path / "played")] == ["model"] * 60
    assert "other" in unknown.stderr
    recorded_seeds = {episode.meta["seed"] for episode in brain.read(tmp_path / "traces")}
    assert recorded_seeds.isdisjoint(run["seed"] for run in local["runs"])
    misfit = cli("play", "obstacle", "--model", "clone.brain", fails=True)
    assert "does not fit obstacle" in misfit.stderr


def test_recording_again_meets_new_worlds(cli, tmp_path):
    for _ in range(2):
        cli("record", "vacuum", "--expert", "zigzag", "-o", "traces", *SHORT)
    assert len({episode.group for episode in brain.read(tmp_path / "traces")}) == 4


def watched(*arguments):
    """The news that a browser gets of a short game."""
    command = [sys.executable, "-m", "brain", "play", "vacuum", "--watch", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, *map(str, SHORT)], **pipes) as game:
        url = game.stderr.readline().split()[-1]
        assert game.stdout.readline()  # the outcome does not wait for the browser
        news, browser = {"ending": None}, build_opener(ProxyHandler({}))
        while not news["ending"]:
            news = json.load(browser.open(f"{url}events?from=0"))
        game.communicate()
    assert game.returncode == 0
    return news


def test_watch_hands_every_step_and_the_outcome_to_a_browser():
    news = watched("--expert", "zigzag")
    assert sum("step" in event for event in news["events"]) == 60
    assert "60" in news["ending"]["outcome"]


def test_a_watched_comparison_marks_differences_and_records_no_labels(tmp_path):
    news = watched("--expert", "zigzag", "--compare", "fixed-sequence", "--record", tmp_path)
    steps = [event["step"] for event in news["events"] if "step" in event]
    differences = [step["action"] != step["expert"]["action"] for step in steps]
    assert [step["differs"] for step in steps] == differences
    assert any(differences)
    assert [step.expert for step in steps_in(tmp_path)] == [None] * 60


def test_a_users_function_is_an_example_only_as_an_expert(cli, tmp_path, mine):
    for role in ("expert", "model"):
        cli("play", "vacuum", f"--{role}", "mine:down", "--record", role, *SHORT)
        assert {step.by for step in steps_in(tmp_path / role)} == {role}


def test_corrections_are_recorded_beside_what_the_clone_did(cli, tmp_path, mine):
    correcting = ["--correct-with", "fixed-sequence", "--record", "fixes"]
    cli("play", "vacuum", "--model", "mine:down", *correcting, *SHORT)
    steps = steps_in(tmp_path / "fixes")
    assert {step.action.name for step in steps} == {"down"}
    assert [step.lesson.name for step in steps[:4]] == ["up", "up", "right", "right"]


def test_correct_starts_from_given_traces(cli, tmp_path):
    cli("record", "obstacle", "--expert", "toggle", "-o", "traces", *SHORT)
    rounds = ["--rounds", 2, "--learner", "tree", *SHORT]
    done = cli("correct", "obstacle", "traces", "--expert", "toggle", "-o", "clone.brain", *rounds)
    assert [line.split()[2] for line in done.stdout.splitlines()[1:4]] == ["60", "120", "180"]
    assert len(steps_in(tmp_path / "clone-traces")) == 120
    assert brain.load(tmp_path / "clone.brain").origin.learner == "tree"


def test_gym_takes_the_environment_from_the_model(cli, tmp_path, mine):
    (tmp_path / "skater.py").write_text("def right(percept):\n    return 2\n")
    lake = ["--env", "FrozenLake-v1", "--env-arg", "is_slippery=False"]
    cli("record", "gym", "--expert", "skater:right", *lake, "-o", "traces", *SHORT)
    brain.save(brain.train(brain.read(tmp_path / "traces"), "tree"), tmp_path / "clone.brain")
    cli("play", "gym", "--model", "clone.brain", "--record", "played", *SHORT)
    places = [step.seen.percept["obs"] for step in steps_in(tmp_path / "played")]
    assert places == ([0, 1, 2] + [3] * 27) * 2


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("play chess", "no client named 'chess'"),
        ("play --model a vacuum", "Name the client before its options"),
        ("play vacuum --expert zigzg", "zigzag, wall-follower"),
        ("play vacuum --expert zigzag --model a", "only one of"),
        ("play vacuum --expert zigzag --size big", "like 10x14"),
        ("play vacuum --model mine:down --correct-with zigzag", "--record"),
        ("play vacuum --expert mine:broken", "mine.py, line 5: KeyError: 'x'. The percept has"),
        ("record vacuum -o traces", "--expert"),
    ],
)
def test_a_mistake_is_one_line(cli, mine, command, complaint):
    (line,) = cli(*command.split(), fails=True).stderr.splitlines()
    assert complaint in line
