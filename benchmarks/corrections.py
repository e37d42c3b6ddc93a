"""Corrections beside plain cloning in live play, with the same number of the expert's labels.

On CartPole, a learner that compares runs copies its own last pushes, and cloning falls short.
On Pendulum, `auto` falls short only for want of examples.
"""

import logging
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from tempfile import TemporaryDirectory

import brain
from benchmarks.cloning import client_named, demonstrations
from brain import Episode

TRIALS = [
    ("cartpole", "n-ordered", 9, range(1000, 1030)),
    ("pendulum", "auto", 4, range(1000, 1010)),
]
"""The expert, the learner, the rounds of one episode each, and the seeds."""
UNSEEN = {"episodes": 20}


def first_steps(episodes: list[Episode], count: int) -> Iterator[Episode]:
    for episode in episodes:
        if count > 0:
            yield replace(episode, steps=episode.steps[:count])
        count -= len(episode.steps)


def contest(expert: str, learner: str, rounds: int, seed: int) -> tuple[float, ...]:
    """The labels, and the mean returns by cloning, by corrections and of the expert."""
    gym = client_named("gym")
    teacher = brain.open_expert(gym, expert)
    with TemporaryDirectory() as folder:
        how = {"rounds": rounds, "options": {"episodes": 1}, "learner": learner, "seed": seed}
        *_, last = brain.correct(gym, teacher, folder, **how)
    shown = demonstrations(gym, expert, {"episodes": rounds + 1}, seed)
    clone = brain.train(first_steps(shown, last.labels), learner, seed=seed)
    players = brain.LocalAgent(clone), brain.LocalAgent(last.model), teacher
    return last.labels, *(
        gym.play(each, UNSEEN, seed=seed + 1000)["mean_score"] for each in players
    )


def main() -> None:
    logging.disable(logging.WARNING)
    print(
        "| Expert | Learner | Labels | Cloning | Corrections | Expert's return | Corrections win |"
    )
    print("|---" * 7 + "|")
    for expert, learner, rounds, seeds in TRIALS:
        rows = [contest(expert, learner, rounds, seed) for seed in seeds]
        means = " | ".join(f"{fmean(column):,.0f}" for column in zip(*rows, strict=True))
        wins = sum(corrected > cloned for _, cloned, corrected, _ in rows)
        print(f"| `{expert}` | `{learner}` | {means} | {wins} of {len(rows)} |", flush=True)


if __name__ == "__main__":
    main()
