"""Splitting episodes so that nothing a fold tests on is in its training."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from brain.core.episode import Episode
from brain.core.errors import TraceError
from brain.core.fingerprint import actions_digest, fingerprint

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
    """Hold out whole files; else whole episodes; else blocks in time.

    No group is ever split, and nor are the copies of an episode.
    """
    episodes = [episode for episode in episodes if any(True for _ in episode.lessons())]
    repeated = {key for key, n in Counter(map(actions_digest, episodes)).items() if n > 1}
    prints = [fingerprint(episode, repeated) for episode in episodes]
    if len(episodes) == 1 or (prints[0] and len(set(prints)) == 1):
        longest = max(episodes, key=lambda episode: len(episode.steps))
        return Split("blocks in time", _blocks(longest, min(most, MOST_BLOCKS)))

    ties = [(episode.group, key) for episode, key in zip(episodes, prints, strict=True)]
    files = _joined(ties, lambda place: episodes[place].source)
    # Groups that span files can chain most of them together, leaving nothing to train on.
    chained = len(files) < len({episode.source for episode in episodes})
    if len(files) > 1 and not (chained and 2 * max(map(len, files)) > len(episodes)):
        return Split("whole files", _dealt(episodes, files, most))

    units = _joined(ties, lambda place: place)
    if len(units) == 1:
        raise TraceError(
            f"all episodes are in one group, {episodes[0].group!r}, so none can be held out. "
            "Add traces of another group, or evaluate a trained model with --model."
        )
    grouped = len(units) < len(episodes) and any(episode.group for episode in episodes)
    return Split("whole groups" if grouped else "whole episodes", _dealt(episodes, units, most))


def first_steps(episodes: Sequence[Episode], wanted: int) -> list[Episode]:
    kept = []
    for episode in episodes:
        if wanted <= 0:
            break
        whole = len(episode.steps) <= wanted
        kept.append(episode if whole else replace(episode, steps=episode.steps[:wanted]))
        wanted -= len(episode.steps)
    return kept


def count_steps(episodes: Sequence[Episode]) -> int:
    return sum(len(episode.steps) for episode in episodes)


def _joined(
    ties: Sequence[tuple[Hashable, ...]], unit_of: Callable[[int], Hashable]
) -> list[list[int]]:
    """The episodes' places, gathered where they share a unit or a tie (union-find)."""
    leaders: dict[Hashable, Hashable] = {}

    def leader(key: Hashable) -> Hashable:
        while (above := leaders.setdefault(key, key)) != key:
            leaders[key] = leaders[above]
            key = above
        return key

    for place, own in enumerate(ties):
        for tie in own:
            if tie is not None:
                leaders[leader(unit_of(place))] = leader(("tie", tie))
    units: dict[Hashable, list[int]] = {}
    for place in range(len(ties)):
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
