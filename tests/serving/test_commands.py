"""`brain serve`, `brain status` and `brain keys` as processes."""

import json
import pickle
import resource
import signal
import subprocess
import sys

import pytest

import brain
from benchmarks.serving import tally
from benchmarks.serving.harness import ANY_PORT, brain_serve
from brain.serving.protocol import RequestError


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_serves_a_users_own_code_and_stops_cleanly(tmp_path, number):
    (tmp_path / "mine.py").write_text("def rule(percept): return 'go', {'far': percept['x']}")
    with brain_serve("--model", "mine:rule", cwd=tmp_path, stderr=subprocess.PIPE) as server:
        with brain.connect(server.address, model="rule") as agent:
            assert agent.episode().act({"x": 2}) == brain.Action("go", {"far": 2})
        server.process.send_signal(number)
        assert server.process.wait() == 0
        assert "Stopped after" in server.process.stderr.read().splitlines()[-1]


@pytest.mark.parametrize(
    ("contents", "wanted"),
    [(None, "no such"), (b"", "empty"), (b"a,b\n", "not a brain"), (pickle.dumps({}), "pickle")],
)
def test_a_bad_model_file_is_one_line(cli, tmp_path, contents, wanted):
    if contents is not None:
        (tmp_path / "m.pkl").write_bytes(contents)
    assert wanted in cli("serve", "--model", "m.pkl", "--bind", ANY_PORT, fails=True).stderr


def test_a_busy_port_is_one_line_and_its_server_goes_on(cli, serve, tmp_path):
    address = serve()
    assert "is in use" in cli("serve", "--record", "out", "--bind", address, fails=True).stderr
    assert not list(tmp_path.glob("out/*"))
    brain.connect(address).close()


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_full_disk_is_an_error_and_no_step_is_dropped(tmp_path):
    unlimited = resource.RLIM_INFINITY
    with (
        brain_serve("--model", tally.SOURCE, "--record", tmp_path) as server,
        brain.connect(server.address) as agent,
    ):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1000, unlimited))
        remote, local = agent.episode(), brain.LocalAgent(tally.Tally()).episode()
        with pytest.raises(RequestError) as raised:
            for x in range(100):
                assert remote.act({"x": x}) == local.act({"x": x})
        assert raised.value.code == "cannot_record"
        assert str(tmp_path) not in str(raised.value)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        assert remote.act({"x": x}) == local.act({"x": x})
    assert [step.seen.percept["x"] for step in brain.read(tmp_path)[0].steps] == list(range(x + 1))


def test_keys_named_models_and_status_work_together(cli, clone, tmp_path):
    assert "keys/lab" in cli("keys", "lab").stdout
    brain.save(clone("r"), tmp_path / "k=1.brain")
    brain.save(clone("b"), tmp_path / "b.brain")
    arguments = ["--model", "k=1.brain", "--model", "blue=b.brain", "--keys", "keys/server"]
    with brain_serve(*arguments, cwd=tmp_path) as server:
        with brain.connect(server.address, model="blue", keys=tmp_path / "keys/lab") as agent:
            assert agent.episode().act({"x": 1}).name == "b"
        status = ["status", "--connect", server.address, "--keys", "keys/lab"]
        assert list(json.loads(cli(*status, "--json").stdout)["models"]) == ["k=1", "blue"]
        shown = cli(*status).stdout
    assert all(text in shown for text in ["a second", "p99", "1 live", "Errors    none"])


def test_serving_a_small_model_imports_nothing_heavy(clone, tmp_path):
    brain.save(clone(), tmp_path / "m")
    script = (
        "import sys, brain.cli.serve, brain.server\n"
        f"with brain.server.Server('m', bind='{ANY_PORT}'): print(*sys.modules)"
    )
    imported = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert not {"sklearn", "pgmpy", "pandas", "scipy", "numba", "lightgbm"} & set(imported.split())
