import ast
import json
import shutil
import subprocess
import sys

import pytest

import brain
from benchmarks.serving.harness import CHECKOUT, reserved_address
from benchmarks.serving.tally import Tally
from brain.server import Server

JAVASCRIPT = CHECKOUT / "examples/javascript"


def test_the_ten_line_client_plays_an_episode(serve, clone):
    script = CHECKOUT / "examples/ten_lines.py"
    printed = subprocess.check_output([sys.executable, script, serve(clone())], text=True)
    *answers, ended = map(ast.literal_eval, printed.splitlines())
    assert [answer["action"] for answer in answers] == ["left", "left", "right"]
    assert ended == {"episode": "walk"}
    assert len([line for line in script.read_text().splitlines()[1:] if line]) <= 10


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.skipif(
    not (JAVASCRIPT / "node_modules").exists(),
    reason="run `npm install --no-package-lock --prefix examples/javascript`",
)
def test_the_javascript_client_plays_through_a_restart(stack, tmp_path):
    address, local = stack.enter_context(reserved_address()), brain.LocalAgent(Tally())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    node = stack.enter_context(subprocess.Popen(["node", JAVASCRIPT / "play.js", address], **pipes))
    stack.callback(node.kill)
    expected = local.episode(seed=7)
    for last in (False, True):
        with Server(Tally(), bind=address, record=tmp_path):
            for x in range(120):
                print(json.dumps({"x": x}), file=node.stdin, flush=True)
                assert brain.Action.of(json.loads(node.stdout.readline())) == expected.act({"x": x})
            if last:
                node.stdin.close()
                assert node.wait() == 0
    assert [len(episode.steps) for episode in brain.read(tmp_path)] == [240]
