"""Steps a second of a clone in each built-in world, at two sizes and through each interface.

The baseline is what one would otherwise write: a scikit-learn tree's `predict` in a bare loop
over the same world. The commands' times include starting Python. The socket is a real
`brain serve`, asked one step at a time.
"""

import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import click

import brain
from benchmarks.cloning import client_named, served
from benchmarks.processes import BRAIN, cost_of
from brain import Action, Episode, Options, Profile, WorldClient
from brain.reports.outcome import record_lines
from brain.runtime.world import episode_seed, situation

GAMES = [
    ("vacuum", "zigzag", 1000),
    ("obstacle", "toggle", 1000),
    ("gym", "cartpole", 200),
    ("gym", "pendulum", 200),
]
"""Each with the steps in an episode."""
SIZES = (4_000, 40_000)

Rule = Callable[[list[object]], Action]


class Run(NamedTuple):
    steps_a_second: float
    megabytes: float | None = None


def sklearn_rule(episodes: list[Episode]) -> Rule:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    steps = [step for episode in episodes for step in episode.steps]
    rows = [list(step.seen.percept.values()) for step in steps]
    if not steps[0].action.params:
        names = DecisionTreeClassifier().fit(rows, [step.action.name for step in steps])
        return lambda row: Action(names.predict([row])[0])
    torques = DecisionTreeRegressor().fit(rows, [step.action.params["torque"] for step in steps])
    return lambda row: Action("act", {"torque": float(torques.predict([row])[0])})


def bare_loop(
    client: WorldClient, rule: Rule, profile: Profile, given: Options, *, seed: int
) -> dict[str, int]:
    steps = 0
    for number, options in enumerate(client.schedule(client.with_defaults(given), profile)):
        with closing(client.world(episode_seed(seed, number), options)) as world:
            for _ in range(options["steps"]):
                if world.finished:
                    break
                world.step(rule(list(situation(world.sense()).percept.values())))
                steps += 1
    return {"steps": steps}


def commands(
    name: str, expert: str, length: int, folder: Path, seed: int
) -> Iterator[tuple[str, Run]]:
    """It leaves the smaller recording and its model in the folder."""
    model = folder / "clone.brain"
    for size in SIZES:
        game = [name, "--episodes", size // length, "--seed", seed]
        record = cost_of([*BRAIN, "record", *game, "--expert", expert, "-o", folder / str(size)])
        yield "brain record", Run(size / record.seconds, record.megabytes)
        if not model.exists():
            cost_of([*BRAIN, "train", folder / str(size), "-o", model])
        play = cost_of([*BRAIN, "play", *game, "--model", model])
        yield "brain play", Run(size / play.seconds, play.megabytes)


def calls(name: str, length: int, folder: Path, seed: int) -> Iterator[tuple[str, Run]]:
    client, model = client_named(name), brain.load(folder / "clone.brain")
    rule = sklearn_rule(brain.read(folder / str(SIZES[0])))
    with served(model) as address, brain.connect(address) as remote:
        ways = {
            "baseline": partial(bare_loop, client, rule, remote.profile),
            "python": partial(client.play, brain.LocalAgent(model)),
            "socket": partial(client.play, remote),
        }
        for size in SIZES:
            for way, play in ways.items():
                play({"episodes": 1}, seed=seed)
                started = perf_counter()
                steps = play({"episodes": size // length}, seed=seed)["steps"]
                yield way, Run(steps / (perf_counter() - started))


@click.command(help=__doc__)
@click.option("--seed", default=secrets.randbelow(2**31), help="Fresh unless given.")
def main(seed: int) -> None:
    with TemporaryDirectory() as top:
        # All the commands come first, while this process is too small to count in their memory.
        runs = {
            expert: list(commands(name, expert, length, Path(top, expert), seed))
            for name, expert, length in GAMES
        }
        for name, expert, length in GAMES:
            runs[expert] += calls(name, length, Path(top, expert), seed)
    rows = []
    for expert, measured in runs.items():
        for way, large in dict(measured).items():
            small = next(run for each, run in measured if each == way)
            baseline = dict(measured)["baseline"]
            rows.append(
                {
                    "expert": expert,
                    "way": way,
                    "steps/s": round(large.steps_a_second),
                    "times baseline": round(large.steps_a_second / baseline.steps_a_second, 1),
                    "time of 10x": round(10 * small.steps_a_second / large.steps_a_second, 1),
                    "MB at 1x": small.megabytes,
                    "MB at 10x": large.megabytes,
                }
            )
    print(f"Seed {seed}; 1x is {SIZES[0]:,} steps, and rates are at 10x.")
    print("\n".join(record_lines(rows, most=len(rows))))
    sys.exit(any(row["times baseline"] < 2 for row in rows if row["way"] == "python"))


if __name__ == "__main__":
    main()
