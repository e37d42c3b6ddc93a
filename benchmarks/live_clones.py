"""Clones beside their experts in live play, on worlds that they have not seen.

python -m benchmarks.live_clones [--seed N] [EXPERT]...
"""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

import click

import brain
from benchmarks.cloning import client_named, demonstrations, served
from brain import Outcome
from brain.reports.outcome import record_lines


def repeats_whole_runs(outcome: Outcome) -> bool:
    return outcome["comparison"]["identical"] >= 95


def holds_the_pole(outcome: Outcome) -> bool:
    return sum(run["steps"] == 200 for run in outcome["runs"]) >= 95


def scores_within_a_tenth(outcome: Outcome) -> bool:
    experts = outcome["comparison"]["expert"]["mean_score"]
    return outcome["mean_score"] >= experts - abs(experts) / 10


class Trial(NamedTuple):
    client: str
    expert: str
    target: Callable[[Outcome], bool] | None = None
    learner: str = "auto"
    over_socket: bool = False
    episodes: int = 100
    cluttered: bool = False


TRIALS = [
    Trial("vacuum", "zigzag", repeats_whole_runs),
    Trial("vacuum", "wall-follower", repeats_whole_runs),
    Trial("obstacle", "toggle", repeats_whole_runs),
    Trial("vacuum", "zigzag", cluttered=True),
    Trial("vacuum", "wall-follower", cluttered=True),
    Trial("vacuum", "smart-wall-follower"),
    Trial("vacuum", "fixed-sequence"),
    Trial("vacuum", "dirt-count"),
    Trial("vacuum", "straight-line"),
    Trial("gym", "cartpole", holds_the_pole, over_socket=True),
    Trial("gym", "pendulum", scores_within_a_tenth, over_socket=True),
    Trial("obstacle", "toggle", scores_within_a_tenth, "tb", over_socket=True, episodes=20),
]


def run(trial: Trial, seed: int) -> dict[str, object]:
    client = client_named(trial.client)
    options = {"islands": False} if trial.cluttered else {}
    episodes = demonstrations(client, trial.expert, options, seed)
    model = brain.train(episodes, trial.learner)
    with ExitStack() as held:
        clone: brain.Agent = brain.LocalAgent(model)
        if trial.over_socket:
            address = held.enter_context(served(model))
            clone = held.enter_context(brain.connect(address))
        expert = brain.open_expert(client, trial.expert)
        unseen = {**options, "episodes": trial.episodes}
        outcome = brain.compare(client, clone, expert, unseen, seed=seed + 1)
    comparison = outcome["comparison"]
    return {
        "expert": f"{trial.expert} --clutter" if trial.cluttered else trial.expert,
        "learner": trial.learner,
        "identical": f"{comparison['identical']} of {trial.episodes}",
        "agreement": f"{comparison['agreement']:.5f}",
        "clone's score": outcome["mean_score"],
        "clone's worst": outcome["min_score"],
        "expert's score": comparison["expert"]["mean_score"],
        "target": trial.target and trial.target.__name__.replace("_", " "),
        "met": trial.target and trial.target(outcome),
    }


@click.command(help=__doc__)
@click.argument("experts", nargs=-1, type=click.Choice(sorted({each.expert for each in TRIALS})))
@click.option("--seed", default=0, help="Of the training worlds. The next is for the unseen ones.")
def main(experts: tuple[str, ...], seed: int) -> None:
    rows = [run(trial, seed) for trial in TRIALS if trial.expert in experts or not experts]
    print("\n".join(record_lines(rows, most=len(rows))))
    sys.exit(any(row["met"] is False for row in rows))


if __name__ == "__main__":
    main()
