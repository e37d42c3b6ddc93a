"""Case-based learners beside scikit-learn's 5-NN, one decision at a time, by CPU time in turns."""

import random
import sys
from collections.abc import Callable
from statistics import fmean
from time import process_time

import click
import numpy as np
from sklearn.neighbors import KNeighborsClassifier

import brain
from benchmarks.cloning import client_named, demonstrations
from brain.core.model import AnyModel
from brain.reports.outcome import record_lines
from brain.storage import modelfile

TARGETS = {
    "knn": 10,
    "tb": 10,
    "tb ppt=0": 10,
    "n-ordered": 3,
    "n-unordered": 3,
    "weighted": 3,
    "jaccard": 3,
    "edit": 3,
    "ib4": None,
    "sibl": None,
}
"""How many times faster than scikit-learn each must be."""

EPISODES = 9
TURN = 50


def deciding(model: AnyModel) -> Callable[[brain.Step], None]:
    """A decision as a server makes it: choose, and then remember the step."""
    memory = model.begin(0)

    def decide(step: brain.Step) -> None:
        nonlocal memory
        model.choose(memory, step.seen)
        memory = model.advance(memory, step.seen, step.action)

    return decide


def rival(episodes: list[brain.Episode], unseen: list[brain.Step]) -> Callable[[brain.Step], None]:
    """Its rows are made beforehand, so that only `predict` is timed."""
    dataset = brain.Dataset.of(episodes)
    neighbours = KNeighborsClassifier(5).fit(np.nan_to_num(dataset.values), dataset.lessons.codes)
    rows = iter([np.nan_to_num([dataset.schema.encode(step.seen.percept)]) for step in unseen])
    return lambda _: neighbours.predict(next(rows))


@click.command(help=__doc__)
@click.argument("learners", nargs=-1, type=click.Choice(list(TARGETS)))
@click.option("--cases", default=22_500, help="How many steps to train on.")
@click.option("--client", default="obstacle")
@click.option("--expert", default="toggle")
@click.option("--seed", type=int, default=lambda: random.randrange(2**30))
def main(learners: tuple[str, ...], cases: int, client: str, expert: str, seed: int) -> None:
    game, steps = client_named(client), cases // EPISODES
    episodes = demonstrations(game, expert, {"episodes": EPISODES, "steps": steps}, seed)
    [held_out] = demonstrations(game, expert, {"episodes": 1, "steps": 2500}, seed + 1)
    unseen = list(held_out.steps)

    deciders, fits, sizes = {"scikit-learn": rival(episodes, unseen)}, {}, {}
    for title in learners or TARGETS:
        name, *settings = title.split()
        given = dict(setting.split("=") for setting in settings)
        brain.train([brain.Episode(unseen[:1000])], name, given)  # compiling is not training
        started = process_time()
        model = brain.train(episodes, name, given, seed=seed)
        fits[title] = process_time() - started
        deciders[title], sizes[title] = deciding(model), len(modelfile.to_bytes(model))

    micros: dict[str, list[float]] = {title: [] for title in deciders}
    for first in range(0, len(unseen), TURN):
        for title, decide in deciders.items():
            turn, started = unseen[first : first + TURN], process_time()
            for step in turn:
                decide(step)
            micros[title].append(1e6 * (process_time() - started) / len(turn))

    theirs = fmean(micros["scikit-learn"])
    rows = [
        {
            "learner": title,
            "fit, s": f"{fits[title]:.2f}",
            "file, kB": sizes[title] // 1000,
            "decision, µs": f"{fmean(micros[title]):.1f}",
            "in the last fifth": f"{fmean(micros[title][-len(micros[title]) // 5 :]):.1f}",
            "times faster": f"{theirs / fmean(micros[title]):.1f}",
            "target": TARGETS[title],
            "met": TARGETS[title] and theirs / fmean(micros[title]) >= TARGETS[title],
        }
        for title in fits
    ]
    total = sum(len(episode.steps) for episode in episodes)
    print(f"Seed {seed}, {total:,} cases. scikit-learn takes {theirs:.0f} µs.")
    print("\n".join(record_lines(rows, most=len(rows))))
    sys.exit(any(row["met"] is False for row in rows))


if __name__ == "__main__":
    main()
