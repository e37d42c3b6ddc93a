"""Goals of clones and of their experts in synch mode: python -m benchmarks.soccer.goals [PART]...

`solo` and `learners` train on $BRAIN_DATA/soccer/java-krislet/classic.
"""

import json
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

import brain
from benchmarks.cloning import BRAIN, client_named, demonstrations, served

REAL = ("--on", "rcssserver")


def series(*arguments: object) -> dict[str, Any]:
    command = [*BRAIN, "soccer", "match", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def alone(label: str, *arguments: object) -> float:
    """Five matches on each side."""
    team = series(*arguments, "--matches", 10)["home"]
    low, high = team["goals_per_match_95"]
    print(f"{label:44} {team['goals_per_match']:5.1f} goals a match ({low:.1f} to {high:.1f})")
    return team["goals_per_match"]


def java_logs(**options: object) -> list[brain.Episode]:
    if "BRAIN_DATA" not in os.environ:
        raise click.UsageError("Set BRAIN_DATA to the folder of real traces.")
    return brain.read(
        Path(os.environ["BRAIN_DATA"], "soccer/java-krislet/classic"), options=options
    )


def solo(folder: Path) -> None:
    expert = alone("krislet on rcssserver", "krislet", *REAL)
    pitch = alone("krislet on the built-in pitch", "krislet")
    with served(brain.train(java_logs())) as (_, address):
        clone = alone("served clone of the Java logs", address, *REAL)
    print(f"pitch / rcssserver {pitch / expert:.3f}, clone / expert {clone / expert:.3f}")


def logs(folder: Path) -> None:
    series("krislet", "krislet", "--matches", 1, "--players", 2, *REAL, "--logs", folder / "logs")
    brain.save(brain.train(brain.read(folder / "logs", options={"team": "Home"})), folder / "model")
    expert = alone("krislet on rcssserver", "krislet", *REAL)
    clone = alone("clone of one match's .rcg and .rcl", folder / "model", *REAL)
    print(f"clone / expert {clone / expert:.3f}")


def learners(folder: Path) -> None:
    for percept in ("basic", "full"):
        episodes = java_logs(percept=percept)
        for learner in ("knn", "naive-bayes", "indicator", "auto"):
            brain.save(brain.train(episodes, learner), folder / "model")
            alone(f"{learner}, {percept} percept", folder / "model", *REAL)


def five_a_side(expert: str, folder: Path) -> None:
    options = {"players": 5, "opponent": expert, "matches": 2}
    episodes = demonstrations(client_named("soccer"), expert, options, seed=0)
    brain.save(brain.train(episodes), folder / "model")
    report = series(folder / "model", expert, "--players", 5, "--matches", 40, *REAL)
    clones, (low, high) = report["home"], report["home"]["goal_share_95"]
    print(
        f"five clones of {expert} against it: {clones['goals']} to {report['away']['goals']}, "
        f"{clones['goal_share']:.1%} of goals ({low:.1%} to {high:.1%}), "
        f"{clones['late_cycles']} late cycles"
    )


PARTS = {
    "solo": solo,
    "logs": logs,
    "learners": learners,
    "krislets": lambda folder: five_a_side("krislet", folder),
    "passers": lambda folder: five_a_side("passer", folder),
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: tuple[str, ...]) -> None:
    for part in parts or PARTS:
        with TemporaryDirectory() as folder:
            PARTS[part](Path(folder))


if __name__ == "__main__":
    main()
