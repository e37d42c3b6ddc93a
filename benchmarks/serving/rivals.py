"""What a user would otherwise write: a REP socket that echoes, or that asks scikit-learn."""

import os
import sys
from time import perf_counter

import msgpack
import numpy as np
import zmq

FEATURES = ("position", "velocity", "angle", "spin")
PUSHES = ("left", "right")

_SPIN_SECONDS = 0.0004  # as long as `brain serve` does
_READABLE = int(zmq.POLLIN)


def balancing(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Percepts of four numbers, and the pushes of an expert whose rule needs all four."""
    rows = np.random.default_rng(seed).normal(size=(count, len(FEATURES)))
    return rows, (rows @ [0.3, 0.5, 1.0, 0.8] > 0).astype(int)


def main(kind: str, seed: int) -> None:
    if kind in ("tree", "knn"):
        from sklearn.neighbors import KNeighborsClassifier
        from sklearn.tree import DecisionTreeClassifier

        model = DecisionTreeClassifier() if kind == "tree" else KNeighborsClassifier(5)
        model.fit(*balancing(10_000, seed))
    socket = zmq.Context().socket(zmq.REP)
    socket.bind("tcp://127.0.0.1:0")
    print(socket.last_endpoint.decode(), flush=True)
    while kind == "echo":
        socket.send(socket.recv())
    while kind == "spinning-echo":
        until = perf_counter() + _SPIN_SECONDS
        while not socket.get(zmq.EVENTS) & _READABLE and perf_counter() < until:
            os.sched_yield()
        socket.send(socket.recv())
    while True:
        percept = msgpack.unpackb(socket.recv())["percept"]
        push = model.predict(np.array([[percept[name] for name in FEATURES]]))[0]
        socket.send(msgpack.packb({"action": PUSHES[push]}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
