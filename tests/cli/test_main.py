import json
import subprocess
import sys

import click
import pytest

from brain.cli import COMMANDS, brain


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example(name):
    assert f"brain {name}" in brain.get_command(click.Context(brain), name).help


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "brain", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "click" in imports
    assert not any(heavy in imports for heavy in ("numpy", "zmq", "rich"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["trian"], "No such command 'trian'"),
        (["train", "nowhere", "-o", "m"], "nowhere"),
        (["train", ".", "-o", "m", "--learner", "knm"], "no learner named 'knm'"),
        (["train", ".", "-o", "m", "--set", "k"], "not KEY=VALUE"),
    ],
)
def test_a_mistake_is_one_line(cli, arguments, cause):
    (line,) = cli(*arguments, fails=True).stderr.splitlines()
    assert cause in line


def test_training_says_which_action_has_too_few_examples(cli, tmp_path):
    rows = [f"{x},dash" for x in range(2, 40)] + ["1,kick"] * 2
    (tmp_path / "moves.csv").write_text("\n".join(["distance,action", *rows, ""]))
    assert "too few examples of kick (2)" in cli("train", "moves.csv", "-o", "m").stderr
    assert (tmp_path / "m").exists()


def test_learners_lists_each_ones_settings(cli):
    listed = {
        each["name"]: each for each in json.loads(cli("learners", "--json").stdout)["learners"]
    }
    assert listed["knn"]["settings"]["k"]["default"] == 5
    assert "k=5" in cli("learners", "knn").stdout
