"""The delay that the recording proxy adds: python -m benchmarks.soccer.proxy

A stand-in server and 22 players, all in this process so that they share a clock, exchange a
match's traffic at its real pace, all players at once. Every datagram is numbered, and is timed
directly and through `brain record soccer --listen`, in turns.
"""

import socket
from operator import add
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import brain
from benchmarks.soccer.processes import recording_proxy
from brain.clients.rcss_bridge import network
from brain.clients.rcss_bridge.pitch import vision
from brain.clients.rcss_bridge.pitch.physics import Ball, Figure

PLAYERS = 22
CYCLES = 300


def patient_socket() -> socket.socket:
    made = network.bound()
    made.settimeout(2)
    return made


class Line:
    """One player's socket, and the server's socket for that player."""

    def __init__(self, door: socket.socket, entrance: network.Address, number: int) -> None:
        self.player, self.server = patient_socket(), patient_socket()
        self.player.sendto(b"(init Team (version 19))\0", entrance)
        _, to_player = door.recvfrom(8192)
        self.server.connect(to_player)
        self.server.send(f"(init l {number} play_on)\0".encode())
        _, to_server = self.player.recvfrom(8192)
        self.player.connect(to_server)


def burst(ends: list[tuple[socket.socket, socket.socket]], loads: list[list[bytes]]) -> list[float]:
    """The seconds until each load arrives. A lost, changed or reordered datagram raises."""
    started, arrived = perf_counter(), []
    for (sender, _), load in zip(ends, loads, strict=True):
        for datagram in load:
            sender.send(datagram)
    for (_, receiver), load in zip(ends, loads, strict=True):
        if [receiver.recv(8192) for _ in load] != load:
            raise AssertionError("datagrams were changed or reordered")
        arrived.append(perf_counter() - started)
    return arrived


def main() -> None:
    rng, eyes = Random(0), vision.Eyes(synch_see=True)
    places = [complex(rng.uniform(-40, 40), rng.uniform(-30, 30)) for _ in range(PLAYERS)]
    figures = [Figure(place, team="Team") for place in places]
    door = patient_socket()
    times: dict[str, list[float]] = {"direct": [], "proxy": []}
    with TemporaryDirectory() as folder:
        with recording_proxy(door.getsockname(), Path(folder)) as entrance:
            entrances = {"direct": door.getsockname(), "proxy": entrance}
            lines = {
                way: [Line(door, at, number) for number in range(1, PLAYERS + 1)]
                for way, at in entrances.items()
            }
            for cycle in range(CYCLES):
                senses = [
                    [
                        f"{vision.sense_body(cycle, figure, eyes)}\0".encode(),
                        f"{vision.see(cycle, figure, eyes, Ball(), figures, rng)}\0".encode(),
                    ]
                    for figure in figures
                ]
                answers = [[f"(dash {cycle})\0".encode()]] * PLAYERS
                for way in times:
                    down = burst([(line.server, line.player) for line in lines[way]], senses)
                    up = burst([(line.player, line.server) for line in lines[way]], answers)
                    times[way] += map(add, down, up)
                    sleep(0.045)
        steps = sum(len(episode.steps) for episode in brain.read(folder))
    print(f"{3 * PLAYERS * CYCLES:,} datagrams came through unchanged and in order")
    print(f"{steps:,} of {PLAYERS * CYCLES:,} commands were recorded")
    for way, seconds in times.items():
        middle, tail = median(seconds) * 1e3, quantiles(seconds, n=100)[-1] * 1e3
        print(f"{way:7} down and up: median {middle:.3f} ms, 99th percentile {tail:.3f} ms")
    added = median(times["proxy"]) - median(times["direct"])
    print(f"the proxy adds {added / 0.1:.2%} of a cycle at the median")


if __name__ == "__main__":
    main()
