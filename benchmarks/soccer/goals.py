"""Goals of clones and of their experts in synch mode: python -m benchmarks.soccer.goals [PART]...

`solo`, `files` and `learners` train on $BRAIN_DATA/soccer/java-krislet/classic.
"""

import os
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import click

import brain
from benchmarks.cloning import client_named, demonstrations
from benchmarks.soccer.processes import REAL, play_alone, recording_server, series
from brain.clients.rcss_bridge.matches.rcssserver import Rcssserver
from brain.clients.rcss_bridge.options import FULL_MATCH


@cache
def expert_goals() -> float:
    goals = series("krislet", "--matches", 10, *REAL)["home"]["goals_per_match"]
    print(f"{'krislet':36} {goals:5.1f} goals a match", flush=True)
    return goals


def tell(label: str, goals: float) -> None:
    print(f"{label:36} {goals:5.1f} goals a match, {goals / expert_goals():.1%}", flush=True)


def alone(label: str, model: brain.Model, folder: Path, matches: int = 4) -> None:
    brain.save(model, folder / "model")
    tell(label, series(folder / "model", "--matches", matches, *REAL)["home"]["goals_per_match"])


def java_logs() -> Path:
    if "BRAIN_DATA" not in os.environ:
        raise click.UsageError("Set BRAIN_DATA to the folder of real traces.")
    return Path(os.environ["BRAIN_DATA"], "soccer/java-krislet/classic")


def solo(folder: Path) -> None:
    brain.save(brain.train(brain.read(java_logs())), folder / "model")
    with recording_server(folder / "model", folder / "out") as address:
        played = [
            play_alone(Rcssserver(FULL_MATCH), side, "--connect", address) for side in "lr" * 5
        ]
    tell("served clone of the Java logs", fmean(match["goals_for"] for match in played))
    recorded = sum(len(episode.steps) for episode in brain.read(folder / "out"))
    print(f"{recorded:,} of its {sum(match['decisions'] for match in played):,} decisions recorded")
    tell("krislet on the built-in pitch", series("krislet")["home"]["goals_per_match"])


def files(folder: Path) -> None:
    for path in sorted(java_logs().iterdir()):
        alone(f"clone of {path.name}", brain.train(brain.read(path)), folder)


def logs(folder: Path) -> None:
    series("krislet", "krislet", "--matches", 1, "--players", 2, *REAL, "--logs", folder / "logs")
    model = brain.train(brain.read(folder / "logs", options={"team": "Home"}))
    alone("clone of one match's .rcg and .rcl", model, folder, matches=10)


def learners(folder: Path) -> None:
    for percept in ("basic", "full"):
        episodes = brain.read(java_logs(), options={"percept": percept})
        for learner in ("knn", "naive-bayes", "indicator", "auto"):
            alone(f"{learner}, {percept} percept", brain.train(episodes, learner), folder)


def five_a_side(expert: str, folder: Path) -> None:
    options = {"players": 5, "opponent": expert, "matches": 2}
    episodes = demonstrations(client_named("soccer"), expert, options, seed=0)
    brain.save(brain.train(episodes), folder / "model")
    report = series(folder / "model", expert, "--players", 5, "--matches", 40, *REAL)
    clones, (low, high) = report["home"], report["home"]["goal_share_95"]
    print(
        f"five clones of {expert} against it: {clones['goals']} to {report['away']['goals']}, "
        f"{clones['goal_share']:.1%} of goals ({low:.1%} to {high:.1%}), "
        f"{clones['late_cycles']} late cycles",
        flush=True,
    )


PARTS = {
    "solo": solo,
    "files": files,
    "logs": logs,
    "learners": learners,
    "krislets": partial(five_a_side, "krislet"),
    "passers": partial(five_a_side, "passer"),
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: tuple[str, ...]) -> None:
    for part in parts or PARTS:
        with TemporaryDirectory() as folder:
            PARTS[part](Path(folder))


if __name__ == "__main__":
    main()
