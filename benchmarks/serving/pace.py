"""Round trips and the server's CPU, with requests a millisecond apart and back to back.

`brain serve` spins for a client that asks back to back, so it is set beside an echo that spins too,
and beside itself on a thread, where it never spins.
"""

import random
import tempfile
import threading
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

import click
import msgpack

import brain
from benchmarks.serving.harness import ANY_PORT, Running, brain_serve, plain_socket, running
from benchmarks.serving.speed import acts, in_turns, train

PACES = {"A millisecond apart": 0.001, "Back to back": 0.0}
REQUESTS_IN_A_TURN = 200


class PacedClient:
    """A call is a turn: the median round trip, in microseconds."""

    def __init__(self, server: Running, pause: float, seed: int) -> None:
        self._server, self._pause = server, pause
        self._socket, self._requests = plain_socket(server.address), acts(seed)
        self._sent, self._cpu_seconds = 0, 0.0

    def __call__(self) -> float:
        times = []
        requests = [*map(msgpack.packb, islice(self._requests, REQUESTS_IN_A_TURN))]
        self._cpu_seconds -= self._server.cpu_seconds()
        for request in requests:
            if self._pause:
                sleep(self._pause)
            started = perf_counter()
            self._socket.send(request)
            reply = self._socket.recv()
            times.append(perf_counter() - started)
            assert b"error" not in reply
        self._cpu_seconds += self._server.cpu_seconds()
        self._sent += len(times)
        return 1e6 * median(times)

    def cpu_microseconds(self) -> float:
        return 1e6 * self._cpu_seconds / self._sent


def report(servers: dict[str, Running], turns: int, seed: int) -> None:
    for pace, pause in PACES.items():
        clients = {name: PacedClient(server, pause, seed) for name, server in servers.items()}
        trips = in_turns({**clients}, turns)
        print(pace)
        for name, trip in trips.items():
            print(
                f"  {name:<24}{trip:>6,.0f} µs, {trip / trips['echo']:.2f} times the echo, "
                f"at {clients[name].cpu_microseconds():.0f} µs of the server's CPU"
            )


def serve_until_killed(model: str) -> None:
    with brain.Server(model, bind=ANY_PORT) as server:
        print(server.address, flush=True)
        threading.Event().wait()


@click.command(help=__doc__)
@click.option("--turns", default=20)
@click.option("--seed", default=lambda: random.randrange(10**6), type=int)
@click.option("--serve", hidden=True)
def main(turns: int, seed: int, serve: str | None) -> None:
    if serve:
        serve_until_killed(serve)
    print(f"Seed {seed}")
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        auto = train("auto", Path(name), seed)
        servers = {
            "echo": running("benchmarks.serving.rivals", "echo", seed),
            "echo that spins": running("benchmarks.serving.rivals", "spinning-echo", seed),
            "auto": brain_serve("--model", auto),
            "auto, never spinning": running("benchmarks.serving.pace", "--serve", auto),
            "auto, recording": brain_serve("--model", auto, "--record", Path(name, "out")),
            "scikit-learn tree": running("benchmarks.serving.rivals", "tree", seed),
        }
        report({name: stack.enter_context(each) for name, each in servers.items()}, turns, seed + 1)


if __name__ == "__main__":
    main()
