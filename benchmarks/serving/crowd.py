"""Many clients at once for many requests: every reply is checked, and memory is watched."""

import random
import resource
from collections.abc import Generator
from contextlib import ExitStack
from itertools import count
from time import perf_counter

import click
import msgpack
import zmq

from benchmarks.serving import tally
from benchmarks.serving.harness import brain_serve, plain_socket, verdict
from brain import Situation


def conversation(client: int) -> Generator[dict[str, object], dict[str, object]]:
    """Endless short episodes, each under a new name. It is sent each reply, and checks it."""
    chance, policy = random.Random(client), tally.Tally()
    for number in count():
        name, seed = f"{client}-{number}", chance.randrange(10**6)
        memory = policy.begin(seed)
        for step in range(chance.randint(1, 60)):
            seen, place = Situation({"x": chance.getrandbits(16)}), {"episode": name, "step": step}
            reply = yield {"op": "act", **place, "seed": seed, "percept": seen.percept}
            action = policy.choose(memory, seen).action
            assert reply.items() >= (place | action.to_data()).items(), reply
            memory = policy.advance(memory, seen, action)
        assert (yield {"op": "end", "episode": name}) == {"episode": name}


def crowd(clients: int, requests: int) -> list[float]:
    """The server's megabytes after each tenth of the requests."""
    megabytes, pack = [], msgpack.Packer().pack
    with brain_serve("--model", tally.SOURCE) as server, ExitStack() as stack:
        talks = {
            stack.enter_context(plain_socket(server.address)): conversation(number)
            for number in range(clients)
        }
        for socket, talk in talks.items():
            socket.send(pack(next(talk)))
        for _ in range(10):
            for _ in range(requests // clients // 10):
                for socket, talk in talks.items():
                    socket.send(pack(talk.send(msgpack.unpackb(socket.recv()))))
            megabytes.append(server.megabytes())
    return megabytes


@click.command(help=__doc__)
@click.option("--clients", default=1000)
@click.option("--requests", default=5_000_000)
def main(clients: int, requests: int) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (4 * clients + 99, 4 * clients + 99))
    zmq.Context.instance().set(zmq.MAX_SOCKETS, clients + 1)
    started = perf_counter()
    megabytes = crowd(clients, requests)
    print(
        f"{clients:,} clients, {requests:,} requests in {perf_counter() - started:.0f} s: "
        "no wrong reply."
    )
    print("Megabytes after each tenth:", " ".join(f"{each:.1f}" for each in megabytes))
    growth = max(megabytes[1:]) / megabytes[1] - 1
    print(f"Growth after the first fifth: {growth:.1%} (at most 5%): {verdict(growth <= 0.05)}")


if __name__ == "__main__":
    main()
