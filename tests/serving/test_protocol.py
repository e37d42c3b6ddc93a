"""The wire protocol, spoken with plain sockets."""

import json
from math import inf, nan

import msgpack
import pytest
import zmq
from hypothesis import example, given
from hypothesis import strategies as st

import brain
from benchmarks.serving.harness import plain_socket
from benchmarks.serving.tally import Tally


def act(step, x=1, episode="a", **more):
    return {"op": "act", "episode": episode, "step": step, "percept": {"x": x}, **more}


def end(episode="a", **more):
    return {"op": "end", "episode": episode, **more}


def code(reply):
    assert set(reply["error"]) == {"code", "message"}
    return reply["error"]["code"]


def tallies(xs, seed=0):
    episode = brain.LocalAgent(Tally()).episode(seed=seed)
    return [episode.act({"x": x}).params for x in xs]


def lines(folder):
    return [
        json.loads(line) for f in sorted(folder.iterdir()) for line in f.read_text().splitlines()
    ]


@pytest.fixture
def ask(serve, asker, tmp_path):
    return asker(serve(record=tmp_path))


@pytest.mark.parametrize("kind", [zmq.REQ, zmq.DEALER])
def test_a_plain_socket_plays_an_episode(serve, asker, clone, kind):
    ask = asker(serve(clone()), kind)
    hello = ask({"op": "hello"})
    assert (hello["protocol"], hello["learner"], hello["meta"]) == (1, "tree", {"map": "hall"})
    assert (hello["features"], hello["actions"]) == (["x"], {"left": [], "right": []})
    first = ask(act(0, 2))
    assert first["run"]
    assert first["checksum"] == hello["checksum"]
    assert ask(act(1, 8)) == {"episode": "a", "step": 1, "action": "right", "params": {}}
    assert ask(end()) == {"episode": "a"}


def test_interleaved_episodes_do_not_disturb_each_other(ask):
    pairs = [(ask(act(n, n, "a", seed=5)), ask(act(n, -n, "b"))) for n in range(6)]
    assert [a["params"] for a, _ in pairs] == tallies(range(6), seed=5)
    assert [b["params"] for _, b in pairs] == tallies(range(0, -6, -1))


def test_a_repeated_request_gets_the_same_reply_and_moves_nothing(ask, tmp_path):
    replies = []
    for step in range(3):
        replies.append(ask(act(step)))
        assert ask(act(step)) == ask(dict(reversed(act(step).items()))) == replies[-1]
    assert [reply["params"] for reply in replies] == tallies([1, 1, 1])
    assert ask(act(3, nan)) == ask(act(3, nan))
    assert ask(end(taken=None)) == ask(end(taken=None)) == {"episode": "a"}
    assert [line["step"] for line in lines(tmp_path)] == [0, 1, 2, 3, 4]


def test_only_the_next_step_moves_an_episode(ask):
    assert code(ask(act(1))) == code(ask(end())) == "unknown_episode"
    ask(act(0))
    assert code(ask(act(0, 9))) == "conflict"
    ask(act(1))
    assert code(ask(act(1) | {"op": "observe", "action": "a"})) == "conflict"
    assert code(ask(act(0))) == code(ask(act(3))) == "out_of_order"
    assert ask(act(2))["params"] == tallies([1, 1, 1])[2]


def test_a_name_is_free_after_end(ask, tmp_path):
    first = ask(act(0))
    ask(end())
    assert "has ended" in ask(act(1))["error"]["message"]
    assert ask(act(0))["run"] != first["run"]
    assert len(brain.read(tmp_path)) == 2


def test_a_late_copy_of_step_0_does_not_reopen_an_episode(ask):
    ask(act(0, nonce="n"))
    ask(end())
    assert code(ask(act(0, nonce="n"))) == "unknown_episode"


def test_a_nonce_gives_the_same_run_on_another_server(ask, serve, asker):
    assert ask(act(0, nonce="n"))["run"] == asker(serve())(act(0, nonce="n"))["run"]


def test_a_nonce_that_repeats_in_another_episode_gives_another_run(ask, tmp_path):
    for opening in [act(0, 1), act(0, 2), act(0, 2, seed=1)]:
        ask(opening | {"nonce": "n"}), ask(act(1)), ask(end())
    assert [len(episode.steps) for episode in brain.read(tmp_path)] == [2, 2, 2]


def test_numbers_may_come_as_other_languages_send_them(ask):
    assert ask(act(0.0, episode=7, seed=2.0))["episode"] == 7
    assert ask(act(1.0, episode=7, options={1: {"cost": 1}}))["action"] == "1"


values = st.none() | st.booleans() | st.floats() | st.integers(-(2**63), 2**64 - 1) | st.text()
percepts = st.dictionaries(st.sampled_from(["x", "X", "", 1, b"x"]), values | st.lists(values))


def test_a_served_policy_meets_the_percept_that_a_local_one_does(serve, asker):
    def describe(percept):
        return ascii(percept)[:999]

    ask = asker(serve(describe))

    @given(percepts)
    @example({"x": 2**63})
    @example({"x": nan})
    @example({"x": -inf})
    @example({str(n): 0 for n in range(50_001)})
    def check(percept):
        reply, _ = ask(act(0) | {"percept": percept}), ask(end())
        try:
            action = brain.LocalAgent(brain.Reactive(describe)).episode().act(percept)
        except brain.SchemaError as error:
            assert reply["error"] == {"code": "bad_request", "message": str(error)}
        else:
            assert reply["action"] == action.name

    check()


def nested(depth):
    return [nested(depth - 1)] if depth else 1


@pytest.mark.parametrize(
    ("change", "wanted"),
    [
        ({"op": "dance"}, "one of act, observe"),
        ({"op": ["act"]}, '"op" is a list'),
        ({"episode": None}, '"episode" is missing'),
        ({"episode": "e" * 257}, "1 to 256"),
        ({"step": -1}, "whole number"),
        ({"step": True}, "whole number"),
        ({"percept": 3}, "must be a map"),
        ({"percept": {"x": float("inf")}}, "'x'"),
        ({"percept": {"x": b"raw"}}, "bytes"),
        ({"percept": nested(17)}, "more than 16 deep"),
        ({"percept": list(range(50_001))}, "more than 50,000"),
        ({"percept": {"k" * 10**6: [0] * 50_000}}, "more than 256 characters"),
        ({"legal": ["a" * 1001]}, "more than 1,000 characters"),
        ({"scene": nested(33)}, "more than 32 deep"),
        ({"scene": {None: 1}}, "not text"),
        ({"scene": msgpack.ExtType(1, b"x")}, "extension"),
        ({"legal": []}, "no action is legal"),
        ({"taken": {"params": {}}}, "action is missing"),
        ({"expert": {"action": "a", "params": {"p": nan}}}, "finite"),
        ({"op": "observe"}, "action is missing"),
        ({"op": "restore", "run": "r"}, '"steps" is missing'),
        ({"op": "batch"}, "a batch is"),
    ],
)
def test_a_bad_request_is_explained_and_leaves_the_episode_as_it_was(ask, tmp_path, change, wanted):
    ask(act(0))
    assert wanted in ask(act(1) | {"taken": None} | change)["error"]["message"]
    assert ask(act(1))["params"] == tallies([1, 1])[1]
    assert ["taken" in line for line in lines(tmp_path)] == [False, False]


@pytest.mark.parametrize("change", [{"meta": 3}, {"seed": "x"}, {"taken": "a"}, {"percept": None}])
def test_a_failed_step_0_opens_nothing(ask, change):
    assert code(ask(act(0) | change)) == "bad_request"
    assert code(ask(act(1))) == "unknown_episode"


@pytest.mark.parametrize(
    "frames",
    [[b""], [b"\xc1"], [b'{"op": "hello"}'], [b"\x90"], [b"\x91" * 9999], [b"\x80"] * 99]
    + [
        [msgpack.packb(act(0, scene=0))[:-1] + scene]
        for scene in [b"\x81" + b"\x91" * 20_000 + b"\0\0", b"\xdd\0\x08\0\0" * 200_000]
    ],
    ids=lambda frames: str(frames)[:30],
)
@pytest.mark.parametrize("kind", [zmq.REQ, zmq.DEALER])
def test_what_is_no_request_still_gets_an_answer(serve, frames, kind):
    with plain_socket(serve(), kind) as client:
        client.send_multipart(frames)
        (reply,) = client.recv_multipart()
    assert code(msgpack.unpackb(reply)) in ("bad_request", "too_large")


@pytest.mark.parametrize("envelope", [[b""], [b"tag"], [b"proxy", b"tag", b""], [b"proxy", b"tag"]])
def test_a_reply_comes_in_its_requests_envelope(serve, envelope):
    with plain_socket(serve(), zmq.DEALER) as client:
        client.send_multipart([*envelope, msgpack.packb(act(0))])
        *echoed, reply = client.recv_multipart()
    assert (echoed, msgpack.unpackb(reply)["action"]) == (envelope, "a")


def test_a_misspelt_feature_is_an_error_and_a_new_number_is_not(serve, asker, clone):
    ask = asker(serve(clone()))
    assert "no 'x'" in ask(act(0) | {"percept": {"xx": 1}})["error"]["message"]
    assert ask(act(0) | {"percept": {"X": 9}})["action"] == "right"
    assert ask(act(1, 10**9))["action"] in ("left", "right")
    assert ask(act(2, 9, legal=["left"]))["action"] == "left"
    assert ask(act(3, None, options={"jump": {"cost": 1}}))["action"] == "jump"


def test_memory_and_the_trace_follow_taken(ask, tmp_path):
    kick = brain.Action("kick", {"power": 3})
    local = brain.LocalAgent(Tally()).episode()
    local.act({"x": 1}), local.took(None), local.observe({"x": 2}, "b"), local.took(kick)
    ask(act(0))
    observed = ask(act(1, 2, taken=None) | {"op": "observe", "action": "b"})
    assert observed == {"episode": "a", "step": 1}
    assert ask(act(2, taken=kick.to_data()))["params"] == local.act({"x": 1}).params
    ask(end(taken={"action": "c"}))
    (episode,) = brain.read(tmp_path)
    assert [step.action for step in episode.steps] == [None, kick, brain.Action("c")]
    assert [step.by for step in episode.steps] == ["model", "expert", "model"]


def test_every_key_of_a_step_is_in_the_trace_before_the_reply(ask, tmp_path):
    keys = {
        "legal": ["a"],
        "options": {"a": {"cost": 1}},
        "tags": {"phase": "bid"},
        "scene": {"balls": [[1.5, 2]]},
        "expert": {"action": "a", "params": {"power": 2}},
        "meta": {"map": "hall"},
        "group": "deal 1",
    }
    reply = ask(act(0, **keys, run="of an old trace", action="old", unheard_of=1))
    (line,) = lines(tmp_path)
    assert line.items() >= (keys | {"run": reply["run"], "action": "a", "by": "model"}).items()
    assert brain.read(tmp_path)[0].steps[0].lesson == brain.Action("a", {"power": 2})


def test_restore_rebuilds_memory_in_parts_and_records_nothing(ask, serve, asker, tmp_path):
    old = asker(serve())
    replies = [old(act(n, n, seed=3)) for n in range(5)]
    steps = [{"percept": {"x": n}, **reply} for n, reply in enumerate(replies)]
    restore = {**replies[0], "op": "restore", "seed": 3, "steps": steps[:2]}
    assert code(ask(restore | {"checksum": "other"})) == "model_changed"
    assert code(ask(restore | {"start": 2})) == "unknown_episode"
    assert ask(restore) == ask(restore) == {"episode": "a", "step": 2}
    assert code(ask(restore | {"start": 3})) == "out_of_order"
    assert code(ask(restore | {"run": "other"})) == "conflict"
    assert "step 3" in ask(restore | {"start": 2, "steps": [steps[0], {}]})["error"]["message"]
    assert ask(restore | {"start": 2, "steps": steps[2:]})["step"] == 5
    assert not lines(tmp_path)
    assert ask(act(5)) == old(act(5))
    assert ask(restore)["step"] == 6  # a late copy rewinds nothing
    assert ask(act(6)) == old(act(6))
    assert {line["run"] for line in lines(tmp_path)} == {replies[0]["run"]}


def test_the_run_alone_tells_that_the_model_changed(serve, asker, clone):
    restore = {"op": "restore", "episode": "a", "run": asker(serve(clone()))(act(0))["run"]}
    assert code(asker(serve(clone("other")))(restore | {"steps": []})) == "model_changed"
    assert asker(serve(clone()))(restore | {"steps": []}) == {"episode": "a", "step": 0}


def test_a_pure_recorder_keeps_an_experts_steps(serve, asker, tmp_path):
    ask = asker(serve(None, record=tmp_path))
    assert code(ask(act(0))) == "no_model"
    assert "run" in ask(act(0) | {"op": "observe", "action": 1.0})
    assert brain.read(tmp_path)[0].steps[0].lesson == brain.Action("1")


def test_explain_adds_probabilities_and_a_reason(serve, asker, clone):
    def mine(percept):
        return "go"

    class Reasoned(Tally):
        def choose(self, memory, seen):
            return brain.Decision(brain.Action("go"), {"go": 1}, "why not")

    model = clone()
    ask = asker(serve({"clone": model, "mine": mine, "reasoned": Reasoned()}))
    reply = ask(act(0, 9, explain=True))
    assert reply["probabilities"]["right"] > 0.9
    assert reply["reason"] == model.reason(model.begin(0), brain.Situation({"x": 9}))
    assert "reason" not in ask(act(1))
    assert ask(act(0, episode="b", model="mine", explain=True))["reason"] is None
    reply = ask(act(0, episode="c", model="reasoned", explain=True))
    assert (reply["probabilities"], reply["reason"]) == ({"go": 1}, "why not")


def test_each_request_of_a_batch_has_its_own_reply(ask):
    batch = {"op": "batch", "requests": [act(0), act(4, episode="b"), {"op": "batch"}, 7, act(1)]}
    first, unknown, inner, number, second = ask(batch)["replies"]
    assert [first["params"], second["params"]] == tallies([1, 1])
    assert (code(unknown), code(inner), code(number)) == ("unknown_episode", *["bad_request"] * 2)
    assert code(ask({"op": "batch", "requests": [end()] * 10_001})) == "too_large"


def test_stats_count_what_happened(ask):
    for request in [act(0), act(0), act(1), act(7), act(0, episode="b"), end("b")]:
        ask(request)
    stats = ask({"op": "stats"})
    assert (stats["requests"], stats["steps"], stats["repeats"]) == (6, 3, 1)
    assert stats["errors"] == {"out_of_order": 1}
    assert stats["episodes"] == {"live": 1, "opened": 2, "restored": 0, "ended": 1, "expired": 0}
    assert 0 < stats["latency_ms"]["p50"] <= stats["latency_ms"]["max"]
