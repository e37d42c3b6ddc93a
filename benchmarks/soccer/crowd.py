"""22 clones on one recording `brain serve`, in real time: python -m benchmarks.soccer.crowd

A decision is in time if the server's own log has its command at the cycle of its percept.
"""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import brain
from benchmarks.cloning import client_named, demonstrations
from benchmarks.soccer.processes import REAL, received, recording_server, series
from brain.clients.rcss_bridge.logs.matchlog import Shirt


def in_time(episode: brain.Episode, logged: list[tuple[int, str, list[float]]]) -> int:
    def key(time: int, name: str, values: list[float]) -> tuple[object, ...]:
        return time, name, *sorted(round(value, 4) for value in values)

    sent = Counter(
        key(step.scene["time"], step.action.name, step.action.params.values())
        for step in episode.steps
        if step.action is not None
    )
    return (sent & Counter(key(*command) for command in logged)).total()


@click.command(help=__doc__)
@click.option("--cycles", default=800)
@click.option("--every-cycle", is_flag=True, help="Decide in every cycle, not at Krislet's pace.")
def main(cycles: int, every_cycle: bool) -> None:
    model = brain.train(demonstrations(client_named("soccer"), "krislet", {"matches": 2}, seed=0))
    pace = ("--protocol", 19, "--view", "narrow", "--pace", 1) if every_cycle else ()
    with TemporaryDirectory() as scratch:
        path, traces, logs = (Path(scratch, name) for name in ("model", "traces", "logs"))
        brain.save(model, path)
        with recording_server(path, traces) as address:
            how = "--players", 11, "--matches", 1, "--cycles", cycles, "--real-time", *pace
            report = series(address, address, *how, *REAL, "--logs", logs)
        logged, episodes = received(logs), brain.read(traces)
    recorded = sum(len(episode.steps) for episode in episodes)
    prompt = sum(in_time(e, logged[Shirt(e.meta["team"], e.meta["number"])]) for e in episodes)
    asked, late = (report["home"][k] + report["away"][k] for k in ("decisions", "late_cycles"))
    print(f"{asked:,} decisions, {recorded:,} in the trace; the players count {late} late cycles")
    print(f"{prompt:,} reached the server within their cycle: {prompt / asked:.3%}")


if __name__ == "__main__":
    main()
