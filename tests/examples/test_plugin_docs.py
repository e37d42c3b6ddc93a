"""The tutorial and the plugins page, run as they are written."""

import os
import re
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LIFT = ROOT / "examples/lift"
TUTORIAL = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
PLUGINS = (ROOT / "docs/plugins.md").read_text(encoding="utf-8")


def listings(page):
    return dict(re.findall(r"^`([\w/.]+)`:\n\n```\w+\n(.*?)^```", page, re.DOTALL | re.MULTILINE))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


@pytest.fixture
def shell(tmp_path):
    """Run a script where Python finds some code and its entry points, as if pip had put them."""

    def run(script, code, pyproject):
        metadata = tmp_path / "site/plugin-1.dist-info"
        metadata.mkdir(parents=True)
        (metadata / "METADATA").write_text("Name: plugin\nVersion: 1\n")
        with (metadata / "entry_points.txt").open("w") as file:
            for group, entries in tomllib.loads(pyproject)["project"]["entry-points"].items():
                print(f"[{group}]", *map(" = ".join, entries.items()), sep="\n", file=file)
        paths = {
            "PYTHONPATH": f"{code}{os.pathsep}{metadata.parent}",
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        command = ["bash", "-e", "-c", f"trap 'kill $(jobs -p) 2>&- || true' EXIT\n{script}"]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | paths, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_tutorial_lists_the_example_package():
    files = listings(TUTORIAL)
    assert len(files) == 5
    for name, listed in files.items():
        assert (LIFT.parent / name).read_text() == listed


def test_the_tutorial_prints_what_it_says(shell, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    script = (
        "".join(blocks(TUTORIAL, "sh"))
        .replace("pip install ./lift\n", "")
        .replace("brain evaluate", "brain evaluate --folds 2 --jobs 1")
        .replace("brain serve", f"brain serve --bind {address}")
        .replace("--record played", f"--record played --connect {address}")
    )
    printed = shell(script, LIFT, (LIFT / "pyproject.toml").read_text())
    shown = blocks(TUTORIAL, "text")
    assert shown
    assert [block for block in shown if block not in printed] == []
    assert "royalblue" in (tmp_path / "replay.html").read_text(encoding="utf-8")


def test_the_plugins_pages_reader_learner_and_client_work_together(shell, tmp_path):
    for name, code in listings(PLUGINS).items():
        (tmp_path / name).write_text(code)
    (conformance,) = (code for code in blocks(PLUGINS, "python") if "check_learner" in code)
    (tmp_path / "conformance.py").write_text(conformance)
    (tmp_path / "walk.moves").write_text("0 right\n1 left\n" * 10)
    script = """
        python conformance.py
        brain train walk.moves -o habits.brain --learner habits
        brain explain habits.brain
        brain play corridor --model habits.brain
    """
    printed = shell(script, tmp_path, blocks(PLUGINS, "toml")[0])
    assert "After left, right." in printed
    assert printed.endswith("place  0\n")
