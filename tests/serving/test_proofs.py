"""Quick versions of the long proofs in benchmarks/serving, which hold their own assertions."""

import pytest

from benchmarks.serving import crowd, faults, fuzz_messages, tally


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


def test_a_crowd_gets_no_wrong_reply():
    assert len(crowd.crowd(clients=100, requests=5000)) == 10
