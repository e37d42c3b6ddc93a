"""`auto` with no settings on the public traces, and its training time beside LightGBM's.

    python -m benchmarks.real_experts FOLDER [NAME...]

FOLDER is laid out as docs/papers.md says. Each file is held out in turn; of the two published
games, each game. Both are timed on all the traces, by CPU time.
"""

import logging
import time
from pathlib import Path
from statistics import fmean

import click

import brain
from benchmarks.generated import window
from brain import Episode

PUBLISHED = "soccer/published"
NAMES = [
    *(f"vacuum/{name}" for name in ("wall-follower", "smart-wall-follower", "zigzag")),
    *("vacuum/fixed-sequence", "vacuum/straight-line"),
    *("obstacle/toggle-sonar", "obstacle/toggle-full", "cartpole"),
    *("soccer-discrete/krislet", "soccer-discrete/last-dashed"),
    *(f"soccer/java-krislet/{name}" for name in ("classic", "finite-turn", "turn-direction")),
    *("soccer/java-krislet/kick-spin", PUBLISHED),
]


def time_ratio(episodes: list[Episode]) -> float:
    started = time.process_time()
    brain.train(episodes)
    trained = time.process_time()
    window.fit(*window.windows(episodes))
    return (trained - started) / (time.process_time() - trained)


def cross_validated(path: Path) -> str:
    episodes = brain.read(path)
    (result,) = brain.evaluate(episodes, baselines=False, jobs=1).results
    figures = f"{result.accuracy:.4f} | {result.macro_f1:.4f} | {result.exact:.4f}"
    return f"{figures} | {time_ratio(episodes):.1f}"


def game_to_game(path: Path) -> str:
    games = [brain.read(folder) for folder in sorted(path.iterdir()) if folder.is_dir()]
    results = [
        brain.evaluate(tested, model=brain.train(training), baselines=False).results[0]
        for training, tested in (games, games[::-1])
    ]
    kicks = ", ".join(f"{each.per_action['kick'].f1:.3f}" for each in results)
    exact = ", ".join(f"{each.exact:.4f}" for each in results)
    accuracy = fmean(each.accuracy for each in results)
    return f"{accuracy:.4f} | kick {kicks} | {exact} | {time_ratio(games[0]):.1f}"


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(NAMES), metavar="[NAME]...")
def main(folder: Path, names: tuple[str, ...]) -> None:
    logging.disable(logging.WARNING)
    print("| Traces | Accuracy | Macro F1 | `exact` | Time |\n|---|---|---|---|---|")
    for name in names or NAMES:
        measure = game_to_game if name == PUBLISHED else cross_validated
        print(f"| `{name}` | {measure(folder / name)} |", flush=True)


if __name__ == "__main__":
    main()
