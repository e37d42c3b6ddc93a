"""Round trips, and decisions a second, with all servers timed in turns on the same percepts."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from time import perf_counter

import click
import msgpack
import zmq

import brain
from benchmarks.serving.harness import brain_serve, plain_socket, running, verdict
from benchmarks.serving.rivals import FEATURES, balancing

CLIENTS = 22
BATCH = 64

_episode_numbers = count()


def percepts(number: int, seed: int) -> list[dict[str, float]]:
    return [dict(zip(FEATURES, row, strict=True)) for row in balancing(number, seed)[0].tolist()]


def train(learner: str, folder: Path, seed: int) -> Path:
    pairs = zip(percepts(10_000, seed), balancing(10_000, seed)[1], strict=True)
    steps = [brain.Step(brain.Situation(seen), brain.Action(name)) for seen, name in pairs]
    episodes = [brain.Episode(steps[start : start + 1000]) for start in range(0, 10_000, 1000)]
    model = brain.train(episodes, learner, {"k": 5} if learner == "knn" else {})
    brain.save(model, folder / learner)
    return folder / learner


def acts(seed: int) -> Iterator[dict[str, object]]:
    """The endless requests of one new episode."""
    name = f"e{next(_episode_numbers)}"
    for step, percept in enumerate(cycle(percepts(997, seed))):
        yield {"op": "act", "episode": name, "step": step, "percept": percept}


def batches(seed: int) -> Iterator[dict[str, object]]:
    for requests in zip(*(acts(seed + each) for each in range(BATCH)), strict=True):
        yield {"op": "batch", "requests": requests}


def round_trip(address: str, seed: int) -> Callable[[], float]:
    """One turn: the median of 100 round trips of a REQ socket, in microseconds."""
    client, requests = plain_socket(address), acts(seed)

    def turn() -> float:
        times = []
        for request in [msgpack.packb(each) for each in islice(requests, 100)]:
            started = perf_counter()
            client.send(request)
            reply = client.recv()
            times.append(perf_counter() - started)
            assert b"error" not in reply, reply
        return 1e6 * median(times)

    return turn


def round_trip_of_connect(address: str, seed: int) -> Callable[[], float]:
    episode, seen = brain.connect(address).episode(), cycle(percepts(997, seed))

    def turn() -> float:
        times = []
        for percept in islice(seen, 100):
            started = perf_counter()
            episode.act(percept)
            times.append(perf_counter() - started)
        return 1e6 * median(times)

    return turn


def throughput(address: str, seed: int, *, batched: bool = False) -> Callable[[], float]:
    """One turn: decisions a second, while each client always has a request under way."""
    sources = {plain_socket(address): (batches if batched else acts)(seed) for _ in range(CLIENTS)}
    rounds = 3 if batched else 40

    def turn() -> float:
        ready: dict[zmq.Socket, list[bytes]] = {
            client: [msgpack.packb(each) for each in islice(requests, rounds)]
            for client, requests in sources.items()
        }
        replies = []
        started = perf_counter()
        for number in range(rounds + 1):
            for client, requests in ready.items():
                if number:
                    replies.append(client.recv())
                if number < rounds:
                    client.send(requests[number])
        elapsed = perf_counter() - started
        assert not any(b"error" in reply for reply in replies)
        return len(replies) * (BATCH if batched else 1) / elapsed

    return turn


def in_turns(contenders: dict[str, Callable[[], float]], turns: int) -> dict[str, float]:
    results = defaultdict(list)
    for _ in range(turns + 1):
        for name, turn in contenders.items():
            results[name].append(turn())
    return {name: median(figures[1:]) for name, figures in results.items()}


@click.command(help=__doc__)
@click.option("--turns", default=30)
@click.option("--seed", default=0)
def main(turns: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        auto, knn = train("auto", folder, seed), train("knn", folder, seed)
        servers = {
            "echo": running("benchmarks.serving.rivals", "echo", seed),
            "auto": brain_serve("--model", auto),
            "auto, recording": brain_serve("--model", auto, "--record", folder / "out"),
            "scikit-learn tree": running("benchmarks.serving.rivals", "tree", seed),
            "knn": brain_serve("--model", knn),
            "scikit-learn 5-NN": running("benchmarks.serving.rivals", "knn", seed),
        }
        at = {name: stack.enter_context(server).address for name, server in servers.items()}
        trips = {name: round_trip(address, seed + 1) for name, address in at.items()}
        trips["auto, by brain.connect"] = round_trip_of_connect(at["auto"], seed + 1)
        trip = in_turns(trips, turns)
        loads = {name: throughput(at[name], seed + 1) for name in at if name != "scikit-learn 5-NN"}
        loads["auto, batches"] = throughput(at["auto"], seed + 1, batched=True)
        rate = in_turns(loads, max(1, turns // 3))

    for name, microseconds in trip.items():
        print(f"Round trip, {name:<32}{microseconds:>10,.0f} µs")
    for name, decisions in rate.items():
        print(f"{CLIENTS} clients, {name:<32}{decisions:>10,.0f} decisions a second")
    for name, most in {"auto": 1.3, "auto, recording": 1.6}.items():
        ratio = trip[name] / trip["echo"]
        print(f"{name}: {ratio:.2f} times the echo (at most {most}): {verdict(ratio <= most)}")
    for name, ratio, least in [
        ("auto, one client", trip["scikit-learn tree"] / trip["auto"], 2.5),
        ("knn, one client", trip["scikit-learn 5-NN"] / trip["knn"], 8),
        (f"auto, {CLIENTS} clients", rate["auto"] / rate["scikit-learn tree"], 5),
        (f"auto, batches of {BATCH}", rate["auto, batches"] / rate["scikit-learn tree"], 20),
    ]:
        print(
            f"{name}: {ratio:.1f} times as fast as scikit-learn (at least {least}): "
            f"{verdict(ratio >= least)}"
        )


if __name__ == "__main__":
    main()
