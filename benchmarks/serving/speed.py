"""Round trips, and decisions a second, with all servers timed in turns on the same percepts."""

import random
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cache, partial
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import click
import msgpack

import brain
from benchmarks.serving.harness import Running, brain_serve, plain_socket, running, verdict
from benchmarks.serving.rivals import FEATURES, PUSHES, balancing

CLIENTS = 22
BATCH = 64

_episode_numbers = count()


@cache
def percepts(number: int, seed: int) -> list[dict[str, float]]:
    return [dict(zip(FEATURES, row, strict=True)) for row in balancing(number, seed)[0].tolist()]


def train(learner: str, folder: Path, seed: int) -> Path:
    pairs = zip(percepts(10_000, seed), balancing(10_000, seed)[1], strict=True)
    steps = [brain.Step(brain.Situation(seen), brain.Action(PUSHES[push])) for seen, push in pairs]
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


def median_microseconds(call: Callable[[Any], object], arguments: Iterable[object]) -> float:
    times = []
    for argument in arguments:
        started = perf_counter()
        call(argument)
        times.append(perf_counter() - started)
    return 1e6 * median(times)


def round_trip(address: str, seed: int) -> Callable[[], float]:
    """One turn: the median of 100 round trips of a REQ socket."""
    client, requests = plain_socket(address), acts(seed)

    def call(request: bytes) -> None:
        client.send(request)
        assert b"error" not in client.recv()

    return lambda: median_microseconds(call, [*map(msgpack.packb, islice(requests, 100))])


def round_trip_of_connect(address: str, seed: int) -> Callable[[], float]:
    episode, seen = brain.connect(address).episode(), cycle(percepts(997, seed))
    return lambda: median_microseconds(episode.act, islice(seen, 100))


def step_of_act_many(address: str, seed: int) -> Callable[[], float]:
    agent = brain.connect(address)
    act = partial(agent.act_many, [agent.episode() for _ in range(BATCH)])
    return lambda: median_microseconds(act, [percepts(BATCH, seed)] * 5) / BATCH


class Load:
    """Clients that each always have a request under way. A call is a turn: decisions a second."""

    def __init__(self, server: Running, seed: int, *, batched: bool = False) -> None:
        source = batches if batched else acts
        self._sources = {plain_socket(server.address): source(seed) for _ in range(CLIENTS)}
        self._rounds, self._in_each = (4, BATCH) if batched else (100, 1)
        self._server = server
        self._decisions, self._cpu_seconds = 0, 0.0

    def __call__(self) -> float:
        ready = {
            client: [*map(msgpack.packb, islice(requests, self._rounds))]
            for client, requests in self._sources.items()
        }
        replies = []
        self._cpu_seconds -= self._server.cpu_seconds()
        started = perf_counter()
        for number in range(self._rounds + 1):
            for client, requests in ready.items():
                if number:
                    replies.append(client.recv())
                if number < self._rounds:
                    client.send(requests[number])
        elapsed = perf_counter() - started
        self._cpu_seconds += self._server.cpu_seconds()
        assert not any(b"error" in reply for reply in replies)
        self._decisions += len(replies) * self._in_each
        return len(replies) * self._in_each / elapsed

    def cpu_microseconds(self) -> float:
        """What a decision has cost the server, ZeroMQ's thread and the kernel included."""
        return 1e6 * self._cpu_seconds / self._decisions


def in_turns(contenders: dict[str, Callable[[], float]], turns: int) -> dict[str, float]:
    results = defaultdict(list)
    for _ in range(turns + 1):
        for name, turn in contenders.items():
            results[name].append(turn())
    return {name: median(figures[1:]) for name, figures in results.items()}


@click.command(help=__doc__)
@click.option("--turns", default=30)
@click.option("--seed", default=lambda: random.randrange(10**6), type=int)
def main(turns: int, seed: int) -> None:
    print(f"Seed {seed}")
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
        up = {name: stack.enter_context(server) for name, server in servers.items()}
        trips = {name: round_trip(server.address, seed + 1) for name, server in up.items()}
        trips["auto, by brain.connect"] = round_trip_of_connect(up["auto"].address, seed + 1)
        trips["auto, a step of act_many"] = step_of_act_many(up["auto"].address, seed + 1)
        trip = in_turns(trips, turns)
        loads = {name: Load(up[name], seed + 1) for name in up if name != "scikit-learn 5-NN"}
        loads["auto, batches"] = Load(up["auto"], seed + 1, batched=True)
        rate = in_turns(loads, max(1, turns // 3))

    for name, microseconds in trip.items():
        print(f"Round trip, {name:<28}{microseconds:>10,.0f} µs")
    for name, decisions in rate.items():
        print(
            f"{CLIENTS} clients, {name:<28}{decisions:>10,.0f} decisions a second, "
            f"at {loads[name].cpu_microseconds():.0f} µs of the server's CPU each"
        )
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
