"""Fuzzed messages to a recording server under a memory cap, beside an episode that plays on."""

import resource
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from random import Random

import click
import msgpack
import zmq

import brain
from benchmarks.serving import tally
from benchmarks.serving.faults import train_stateful_model
from benchmarks.serving.harness import brain_serve, plain_socket, serving
from benchmarks.serving.mutations import damaged_bytes, damaged_data

MEMORY_BYTES = 2**30
WINDOW = 200


def whole_requests(models: list[str], chance: Random) -> Iterator[dict[str, object]]:
    """Short episodes that use every operation and every key."""
    for number in count():
        name, model = {"episode": f"e{number}"}, {"model": chance.choice(models)}
        opening = name | model | {"seed": number, "meta": {"map": [1, "m"]}, "group": "g"}
        step = {"percept": {"x": chance.randrange(4), "ball": {"at": [0.5, None]}}}
        extras = {"tags": {"phase": "bid"}, "scene": {"a": [1.5]}, "expert": {"action": "a"}}
        action = {"action": "b", "params": {"power": 1}}
        choices = {"legal": ["a", "b"], "options": {"a": {"cost": 1}, "b": {"cost": 2}}}
        if chance.random() < 0.3:
            yield {"op": "restore", "run": f"r{number}", "steps": [step | action], **opening}
        else:
            yield {"op": "act", "step": 0, "nonce": "n", **opening, **step, **extras}
        yield {"op": "observe", "step": 1, "taken": None, **name, **step, **action}
        last = {"op": "act", "step": 2, "explain": True, "taken": action, **name, **step, **choices}
        yield {"op": "batch", "requests": [last, last]} if chance.random() < 0.3 else last
        yield {"op": "end", "taken": action, **name}
        if chance.random() < 0.1:
            yield {"op": "hello" if chance.random() < 0.99 else "stats", **model}


def messages(models: list[str], chance: Random) -> Iterator[tuple[bytes, bool]]:
    """Each whole request follows its fuzzed copies, so that they meet episodes in every state."""
    for request in whole_requests(models, chance):
        whole = msgpack.packb(request)
        for _ in range(3):
            if chance.random() < 0.3:
                yield damaged_bytes(whole, chance), True
            else:
                yield msgpack.packb(damaged_data(request, chance)), True
        yield whole, False


def fuzz(models: dict[str, str], folder: Path, *, fuzzed: int, seed: int) -> Counter[str]:
    """How the fuzzed messages were answered."""
    outcomes: Counter[str] = Counter()
    stream = messages(list(models), Random(seed))
    with (
        (folder / "log").open("w") as log,
        brain_serve(*serving(models, folder / "out"), stderr=log, preexec_fn=_cap) as server,
        plain_socket(server.address, zmq.DEALER) as client,
        brain.connect(server.address, model="tally") as agent,
    ):
        bystander, expected = agent.episode(), brain.LocalAgent(tally.Tally()).episode()
        while outcomes.total() < fuzzed:
            window = list(islice(stream, WINDOW))
            for message, _ in window:
                client.send(message)
            for _, is_fuzzed in window:
                reply = msgpack.unpackb(client.recv())
                outcomes[reply["error"]["code"] if "error" in reply else "accepted"] += is_fuzzed
            assert bystander.act({"x": 1}) == expected.act({"x": 1})
        stats = agent.stats()
    faults = {line[20:] for line in (folder / "log").read_text().splitlines() if "(at " in line}
    assert not {"internal", "policy_failed", "cannot_record"} & set(stats["errors"]), faults
    assert "Traceback" not in (folder / "log").read_text()
    assert brain.read(folder / "out"), "whatever was accepted must read back"
    return outcomes


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))


@click.command(help=__doc__)
@click.option("--messages", "fuzzed", default=1_000_000)
@click.option("--seed", default=0)
def main(fuzzed: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        models = {"tally": tally.SOURCE, "auto": str(train_stateful_model(Path(name, "auto")))}
        outcomes = fuzz(models, Path(name), fuzzed=fuzzed, seed=seed)
    print(f"{outcomes.total():,} fuzzed messages, each answered: no crash, hang or traceback.")
    print(", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.most_common()))


if __name__ == "__main__":
    main()
