"""22 clones on one recording `brain serve`, in real time: python -m benchmarks.soccer.crowd

A decision is in time if the server's own log has its command at the cycle of its percept.
"""

import subprocess
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import brain
from benchmarks.cloning import BRAIN, client_named, demonstrations
from benchmarks.soccer.goals import REAL, series
from benchmarks.soccer.processes import received
from brain.clients.rcss_bridge.logs.matchlog import Shirt


@click.command(help=__doc__)
@click.option("--cycles", default=3000)
@click.option("--every-cycle", is_flag=True, help="Decide in every cycle, not at Krislet's pace.")
def main(cycles: int, every_cycle: bool) -> None:
    model = brain.train(demonstrations(client_named("soccer"), "krislet", {"matches": 2}, seed=0))
    pace = ("--protocol", 19, "--view", "narrow", "--pace", 1) if every_cycle else ()
    with TemporaryDirectory() as scratch:
        path, traces, logs = (Path(scratch, name) for name in ("model", "traces", "logs"))
        brain.save(model, path)
        serve = [
            *BRAIN,
            "serve",
            "--model",
            path,
            "--record",
            traces,
            "--bind",
            "tcp://127.0.0.1:0",
        ]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                address = server.stdout.readline().split()[-1].decode()
                how = "--players", 11, "--matches", 1, "--cycles", cycles, "--real-time", *pace
                report = series(address, address, *how, *REAL, "--logs", logs)
            finally:
                server.terminate()
        logged, decisions, in_time = received(logs), 0, 0
        for episode in brain.read(traces):
            shirt = Shirt(episode.meta["team"], episode.meta["number"])
            asked = Counter(step.scene["time"] for step in episode.steps)
            decisions += asked.total()
            in_time += (asked & Counter(time for time, _, _ in logged[shirt])).total()
    asked, late = (
        report["home"][key] + report["away"][key] for key in ("decisions", "late_cycles")
    )
    print(
        f"{asked:,} decisions, {decisions:,} in the trace, {late} late cycles by the players' count"
    )
    print(f"{in_time:,} reached the server within their cycle: {in_time / decisions:.3%}")


if __name__ == "__main__":
    main()
