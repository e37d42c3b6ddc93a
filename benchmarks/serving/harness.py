"""Real server processes and plain sockets, for the benchmarks and the tests."""

import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgpack
import psutil
import zmq

CHECKOUT = Path(__file__).parents[2]
ANY_PORT = "tcp://127.0.0.1:0"


@dataclass(frozen=True)
class Running:
    process: subprocess.Popen[str]
    address: str

    def megabytes(self) -> float:
        """The memory that the process holds now."""
        return psutil.Process(self.process.pid).memory_info().rss / 2**20

    def cpu_seconds(self) -> float:
        times = psutil.Process(self.process.pid).cpu_times()
        return times.user + times.system


@contextmanager
def running(*arguments: object, **how: Any) -> Iterator[Running]:
    """A Python module that prints its address first. It is killed at the end of the block."""
    command = [sys.executable, "-m", *map(str, arguments)]
    how = {"cwd": CHECKOUT, "stderr": subprocess.DEVNULL} | how
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **how) as process:
        try:
            first_line = process.stdout.readline()
            if not first_line:
                raise RuntimeError(f"{' '.join(command)} did not start")
            yield Running(process, first_line.split()[-1])
        finally:
            process.kill()


def brain_serve(*arguments: object, bind: str = ANY_PORT, **how: Any) -> Any:
    return running("brain", "serve", "--bind", bind, *arguments, **how)


@contextmanager
def reserved_address() -> Iterator[str]:
    """An address where nothing listens, and that no other program is given between restarts."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        port = holder.getsockname()[1]
        if sys.platform != "linux":  # elsewhere, a server cannot bind a port that is held
            holder.close()
        yield f"tcp://127.0.0.1:{port}"


def plain_socket(address: str, kind: int = zmq.REQ) -> zmq.Socket:
    client = zmq.Context.instance().socket(kind)
    client.linger, client.rcvtimeo = 0, 60_000
    client.connect(address)
    return client


def ask(client: zmq.Socket, request: object) -> Any:
    client.send(msgpack.packb(request))
    return msgpack.unpackb(client.recv())


def serving(models: dict[str, str], folder: Path) -> list[object]:
    """The arguments of a server that holds these models by name, and records."""
    return [*(f"--model={name}={source}" for name, source in models.items()), "--record", folder]


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"
