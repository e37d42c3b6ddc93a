"""Quick versions of the long proofs in benchmarks/serving, which hold their own assertions."""

import os
from functools import partial

import pytest

from benchmarks.serving import crowd, faults, fuzz_files, fuzz_messages, tally


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    path = faults.train_stateful_model(tmp_path_factory.mktemp("model") / "auto")
    return {"tally": tally.SOURCE, "auto": str(path)}


def test_kills_change_no_action_and_lose_or_double_no_step(models, tmp_path):
    assert "no step lost" in faults.through_kills(models, tmp_path, kills=5, clients=4, longest=300)


def test_a_lossy_relay_changes_no_action(models, tmp_path):
    assert "the same" in faults.through_relay(models, tmp_path, seconds=2, clients=30, longest=20)


def test_fuzzed_messages_are_each_answered(models, tmp_path):
    outcomes = fuzz_messages.fuzz(models, tmp_path, fuzzed=10_000, seed=0)
    assert all(outcomes[each] for each in ["accepted", "bad_request", "conflict", "too_large"])


def test_fuzzed_files_are_used_or_refused(tmp_path):
    traces = map(fuzz_files.trace_target, fuzz_files.own_traces(tmp_path) + fuzz_files.SAMPLES)
    targets = [*traces, *fuzz_files.model_targets(["auto", "knn", "state-machine"])]
    outcomes = fuzz_files.fuzz(targets, tmp_path, cases=60, seed=0)
    assert set(outcomes) == {(each.name, end) for each in targets for end in ("used", "refused")}


def test_the_file_fuzzer_notices_faults(tmp_path):
    target = partial(fuzz_files.Target, damaged=lambda chance: {"file": b""})
    exits = partial(max, 1, key=os._exit)  # made of what a new process can import
    targets = [target("raises", use=os.rmdir), target("dies", use=exits)]
    (_, raised), (_, died) = fuzz_files.fuzz(targets, tmp_path, cases=1, seed=0)
    assert raised.startswith("NotADirectoryError")
    assert died == "crashed or hung"


def test_a_crowd_gets_no_wrong_reply():
    assert len(crowd.crowd(clients=100, requests=5000)) == 10
