"""Knowing an episode again, whatever its name, its file and the format that it was kept in."""

from collections.abc import Collection, Sequence
from hashlib import blake2b
from math import ceil

from brain.core.episode import Episode

_OPENING = 256  # steps, so that a long episode is still known once it is cut short or continued
_PERCEPTS = 32
_FEWEST_STEPS = 20
_HALF = 4  # bytes for the actions, and as many for the percepts


def fingerprint(episode: Episode, among: Collection[bytes] | None = None) -> bytes | None:
    """None for an episode so short and plain that it may well recur by chance.

    Percepts can be slow to make, so it is also None if the actions' digest is not `among` these.
    """
    actions = actions_digest(episode)
    if among is not None and actions not in among:
        return None
    steps = episode.steps[:_OPENING]
    sensed = [
        (name, value if isinstance(value, str) else float(value))
        for step in steps[:: ceil(len(steps) / _PERCEPTS) or 1]
        for name, value in sorted(step.seen.percept.items())
        if value is not None
    ]
    has_fractions = any(isinstance(value, float) and value % 1 for _, value in sensed)
    return actions + _digest(sensed) if has_fractions or len(steps) >= _FEWEST_STEPS else None


def actions_digest(episode: Episode) -> bytes:
    return _digest(list(Episode(episode.steps[:_OPENING]).lessons()))


def recognised(episodes: Sequence[Episode], fingerprints: Collection[bytes]) -> list[Episode]:
    known, actions = set(fingerprints), {each[:_HALF] for each in fingerprints}
    return [episode for episode in episodes if fingerprint(episode, actions) in known]


def _digest(data: object) -> bytes:
    return blake2b(ascii(data).encode(), digest_size=_HALF).digest()
