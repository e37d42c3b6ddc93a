"""What the benchmarks of live play share."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import brain
from benchmarks.processes import BRAIN
from brain import Client, Episode, Options, plugins


def client_named(name: str) -> Client:
    return plugins.load("client", name)()


def demonstrations(client: Client, expert: str, options: Options, seed: int) -> list[Episode]:
    with TemporaryDirectory() as folder:
        writer = brain.TraceWriter(folder)
        with brain.ListenedAgent(brain.open_expert(client, expert), writer) as agent:
            client.play(agent, options, seed=seed)
        return brain.read(folder)


@contextmanager
def served(model: brain.Model) -> Iterator[str]:
    """The address of a real `brain serve` that holds the model."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "clone.brain")
        brain.save(model, path)
        command = [*BRAIN, "serve", "--model", path, "--bind", "tcp://127.0.0.1:0"]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                yield server.stdout.readline().split()[-1]
            finally:
                server.terminate()
