"""Start-up, training and evaluation as commands, beside the scripts that one would write instead.

The expert is the obstacle maze's toggle, in a CSV file. The scripts read it with pandas, add the
ten steps before each as columns, and fit LightGBM: the usual way to give a classifier a memory.
"""

import random
import sys
import tempfile
from pathlib import Path
from statistics import median

import click

from benchmarks.processes import BRAIN, cost_of

WINDOW = """
import sys, lightgbm, pandas
table = pandas.read_csv(sys.argv[1])
actions = table["action"].astype("category").cat.codes
now = table[["sonar", "touch", "sound"]]
past = now.assign(action=actions).groupby(table["episode"])
rows = pandas.concat([now, *(past.shift(back) for back in range(1, 11))], axis=1).to_numpy(float)
model = lightgbm.LGBMClassifier(verbose=-1)
"""
SCRIPTS = {
    "train": WINDOW + "model.fit(rows, actions).booster_.save_model(sys.argv[1] + '.txt')",
    "evaluate": WINDOW
    + """
from sklearn.model_selection import GroupKFold, cross_validate
cross_validate(model, rows, actions, groups=table["episode"], cv=GroupKFold(10),
               scoring=["accuracy", "f1_macro"])
""",
}


def start_up(turns: int = 15) -> None:
    program = Path(sys.executable).with_name("brain")
    pairs = [
        (cost_of([program, "--help"]), cost_of([sys.executable, "-c", "import click"]))
        for _ in range(turns)
    ]
    ours, floor = (median(cost.seconds for cost in side) for side in zip(*pairs, strict=True))
    print(f"brain --help: {ours:.3f} s, {ours / floor:.2f} times importing click (at most 2)")


def recorded(folder: Path, episodes: int, seed: int) -> Path:
    traces, table = folder / f"{episodes}", folder / f"{episodes}.csv"
    how = f"--expert toggle --episodes {episodes} --steps 1000 --seed {seed}"
    cost_of([*BRAIN, "record", "obstacle", *how.split(), "-o", traces])
    cost_of([*BRAIN, "convert", traces, "-o", table])
    return table


@click.command(help=__doc__)
@click.option("--seed", type=int, default=lambda: random.randrange(2**30))
def main(seed: int) -> None:
    start_up()
    print(f"Seed {seed}\n{'':10}{'steps':>8}{'s':>8}{'MB':>6}{'script s':>10}{'MB':>6}{'speed':>7}")
    with tempfile.TemporaryDirectory() as scratch:
        tables = {episodes: recorded(Path(scratch), episodes, seed) for episodes in (10, 100)}
        options = {"train": ["-o", Path(scratch, "model")], "evaluate": []}
        cost_of([*BRAIN, "train", tables[10], *options["train"]])  # numba compiles once
        for command, script in SCRIPTS.items():
            for episodes, table in tables.items():
                ours = cost_of([*BRAIN, command, table, *options[command]])
                theirs = cost_of([sys.executable, "-c", script, table])
                print(
                    f"{command:10}{1000 * episodes:8,}{ours.seconds:8.1f}{ours.megabytes:6.0f}"
                    f"{theirs.seconds:10.1f}{theirs.megabytes:6.0f}"
                    f"{theirs.seconds / ours.seconds:6.1f}x"
                )


if __name__ == "__main__":
    main()
