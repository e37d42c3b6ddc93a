"""The commands that the real-time benchmarks run beside themselves."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.cloning import BRAIN
from brain.clients.rcss_bridge import commands, network
from brain.clients.rcss_bridge.logs.matchlog import MatchLog, Shirt


@contextmanager
def recording_proxy(server: network.Address, traces: Path) -> Iterator[network.Address]:
    command = [*BRAIN, "record", "soccer", "--listen", "0", "--server", network.spelt(server)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "-o", traces], text=True, **quiet) as proxy:
        try:
            yield network.address_of(re.search(r"on (\S+),", proxy.stderr.readline())[1])
        finally:
            proxy.terminate()
            proxy.communicate()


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
