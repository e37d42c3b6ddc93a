import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import brain
from brain import Action
from brain.playing import keyboard
from brain.playing.keyboard import first_key, typed_action

RECORD = ["record", "vacuum", "--expert", "keyboard", "-o", "mine"]


def actions(folder):
    return [[step.lesson.name for step in episode.steps] for episode in brain.read(folder)]


def key_names(typed):
    while typed:
        key, typed = first_key(typed)
        yield key


def test_arrows_are_read_in_both_of_a_terminals_modes():
    assert list(key_names("\x1b[A\x1bOB x\x1b[1;5C")) == ["up", "down", "space", "x", "right"]


def test_a_windows_console_gives_keys_and_arrows(monkeypatch):
    console = SimpleNamespace(getwch=iter("x\xe0K\0H\x03").__next__)
    monkeypatch.setitem(sys.modules, "msvcrt", console)
    monkeypatch.setitem(sys.modules, "termios", None)
    windows = SimpleNamespace(platform="win32", stdin=SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr(keyboard, "sys", windows)
    assert [first_key(keyboard._read_keys())[0] for _ in range(3)] == ["x", "left", "up"]
    with pytest.raises(KeyboardInterrupt):
        keyboard._read_keys()


@given(st.text())
def test_any_text_is_keys(typed):
    keys = list(key_names(typed))
    assert all(keys)
    assert bool(keys) == bool(typed)


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("PASS", Action("Pass")),
        ("q", Action("Q")),
        ("open door  by = -1.5 x=2", Action("open door", {"by": -1.5, "x": 2})),
    ],
)
def test_a_typed_action_may_have_any_case_and_parameters(line, meant):
    assert typed_action(line, ["Pass", "Q", "open door"]) == meant


@given(st.text("aA =-.19", min_size=1))
def test_any_line_is_one_of_the_choices_or_is_asked_again(line):
    with suppress(brain.SchemaError):
        assert typed_action(line, ["a", "1"]).name in ("a", "1")


def test_actions_without_keys_are_typed_and_a_typo_is_asked_again(cli, tmp_path):
    command = ["record", "gym", "--env", "Pendulum-v1", *RECORD[2:]]
    done = cli(*command, input="act torque=1.5\n\nakt torque=1\nAct torque=-2\nq\nact torque=0\n")
    (episode,) = brain.read(tmp_path / "mine")
    assert [step.action.params["torque"] for step in episode.steps] == [1.5, -2]
    assert "'akt' is not among" in done.stderr


def test_piped_keys_play_across_episodes_until_q(cli, tmp_path):
    done = cli(*RECORD, "--steps", 3, "--json", input="wD?\r\n:stand\n\x1b[Bqaaa")
    assert actions(tmp_path / "mine") == [["up", "right", "stand"], ["down"]]
    assert json.loads(done.stdout)["steps"] == 4


def test_no_keys_leave_no_trace(cli, tmp_path):
    assert json.loads(cli(*RECORD, "--json", input="").stdout)["episodes"] == 0
    assert not list((tmp_path / "mine").iterdir())


def test_a_person_who_quits_in_mid_round_still_gets_a_model(cli, tmp_path):
    done = cli(
        *["correct", "vacuum", "--expert", "keyboard", "-o", "me.brain", "--learner", "majority"],
        *["--episodes", 1, "--steps", 3, "--json"],
        input="www" + "ddd" + "d",
    )
    assert [each["labels"] for each in json.loads(done.stdout)["rounds"]] == [3, 6, 7]
    model = brain.load(tmp_path / "me.brain")
    assert set(model.schema.actions) == {"up", "right"}


def test_ctrl_c_on_a_terminal_loses_nothing_and_restores_it(tmp_path):
    termios = pytest.importorskip("termios")
    ours, theirs = os.openpty()
    before = termios.tcgetattr(theirs)
    command = [sys.executable, "-m", "brain", *RECORD]
    with subprocess.Popen(command, cwd=tmp_path, stdin=theirs, stderr=theirs) as game:
        screen = b""
        for awaited, keys in [(b"step 0", b"\x1b[Cs"), (b"step 2", b"")]:
            while awaited not in screen:
                screen += os.read(ours, 4096)
            os.write(ours, keys)
        game.send_signal(signal.SIGINT)
    assert b"@" in screen
    assert actions(tmp_path / "mine") == [["right", "down"]]
    assert termios.tcgetattr(theirs) == before
    os.close(ours)
    os.close(theirs)
