"""What every world promises, as a check that a plugin's own tests can call."""

import json
from collections.abc import Iterator
from contextlib import closing
from copy import deepcopy
from itertools import zip_longest
from math import isfinite

from brain.playing.experts import open_expert
from brain.runtime.agent import Turn
from brain.runtime.client import Options
from brain.runtime.world import World, WorldClient, situation

_Moment = tuple[object, object, float]
"""What a world shows at one step: what is sensed, the scene and the score."""


def check_world(
    client: WorldClient, expert: str, options: Options | None = None, *, steps: int = 200
) -> None:
    """Let an expert play, and raise `AssertionError` at the first promise that is broken.

    A seed always gives the same episode, whatever other worlds do meanwhile. Sensing changes
    nothing. Percepts and scenes are not altered once given out. Meta and scenes are plain data.
    """
    profile = open_expert(client, expert).profile
    chosen = client.schedule(client.with_defaults(options or {}), profile)[0]

    def run(seed: int, senses: int = 1) -> Iterator[_Moment]:
        with closing(client.world(seed, chosen)) as world:
            yield from _moments(client, world, expert, seed, steps, senses)

    given, copies = [], []
    for moment in run(0):
        given.append(moment)
        copies.append(deepcopy(moment))
    _require(bool(given), "it is finished before its first step")
    _require(_same(given, copies), "it altered a percept or a scene that it had given out")
    _require(_same(list(run(0)), copies), "the same seed gave another episode")
    _require(_same(list(run(0, senses=2)), copies), "sensing twice changed the episode")
    interleaved = [mine for mine, _ in zip_longest(run(0), run(1)) if mine]
    _require(_same(interleaved, copies), "another world, played meanwhile, changed the episode")


def _moments(
    client: WorldClient, world: World, expert: str, seed: int, steps: int, senses: int
) -> Iterator[_Moment]:
    _require(_is_plain(dict(world.meta)), "its meta is not plain data")
    with open_expert(client, expert).episode(seed=seed) as episode:
        for _ in range(steps):
            if world.finished:
                return
            sensed, scene = [world.sense() for _ in range(senses)][-1], world.scene()
            _require(_is_plain(scene), "its scene is not plain data")
            _require(isfinite(world.score), "its score is not a finite number")
            yield sensed, scene, world.score
            action = episode.decide(Turn(situation(sensed))).action
            _require(action.name in world.actions, f"{expert} chose {action}, not in its actions")
            world.step(action)


def _same(these: list[_Moment], those: list[_Moment]) -> bool:
    # As situations, since a percept may hold arrays, which do not compare as a whole.
    first, second = ([(situation(seen), *rest) for seen, *rest in run] for run in (these, those))
    return first == second


def _is_plain(data: object) -> bool:
    try:
        json.dumps(data, allow_nan=False)
    except TypeError, ValueError:
        return False
    return True


def _require(holds: bool, broken: str) -> None:
    if not holds:
        raise AssertionError(f"the world breaks a promise: {broken}.")
