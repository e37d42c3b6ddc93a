"""Corrections beside plain cloning on Pendulum, with the same number of the expert's labels.

The expert swings up in a few dozen steps and then holds still, so a few of its episodes show
little of what a clone meets once it strays.
"""

import sys
from statistics import fmean
from tempfile import TemporaryDirectory

import brain
from benchmarks.cloning import client_named, demonstrations
from brain.reports.outcome import record_lines

SEEDS = range(100, 110)
ROUNDS = 4
UNSEEN = {"episodes": 30}


def main() -> None:
    gym = client_named("gym")
    expert = brain.open_expert(gym, "pendulum")
    rows = []
    for seed in SEEDS:
        with TemporaryDirectory() as folder:
            *_, last = brain.correct(
                gym, expert, folder, rounds=ROUNDS, options={"episodes": 1}, seed=seed
            )
        shown = demonstrations(gym, "pendulum", {"episodes": ROUNDS + 1}, seed)
        assert sum(len(episode.steps) for episode in shown) == last.labels
        players = {
            "cloning": brain.LocalAgent(brain.train(shown, seed=seed)),
            "corrections": brain.LocalAgent(last.model),
            "expert": expert,
        }
        returns = {
            name: gym.play(agent, UNSEEN, seed=seed + 1000)["mean_score"]
            for name, agent in players.items()
        }
        rows.append({"seed": seed, "labels": last.labels, **returns})

    means = {name: fmean(row[name] for row in rows) for name in players}
    wins = sum(row["corrections"] > row["cloning"] for row in rows)
    print("\n".join(record_lines([*rows, {"seed": "mean", **means}], most=len(rows) + 1)))
    print(f"\nCorrections earn the higher return with {wins} of {len(rows)} seeds.")
    sys.exit(wins <= len(rows) / 2 or means["corrections"] <= means["cloning"])


if __name__ == "__main__":
    main()
