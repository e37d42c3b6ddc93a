"""`auto` on streams of symbols that other people's programs wrote, beside two rivals.

    python -m benchmarks.symbols FOLDER [NAME...]

FOLDER has a table for each expert, with the columns `episode`, one input, and `action`. The
episodes named `train-*` teach. A figure is the share of the others that a clone repeats whole.
The rivals are LightGBM over a window, and AALpy's RPNI, which needs `pip install aalpy`.
"""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import click
import numpy as np

import brain
from benchmarks.generated import window
from brain import Episode, Step

type Contestant = Callable[[list[Episode], list[Episode]], list[bool]]


def auto(training: list[Episode], tested: list[Episode]) -> list[bool]:
    agent = brain.LocalAgent(brain.train(training))

    def repeats(episode: Episode) -> bool:
        with agent.episode() as live:
            return all(live.act(step.seen.percept) == step.action for step in episode.steps)

    return list(map(repeats, tested))


def lightgbm(training: list[Episode], tested: list[Episode]) -> list[bool]:
    """Up to its first error, a clone's own past is the expert's, so a replay is as good as play."""
    rows, labels = window.windows(training + tested)
    taught = sum(len(each.steps) for each in training)
    right = window.fit(rows[:taught], labels[:taught]).predict(rows[taught:]) == labels[taught:]
    ends = np.cumsum([len(each.steps) for each in tested])
    return [bool(each.all()) for each in np.split(right, ends[:-1])]


def rpni(training: list[Episode], tested: list[Episode]) -> list[bool]:
    from aalpy.learning_algs import run_RPNI

    def word(steps: tuple[Step, ...]) -> tuple[str, ...]:
        return tuple(str(step.seen.percept) for step in steps)

    def labelled(episode: Episode) -> list[tuple[tuple[str, ...], str]]:
        inputs = word(tuple(episode.steps))
        return [(inputs[:at], str(step.action)) for at, step in enumerate(episode.steps, 1)]

    examples = [pair for episode in training for pair in labelled(episode)]
    machine = run_RPNI(examples, "mealy", input_completeness="self_loop", print_info=False)

    def repeats(episode: Episode) -> bool:
        machine.reset_to_initial()
        return all(machine.step(inputs[-1]) == action for inputs, action in labelled(episode))

    return list(map(repeats, tested))


CONTESTANTS: dict[str, Contestant] = {"auto": auto, "lightgbm": lightgbm, "rpni": rpni}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--learner", type=click.Choice(list(CONTESTANTS)), default="auto")
@click.option("--half", type=click.Choice(["first", "second"]), help="Every other expert only.")
def main(folder: Path, names: tuple[str, ...], learner: str, half: str | None) -> None:
    logging.disable(logging.WARNING)
    paths = sorted(folder.glob("*.csv*"))
    paths = paths[half == "second" :: 2] if half else paths
    shares, total = [], 0.0
    for path in paths:
        if (name := path.name.partition(".")[0]) in names or not names:
            episodes = brain.read(path)
            training = [each for each in episodes if "train-" in each.name]
            tested = [each for each in episodes if "train-" not in each.name]
            started = time.process_time()
            shares.append(fmean(CONTESTANTS[learner](training, tested)))
            total += (spent := time.process_time() - started)
            print(f"{name:32}{shares[-1]:.2f}{spent:6.1f} s", flush=True)
    print(f"{shares.count(1)} of {len(shares)} repeat every episode, in {total:.0f} s of CPU")


if __name__ == "__main__":
    main()
