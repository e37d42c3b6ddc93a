"""Steps a second of a clone in each built-in world, at two sizes and through each interface.

The baseline is what one would otherwise write: a scikit-learn tree's `predict` in a bare loop
over the same world. The command's time includes starting Python. The socket is a real
`brain serve`, asked one step at a time.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from time import perf_counter

from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import brain
from benchmarks.cloning import BRAIN, client_named, demonstrations, served
from brain import Action, Episode, Options, Profile, WorldClient
from brain.reports.outcome import record_lines
from brain.world import episode_seed, situation

GAMES = [
    ("vacuum", "zigzag", 5),
    ("obstacle", "toggle", 5),
    ("gym", "cartpole", 25),
    ("gym", "pendulum", 25),
]
"""Each with the number of episodes that make 5,000 steps."""
REPEATS = 3


def sklearn_policy(episodes: list[Episode]) -> Callable[[list[object]], Action]:
    steps = [step for episode in episodes for step in episode.steps]
    rows = [list(step.seen.percept.values()) for step in steps]
    if not steps[0].action.params:
        names = DecisionTreeClassifier().fit(rows, [step.action.name for step in steps])
        return lambda row: Action(names.predict([row])[0])
    torques = DecisionTreeRegressor().fit(rows, [step.action.params["torque"] for step in steps])
    return lambda row: Action("act", {"torque": float(torques.predict([row])[0])})


def bare_loop(
    client: WorldClient, policy: Callable[[list[object]], Action], profile: Profile, given: Options
) -> int:
    steps = 0
    for number, options in enumerate(client.schedule(client.with_defaults(given), profile)):
        with closing(client.world(episode_seed(1, number), options)) as world:
            for _ in range(options["steps"]):
                if world.finished:
                    break
                world.step(policy(list(situation(world.sense()).percept.values())))
                steps += 1
    return steps


def through_agent(client: WorldClient, agent: brain.Agent, options: Options) -> int:
    return client.play(agent, options, seed=1)["steps"]


def through_command(name: str, model: Path, options: Options) -> int:
    command = [*BRAIN, "play", name, "--model", model, "--episodes", str(options["episodes"])]
    return json.loads(subprocess.check_output([*command, "--json"]))["steps"]


def rate(play: Callable[[Options], int], episodes: int) -> float:
    started = perf_counter()
    return play({"episodes": episodes}) / (perf_counter() - started)


def measure(name: str, expert: str, episodes: int) -> list[dict[str, object]]:
    client = client_named(name)
    shown = demonstrations(client, expert, {}, seed=0)
    model = brain.train(shown)
    with served(model) as (path, address), brain.connect(address) as remote:
        ways = {
            "baseline": partial(bare_loop, client, sklearn_policy(shown), remote.profile),
            "python": partial(through_agent, client, brain.LocalAgent(model)),
            "command": partial(through_command, name, path),
            "socket": partial(through_agent, client, remote),
        }
        # In turns, so that a busy moment hurts them all alike. A large run is its own average.
        small = [{way: rate(ways[way], episodes) for way in ways} for _ in range(REPEATS)]
        best = {way: max(turn[way] for turn in small) for way in ways}
        large = {way: rate(play, 10 * episodes) for way, play in ways.items()}
    return [
        {
            "world": f"{name} {expert}",
            "way": way,
            "steps/s at 1x": round(best[way]),
            "at 10x": round(large[way]),
            "times baseline at 10x": round(large[way] / large["baseline"], 1),
            "cost of 10x": round(10 * best[way] / large[way], 1),
        }
        for way in ways
    ]


def main() -> None:
    rows = [row for game in GAMES for row in measure(*game)]
    print("\n".join(record_lines(rows, most=len(rows))))
    sys.exit(any(row["times baseline at 10x"] < 2 for row in rows if row["way"] == "python"))


if __name__ == "__main__":
    main()
