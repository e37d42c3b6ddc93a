"""Whether traces are of the game that a model was trained on, and were read in the same way."""

from collections.abc import Iterator, Sequence

from brain.core.episode import Episode, Step
from brain.core.errors import SchemaError
from brain.core.percept import Value
from brain.core.schema import with_features
from brain.runtime.agent import Profile
from brain.support.phrases import some_of

_WAY_OUT = "Read them with the options that it was trained with."


def require_match(profile: Profile, episodes: Sequence[Episode]) -> None:
    """Otherwise a blind model would be judged, or one asked about another column."""
    _require_features(profile.features, episodes)
    taken: dict[str, None] = {}
    for step in _steps(episodes):
        action = step.lesson or step.action
        # A model scores described options whatever their names.
        if step.seen.options or not profile.actions or (action and action.name in profile.actions):
            return
        taken |= {action.name: None} if action else {}
    if taken:
        raise SchemaError(
            f"the model answers {some_of(profile.actions)}, and the traces' actions are "
            f"{some_of(taken)}. {_WAY_OUT}"
        )


def _require_features(needed: Sequence[str], episodes: Sequence[Episode]) -> None:
    named: dict[str, Value] = {}
    missing = set(needed)
    for step in _steps(episodes):
        named.update(step.seen.percept)
        missing.difference_update(step.seen.percept)
        if not missing:
            return
    try:
        with_features(named, needed)  # which forgives letter case and spacing
    except SchemaError:
        raise SchemaError(
            f"the model uses {some_of(sorted(missing))}, which the traces never name: they have "
            f"{some_of(named, 20)}. {_WAY_OUT}"
        ) from None


def _steps(episodes: Sequence[Episode]) -> Iterator[Step]:
    return (step for episode in episodes for step in episode.steps)
