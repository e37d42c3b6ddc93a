"""Splitting episodes so that nothing a fold tests on is in its training."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from brain.core.episode import Episode
from brain.core.errors import TraceError

MOST_FOLDS = 10
MOST_BLOCKS = 5


@dataclass(frozen=True)
class Fold:
    training: Sequence[Episode]
    testing: Sequence[Episode]
    warm_up: int = 0
    """Steps at the start of each tested episode that only fill the memory."""


@dataclass(frozen=True)
class Split:
    held_out: str
    """What each fold holds out, in words."""
    folds: Sequence[Fold]


def split(episodes: Sequence[Episode], most: int = MOST_FOLDS) -> Split:
    """Hold out whole files; else whole episodes; else blocks in time. No group is ever split."""
    episodes = [episode for episode in episodes if any(True for _ in episode.lessons())]
    if len(episodes) == 1:
        return Split("blocks in time", _blocks(episodes[0], min(most, MOST_BLOCKS)))

    files = _joined(episodes, lambda place: episodes[place].source)
    # Groups that span files can chain most of them together, leaving nothing to train on.
    chained = len(files) < len({episode.source for episode in episodes})
    if len(files) > 1 and not (chained and 2 * max(map(len, files)) > len(episodes)):
        return Split("whole files", _dealt(episodes, files, most))

    units = _joined(episodes, lambda place: place)
    if len(units) == 1:
        raise TraceError(
            f"all episodes are in one group, {episodes[0].group!r}, so none can be held out. "
            "Add traces of another group, or evaluate a trained model with --model."
        )
    held_out = "whole episodes" if len(units) == len(episodes) else "whole groups"
    return Split(held_out, _dealt(episodes, units, most))


def _joined(episodes: Sequence[Episode], unit_of: Callable[[int], Hashable]) -> list[list[int]]:
    """The episodes' places, gathered where they share a unit or a group (union-find)."""
    leaders: dict[Hashable, Hashable] = {}

    def leader(key: Hashable) -> Hashable:
        while (above := leaders.setdefault(key, key)) != key:
            leaders[key] = leaders[above]
            key = above
        return key

    for place, episode in enumerate(episodes):
        if episode.group is not None:
            leaders[leader(unit_of(place))] = leader(("group", episode.group))
    units: dict[Hashable, list[int]] = {}
    for place in range(len(episodes)):
        units.setdefault(leader(unit_of(place)), []).append(place)
    return list(units.values())


def _dealt(episodes: Sequence[Episode], units: list[list[int]], most: int) -> list[Fold]:
    """A fold for each unit, or for a pile of them: the largest left goes on the smallest pile."""
    piles = [set(unit) for unit in units]
    if len(units) > most:
        piles, sizes = [set() for _ in range(most)], [0] * most
        sized = [(sum(len(episodes[place].steps) for place in unit), unit) for unit in units]
        for size, unit in sorted(sized, reverse=True):
            smallest = sizes.index(min(sizes))
            piles[smallest].update(unit)
            sizes[smallest] += size
    return [
        Fold(
            [episode for place, episode in enumerate(episodes) if place not in pile],
            [episodes[place] for place in sorted(pile)],
        )
        for pile in piles
    ]


def _blocks(episode: Episode, most: int) -> list[Fold]:
    steps = episode.steps
    examples = [place for place, step in enumerate(steps) if step.lesson]
    if len(examples) < 2:
        raise TraceError("the traces hold one expert's step, so none can be held out. Record more.")
    count = min(most, len(examples))
    cuts = [0, *(examples[len(examples) * n // count] for n in range(1, count)), len(steps)]
    return [
        Fold(
            [replace(episode, steps=part) for part in (steps[:start], steps[stop:]) if len(part)],
            [replace(episode, steps=steps[:stop])],
            warm_up=start,
        )
        for start, stop in pairwise(cuts)
    ]
