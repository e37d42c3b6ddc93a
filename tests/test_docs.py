"""The commands and code that the docs mark as tested are run, and every link is followed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import brain
from brain import plugins
from brain.cli import COMMANDS

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
EXAMPLE = re.compile(r"<!-- tested -->\n```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
WITH_EXAMPLES = [page for page in PAGES if EXAMPLE.search(page.read_text(encoding="utf-8"))]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, code in EXAMPLE.findall(page.read_text(encoding="utf-8")):
        runner = [sys.executable] if language == "python" else ["bash", "-e"]
        done = subprocess.run(
            [*runner, "-c", code],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{code}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_references_leave_nothing_out():
    commands, python, learners = (
        (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
        for page in ("commands", "python", "learners")
    )
    assert [name for name in COMMANDS if f"`brain {name}" not in commands] == []
    assert [name for name in brain.__all__ if not re.search(rf"[` ]{name}[`(]", python)] == []
    assert [name for name in plugins.names("learner") if f"`{name}`" not in learners] == []
