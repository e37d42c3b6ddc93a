"""The commands that the benchmarks run beside themselves, and what the server logged."""

import json
import re
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from benchmarks.processes import BRAIN
from brain.clients.rcss_bridge import commands, network
from brain.clients.rcss_bridge.logs.matchlog import MatchLog, Shirt
from brain.clients.rcss_bridge.matches.match import left_claimed
from brain.clients.rcss_bridge.matches.rcssserver import Rcssserver

REAL = ("--on", "rcssserver")


@contextmanager
def running(*arguments: object) -> Iterator[subprocess.Popen[str]]:
    """A `brain` command, which is stopped afterwards."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*BRAIN, *map(str, arguments)], **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.wait()


def printed_json(process: subprocess.Popen[str]) -> dict[str, Any]:
    printed, complaint = process.communicate()
    if process.returncode:
        raise RuntimeError(complaint)
    return json.loads(printed)


def series(*arguments: object) -> dict[str, Any]:
    with running("soccer", "match", *arguments, "--json") as process:
        return printed_json(process)


def play_alone(server: Rcssserver, side: str, *arguments: object) -> dict[str, Any]:
    """What `brain play soccer --server` prints after that server's match."""
    with closing(server), left_claimed(server, "Brain") if side == "r" else nullcontext():
        at = network.spelt(server.address)
        with running("play", "soccer", "--server", at, *arguments, "--json") as player:
            network.run([server], until=lambda: server.present(side) or player.poll() is not None)
            server.kick_off()
            network.run([server], until=lambda: player.poll() is not None)
            return printed_json(player)


@contextmanager
def recording_server(model: Path, traces: Path) -> Iterator[str]:
    serve = "serve", "--model", model, "--record", traces, "--bind", "tcp://127.0.0.1:0"
    with running(*serve) as server:
        yield server.stdout.readline().split()[-1]


@contextmanager
def recording_proxy(server: network.Address, traces: Path) -> Iterator[network.Address]:
    record = "record", "soccer", "--listen", 0, "--server", network.spelt(server), "-o", traces
    with running(*record) as proxy:
        yield network.address_of(re.search(r"on (\S+),", proxy.stderr.readline())[1])


def received(logs: Path) -> dict[Shirt, list[tuple[int, str, list[float]]]]:
    """The time, name and values of each body command in the server's log, bar the opening move."""
    (game_log,) = logs.glob("*.rcg")
    match = MatchLog(game_log, game_log.with_suffix(".rcl"))
    return {
        shirt: [
            (time, name, commands.numbers(arguments))
            for (time, _), messages in sent.items()
            for message in messages
            for name, arguments in commands.split(message)
            if name in commands.BODY_COMMANDS
        ][1:]
        for shirt, sent in match.commands.items()
    }
