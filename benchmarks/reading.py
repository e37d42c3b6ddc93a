"""Time and peak memory of every reader, at a usual size and at ten times that.

Tables and JSON Lines are generated. The games' own formats are read from BRAIN_DATA, if it is set.
"""

import json
import logging
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

import click

from benchmarks.processes import BRAIN, cost_of
from brain.reports.outcome import aligned

OURS = "import brain; found = brain.read(path)"
BASELINES = {
    "read_csv": "import pandas; found = pandas.read_csv(path)",
    "read_csv ;": "import pandas; found = pandas.read_csv(path, sep=';', decimal=',', skiprows=2)",
    "read_csv each": "import pandas; found = [pandas.read_csv(each) for each in path.iterdir()]",
    "json_normalize": (
        "import json, pandas; found = pandas.json_normalize(list(map(json.loads, path.open())))"
    ),
    # No library reads the games' files on this Python, so the baseline is the least that any does.
    "split at spaces": "found = [f.read_bytes().split() for f in path.iterdir()]",
    "split at bars": "found = [f.read_bytes().split(b'|') for f in path.iterdir()]",
    "split into words": (
        "import gzip; found = [[line.split() for line in gzip.open(f)] for f in path.iterdir()]"
    ),
}
TO_CSV = f"{BASELINES['read_csv']}; found.to_csv(path.with_name('theirs.csv'), index=False)"
DESCRIBE = f"{BASELINES['read_csv']}; found.describe(include='all')"


@dataclass(frozen=True)
class Case:
    name: str
    baseline: str
    usual: int
    unit: str
    make: Callable[[Path, int, int], Path]
    """From an empty folder, a size and a seed, to what is read."""


def frame_of(rows: int, seed: int):
    import numpy as np
    import pandas as pd

    chance = np.random.default_rng(seed)
    columns = {name: chance.normal(0, 20, rows).round(3) for name in ("x", "y", "speed", "angle")}
    columns["goal"] = np.where(chance.random(rows) < 0.3, np.nan, chance.integers(-90, 90, rows))
    columns["mode"] = chance.choice(["play on", "kick off", "free kick"], rows)
    columns["action"] = chance.choice(["turn", "dash", "kick"], rows)
    return pd.DataFrame({"episode": np.arange(rows) // 1000} | columns)


def plain_table(folder: Path, rows: int, seed: int) -> Path:
    frame_of(rows, seed).to_csv(folder / "steps.csv", index=False)
    return folder / "steps.csv"


def exported_table(folder: Path, rows: int, seed: int) -> Path:
    table = frame_of(rows, seed).to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    (folder / "steps.csv").write_bytes(f"Match 3\r\n\r\n{table}".encode("utf-8-sig"))
    return folder / "steps.csv"


def many_tables(folder: Path, files: int, seed: int) -> Path:
    for number, frame in frame_of(1000 * files, seed).groupby("episode"):
        frame.to_csv(folder / f"{number}.csv", index=False)
    return folder


def json_lines(folder: Path, rows: int, seed: int) -> Path:
    with (folder / "steps.jsonl").open("w") as file:
        for row in json.loads(frame_of(rows, seed).to_json(orient="records")):
            step = {"episode": row.pop("episode"), "action": row.pop("action"), "percept": row}
            print(json.dumps(step), file=file)
    return folder / "steps.jsonl"


def copies(originals: list[Path], folder: Path, count: int, seed: int) -> Path:
    for number in range(count):
        for original in originals:
            shutil.copyfile(original, folder / f"{number}-{original.name}")
    return folder


def cases() -> Iterator[Case]:
    yield Case("csv", "read_csv", 100_000, "rows", plain_table)
    yield Case("csv-export", "read_csv ;", 100_000, "rows", exported_table)
    yield Case("csv-folder", "read_csv each", 20, "files", many_tables)
    yield Case("jsonl", "json_normalize", 10_000, "lines", json_lines)
    real = {
        "lsf": ("split into words", "soccer/java-krislet/classic/player0.lsf.gz"),
        "rcg": ("split into words", "soccer/captures/v19-realtime.rc[gl].gz"),
        "pbn": ("split at spaces", "bridge/pbn/2000-Dutch_Teams_Final/*"),
        "lin": ("split at bars", "bridge/lin/*.lin"),
    }
    for name, (baseline, pattern) in real.items() if os.environ.get("BRAIN_DATA") else ():
        originals = sorted(Path(os.environ["BRAIN_DATA"]).glob(pattern))[:2]
        yield Case(name, baseline, 1, "copies", partial(copies, originals))


def in_turns(ours: Callable[[], object], theirs: Callable[[], object]) -> list[float]:
    """The best of three turns each, of which the first pays for imports."""
    logging.disable()
    times: list[list[float]] = [[], []]
    for _ in range(3):
        for its, run in zip(times, (ours, theirs), strict=True):
            started = perf_counter()
            run()
            its.append(perf_counter() - started)
    return list(map(min, times))


def time_scripts(path: Path, *scripts: str) -> list[float]:
    return in_turns(*(lambda script=script: exec(script, {"path": path}) for script in scripts))


def time_frame(rows: int, seed: int) -> list[float]:
    import brain

    frame = frame_of(rows, seed)
    return in_turns(lambda: brain.read(frame), lambda: list(frame.groupby("episode")))


def python(script: str, path: Path) -> list[object]:
    return [sys.executable, "-c", f"import pathlib; path = pathlib.Path({str(path)!r}); {script}"]


def side_by_side(ours: float, theirs: float) -> list[str]:
    return [f"{ours:.3f}", f"{theirs:.3f}", f"{ours / theirs:.2f}"]


def as_processes(ours: list[object], theirs: list[object]) -> list[str]:
    mine, other = cost_of(ours), cost_of(theirs)
    megabytes = [f"{mine.megabytes:.0f}", f"{other.megabytes:.0f}"]
    return [*side_by_side(mine.seconds, other.seconds), *megabytes]


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--seed", default=secrets.randbelow(2**31), help="By default, a fresh one.")
def main(names: tuple[str, ...], seed: int) -> None:
    process = ["s", "its s", "ratio", "MB", "its MB"]
    calls = [["brain.read", "size", "baseline", "s", "its s", "ratio", "| process", *process]]
    commands = [["command", "size", "baseline", *process]]
    # The work is done elsewhere, since a process's peak counts what its parent holds.
    with ProcessPoolExecutor(1, get_context("spawn")) as worker:
        for case in (case for case in cases() if case.name in names or not names):
            for size in (case.usual, 10 * case.usual):
                with tempfile.TemporaryDirectory() as folder:
                    path = worker.submit(case.make, Path(folder), size, seed).result()
                    amount, theirs = f"{size:,} {case.unit}", BASELINES[case.baseline]
                    warm = side_by_side(*worker.submit(time_scripts, path, OURS, theirs).result())
                    cold = as_processes(python(OURS, path), python(theirs, path))
                    calls.append([case.name, amount, case.baseline, *warm, "|", *cold])
                    if case.name == "csv":
                        commands += time_commands(path, amount)
                        warm = side_by_side(*worker.submit(time_frame, size, seed).result())
                        calls.append(["data frame", amount, "groupby", *warm, "|", *[""] * 5])
    print(f"Seed {seed}.", *aligned(calls), "", *aligned(commands), sep="\n")


def time_commands(path: Path, amount: str) -> Iterator[list[str]]:
    inspect = [*BRAIN, "inspect", path]
    yield ["inspect", amount, "describe", *as_processes(inspect, python(DESCRIBE, path))]
    convert = [*BRAIN, "convert", path, "-o", path.with_name("ours.csv")]
    yield ["convert", amount, "to_csv", *as_processes(convert, python(TO_CSV, path))]


if __name__ == "__main__":
    main()
