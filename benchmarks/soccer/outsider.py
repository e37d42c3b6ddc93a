"""Record an outside player through the proxy, clone it, and let the two meet, in real time.

python -m benchmarks.soccer.outsider 'java Krislet -host {host} -port {port} -team {team}'
"""

from contextlib import closing
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import brain
from benchmarks.soccer.goals import alone
from benchmarks.soccer.processes import REAL, received, recording_proxy, series
from brain.clients.rcss_bridge.logs.matchlog import Shirt
from brain.clients.rcss_bridge.matches.match import OutsideTeam, stage
from brain.clients.rcss_bridge.matches.rcssserver import Rcssserver


def record(command: str, cycles: int, folder: Path) -> list[brain.Episode]:
    with (
        closing(Rcssserver(cycles, real_time=True, logs=folder / "logs")) as server,
        recording_proxy(server.address, folder / "traces") as (_, port),
    ):
        through_proxy = command.replace("{port}", str(port))
        teams = (OutsideTeam(name, through_proxy, 2, per_player=True) for name in ("Home", "Away"))
        result, _ = stage(server, *teams, side="l", seed=0)
    print(f"recorded two a side: {result.goals_for}-{result.goals_against}")
    return brain.read(folder / "traces")


def compare_with_server(episodes: list[brain.Episode], logs: Path) -> None:
    logged = received(logs)
    steps = in_order = total = 0
    for episode in episodes:
        ours = [(step.action.name, *step.action.params.values()) for step in episode.steps]
        shirt = Shirt(episode.meta["team"], episode.meta["number"])
        theirs = [(name, *values) for _, name, values in logged[shirt]]
        blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
        steps, total = steps + len(ours), total + len(theirs)
        in_order += sum(block.size for block in blocks)
    print(
        f"{steps} steps recorded; {in_order} are, in order, among the {total} in the server's log"
    )


@click.command(help=__doc__)
@click.argument("command")
@click.option("--cycles", default=6000, help="Of each of the two matches.")
@click.option("--keep", type=click.Path(path_type=Path), help="A new folder for traces and logs.")
def main(command: str, cycles: int, keep: Path | None) -> None:
    with TemporaryDirectory() as scratch:
        folder = keep or Path(scratch)
        episodes = record(command, cycles, folder)
        compare_with_server(episodes, folder / "logs")
        brain.save(brain.train(episodes), folder / "model")
        how = "--matches", 1, "--players", 2, "--cycles", cycles, "--real-time", *REAL
        (match,) = series(folder / "model", f"player:{command}", *how)["matches"]
        print(f"clones against their expert: {match}", flush=True)
        rebuilt = brain.read(folder / "logs", options={"team": "Home"})
        alone("clone of the .rcg and .rcl alone", brain.train(rebuilt), folder, matches=10)


if __name__ == "__main__":
    main()
