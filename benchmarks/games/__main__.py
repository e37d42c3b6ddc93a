"""Clones of bots that see things, by live score beside the expert and two stock learners.

    python -m benchmarks.games [--steps N] [--rivals] [--explain] [GAME...]

The rivals learn the flattened percept: the action's name and each parameter on its own.
"""

import argparse
import logging
import time
from statistics import fmean

import brain
from benchmarks.games.playing import demonstrations, scores
from benchmarks.games.rivals import RIVALS
from benchmarks.games.small import GAMES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help=", ".join(GAMES))
    parser.add_argument("--steps", type=int, default=20_000, help="to train on")
    parser.add_argument("--episodes", type=int, default=30, help="to play")
    parser.add_argument("--rivals", action="store_true")
    parser.add_argument("--explain", action="store_true")
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    seeds = range(1000, 1000 + given.episodes)
    for name in given.games or GAMES:
        game = GAMES[name]
        episodes = demonstrations(game, given.steps)
        figures = [f"expert {fmean(scores(game, None, seeds)):.2f}"]
        for learner, train in {"auto": brain.train, **(RIVALS if given.rivals else {})}.items():
            started = time.process_time()
            policy = train(episodes)
            seconds = time.process_time() - started
            figures.append(f"{learner} {fmean(scores(game, policy, seeds)):.2f} ({seconds:.1f} s)")
            if given.explain and learner == "auto":
                print(policy.explain())
        print(f"{name}: {', '.join(figures)}", flush=True)


if __name__ == "__main__":
    main()
