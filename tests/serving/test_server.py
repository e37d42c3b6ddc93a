"""What keeps a server running: limits, faults in policies, new models and the log."""

import logging
import pickle
import shutil
import sys
import time

import msgpack
import pytest
import zmq

import brain
from benchmarks.serving.harness import plain_socket
from benchmarks.serving.tally import Tally
from brain.serving.events import LINES_OF_A_KIND
from brain.serving.protocol import Limits


def act(step, x=1, episode="a", **more):
    return {"op": "act", "episode": episode, "step": step, "percept": {"x": x}, **more}


def test_a_message_past_the_limit_is_refused(serve, asker):
    ask = asker(serve())
    assert ask(act(0, "x" * 5_000_000))["error"]["code"] == "too_large"
    assert "action" in ask(act(0, "x" * 4_000_000))


def test_live_episodes_are_limited(serve, asker):
    ask = asker(serve(limits=Limits(episodes=2)))
    ask(act(0, episode="a")), ask(act(0, episode="b"))
    assert ask(act(0, episode="c"))["error"]["code"] == "too_many_episodes"
    assert "action" in ask(act(1, episode="a"))
    ask({"op": "end", "episode": "b"})
    assert "action" in ask(act(0, episode="c"))


def test_an_idle_episode_expires_and_is_not_restarted(serve, asker):
    ask = asker(serve(limits=Limits(idle_seconds=0.05)))
    ask(act(0))
    while ask({"op": "stats"})["episodes"]["live"]:
        time.sleep(0.02)
    error = ask(act(1))["error"]
    assert error["code"] == "unknown_episode"
    assert "expired" in error["message"]


class Touchy(Tally):
    def begin(self, seed):
        return 1 // (seed - 13)

    def choose(self, memory, seen):
        match seen.percept["x"]:
            case "raise":
                raise KeyError("oops")
            case "exit":
                sys.exit(1)
            case "illegal":
                return "z"
            case "infinite":
                return "a", {"power": float("inf")}
            case "nothing":
                return None
        return super().choose(memory, seen)

    def advance(self, memory, seen, taken):
        assert seen.percept["x"] != "advance"
        return super().advance(memory, seen, taken)


@pytest.mark.parametrize("x", ["raise", "exit", "illegal", "infinite", "nothing", "advance"])
def test_a_policy_that_fails_fails_only_its_request(serve, asker, x):
    ask = asker(serve(Touchy()))
    assert ask(act(0, seed=13))["error"]["code"] == "policy_failed"
    ask(act(0)), ask(act(0, episode="b"))
    assert ask(act(1, x, legal=["a", "b"]))["error"]["code"] == "policy_failed"
    assert ask(act(1))["params"] == ask(act(1, episode="b"))["params"]


def test_a_policy_that_changes_its_percept_does_not_change_the_trace(serve, asker, tmp_path):
    ask = asker(serve(lambda percept: percept.pop("x"), record=tmp_path))
    assert [ask(act(step, 7))["action"] for step in range(2)] == ["7", "7"]
    assert [step.seen.percept for step in brain.read(tmp_path)[0].steps] == [{"x": 7}] * 2


def test_a_client_that_never_reads_holds_nobody_up(serve, asker):
    address = serve(lambda percept: ("long", [0] * 500))
    ask = asker(address)
    with plain_socket(address, zmq.DEALER) as deaf:
        while not ask({"op": "stats"})["undelivered"]:
            for _ in range(500):
                deaf.send(msgpack.packb(act(0, episode="deaf")))
        assert "action" in ask(act(0))


def test_new_episodes_use_a_new_model_and_running_ones_keep_the_old(serve, asker, clone, tmp_path):
    brain.save(clone("old"), tmp_path / "m")
    ask = asker(serve(tmp_path / "m"))
    first = ask(act(0))
    brain.save(clone("new"), tmp_path / "m")
    second = ask(act(0, episode="b"))
    assert (first["action"], second["action"], ask(act(1))["action"]) == ("old", "new", "old")
    assert first["checksum"] != second["checksum"]


def test_a_bad_file_is_refused_and_the_old_model_stays(serve, asker, clone, tmp_path, caplog):
    path = tmp_path / "m"
    brain.save(clone("old"), path)
    whole = path.read_bytes()
    ask = asker(serve(path))
    for number, raw in enumerate([b"", whole[:-9], pickle.dumps([1])]):
        path.write_bytes(raw)
        assert ask(act(0, episode=number))["action"] == "old"
    path.unlink()
    assert ask(act(0))["action"] == "old"
    assert "kept the old model 'm'" in caplog.text
    brain.save(clone("new"), path)
    assert ask(act(0, episode="b"))["action"] == "new"


def test_recording_goes_on_after_its_folder_is_deleted(serve, asker, tmp_path, caplog):
    caplog.set_level(logging.INFO, "brain")
    ask = asker(serve(record=tmp_path / "out"))
    ask(act(0))
    shutil.rmtree(tmp_path / "out")
    while "The trace is gone" not in caplog.text:
        time.sleep(0.02)
    ask(act(0, episode="b"))
    assert [episode.name for episode in brain.read(tmp_path / "out")] == ["b"]


def test_models_go_by_name_and_never_by_file(serve, asker, clone, tmp_path):
    brain.save(clone(), tmp_path / "other")
    ask = asker(serve({"red": clone("r"), "blue": clone("b")}))
    assert ask({"op": "hello"})["models"] == ["red", "blue"]
    assert ask(act(0))["action"] == "r"
    assert ask(act(0, episode="b", model="blue"))["action"] == "b"
    for name in [str(tmp_path / "other"), "os:getpid"]:
        assert ask(act(0, episode="c", model=name))["error"]["code"] == "unknown_model"


def test_the_log_has_a_line_for_each_event_and_sums_up_a_flood(stack, serve, asker, caplog):
    caplog.set_level(logging.INFO, "brain")
    ask = asker(serve())
    for step in range(100):
        ask(act(step, episode="a\nforged")), ask({"op": "dance"})
    ask({"op": "end", "episode": "a\nforged"})
    stack.close()
    serving, opened, *errors, ended, flood, stopped = caplog.messages
    assert serving.startswith("Serving")
    assert opened.startswith("Episode 'a\\nforged' opened")
    assert len(errors) == LINES_OF_A_KIND
    assert "ended after step 99" in ended
    assert f"{100 - LINES_OF_A_KIND} bad_request" in flood
    assert stopped == "Stopped after 201 requests."
