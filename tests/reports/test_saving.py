import os
import subprocess
import sys

import pytest
from click.testing import CliRunner
from pgmpy.readwrite import BIFReader

import brain
from brain import Action, Episode, Situation, Step
from brain.cli import evaluate, explain, view

EVALUATE = "a.jsonl --learner majority --no-baselines --jobs 1 --folds 2 --report out.html"


@pytest.fixture(autouse=True)
def traces(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    steps = [Step(Situation({"x": "on"}), Action("ab"[n % 2])) for n in range(40)]
    brain.write([Episode(steps)], "a.jsonl")


@pytest.mark.parametrize(
    ("module", "arguments", "learner"),
    [
        (view, "a.jsonl -o out.html", None),
        (evaluate, EVALUATE, None),
        (explain, "a.brain --svg out.svg", "state-machine"),
        (explain, "a.brain --bif out.bif", "naive-bayes"),
    ],
)
def test_only_our_own_output_is_replaced(tmp_path, module, arguments, learner):
    if learner:
        brain.save(brain.train(brain.read("a.jsonl"), learner), "a.brain")
    output = tmp_path / arguments.split()[-1]
    for _ in range(2):
        CliRunner().invoke(module.command, arguments, catch_exceptions=False)
    assert output.suffix != ".bif" or BIFReader(str(output)).get_model().check_model()
    output.write_text("<svg>mine</svg>")
    with pytest.raises(brain.SettingError, match="brain did not write it"):
        CliRunner().invoke(module.command, arguments, catch_exceptions=False)
    assert output.read_text() == "<svg>mine</svg>"


def test_a_full_disk_leaves_the_old_page_whole(cli, tmp_path):
    resource = pytest.importorskip("resource")
    CliRunner().invoke(view.command, "a.jsonl", catch_exceptions=False)
    old = (tmp_path / "a.html").read_bytes()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    assert "cannot write" in cli("view", "a.jsonl", fails=True, preexec_fn=limit).stderr
    assert (tmp_path / "a.html").read_bytes() == old


def test_the_report_is_written_though_nobody_reads_the_tables(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run([sys.executable, "-m", "brain", "evaluate", *EVALUATE.split()], stdout=writer)
    os.close(writer)
    assert (tmp_path / "out.html").read_text().endswith("</html>")
