"""`brain train` with `auto` on up to a million steps: the time and the peak memory of the process.

The experts are the obstacle maze's toggle, and a generated state machine that slips.
"""

import random
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click

from benchmarks.processes import BRAIN, cost_of


def record(expert: str, episodes: int, path: Path, seed: int) -> None:
    import brain
    from benchmarks.cloning import client_named, demonstrations
    from benchmarks.generated.families import FAMILIES

    if expert in FAMILIES:
        brain.write(FAMILIES[expert].episodes(seed, episodes)[0], path)
    else:
        played = demonstrations(client_named("obstacle"), expert, {"episodes": episodes}, seed)
        brain.write(played, path)


@click.command(help=__doc__)
@click.option("--seed", type=int, default=lambda: random.randrange(2**30))
def main(seed: int) -> None:
    print(f"Seed {seed}\n{'':14}{'steps':>10}{'s':>7}{'MB':>7}")
    # Traces are made elsewhere, since a process's peak counts what its parent holds.
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn")) as maker,
    ):
        for expert in ("toggle", "machine-slips"):
            for episodes in (10, 100, 1000):
                path = Path(folder, f"{expert}-{episodes}.jsonl")
                maker.submit(record, expert, episodes, path, seed).result()
                cost = cost_of([*BRAIN, "train", path, "-o", Path(folder, "model")])
                print(
                    f"{expert:14}{1000 * episodes:10,}{cost.seconds:7.1f}{cost.megabytes:7.0f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
