"""Training: from episodes to a model that knows where it came from."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from math import ceil
from typing import overload

from brain import plugins
from brain.core.columns import ColumnSteps
from brain.core.episode import Episode, Meta, Step
from brain.core.errors import TraceError
from brain.core.fingerprint import fingerprint
from brain.core.model import AnyModel, Origin

FEW_EXAMPLES = 10
MOST_FINGERPRINTS = 1000

log = logging.getLogger(__name__)


def train(
    episodes: Iterable[Episode],
    learner: str = "auto",
    settings: Mapping[str, object] | None = None,
    *,
    seed: int = 0,
) -> AnyModel:
    """Fit a learner, by its registered name, to an expert's episodes."""
    episodes = list(episodes)
    plugins.learner(learner, settings)  # a misspelt setting should not wait for the counting
    _warn_of_rare_actions(count_lessons(episodes))
    model = fit(episodes, learner, settings, seed=seed)
    sample = episodes[:: ceil(len(episodes) / MOST_FINGERPRINTS)]
    fingerprints = sorted(set(filter(None, map(fingerprint, sample))))
    model.origin = replace(model.origin, fingerprints=tuple(fingerprints))
    return model


def fit(
    episodes: Sequence[Episode], learner: str, settings: Mapping[str, object] | None, *, seed: int
) -> AnyModel:
    """`train` without its checks and advice, for episodes that are known to hold lessons."""
    configured = plugins.learner(learner, settings)
    episodes = [episode for episode in episodes if len(episode.steps)]
    model = configured.fit([_for_learning(episode) for episode in episodes], seed=seed)
    model.origin = Origin(learner, asdict(configured), shared_meta(episodes))  # type: ignore[call-overload]
    return model


def count_lessons(episodes: Sequence[Episode]) -> Counter[str]:
    """How often the expert took each action. It is an error if no expert took any."""
    counts: Counter[str] = Counter()
    for episode in episodes:
        if not isinstance(episode, Episode):
            raise TraceError("give episodes, as brain.read() makes them of files or a data frame.")
        counts.update(episode.lessons())
    if counts:
        return counts
    if not any(len(episode.steps) for episode in episodes):
        raise TraceError("the traces hold no steps. Record an expert with `brain record`.")
    raise TraceError(
        "the traces hold no expert's step: a model played all of them. Record an expert with "
        "`brain record`, or give each step an `expert` action."
    )


def shared_meta(episodes: Sequence[Episode]) -> Meta:
    """Each key on which all episodes that have it agree."""
    pairs = [pair for episode in episodes for pair in episode.meta.items()]
    latest = dict(pairs)
    disputed = {key for key, value in pairs if value != latest[key]}
    return {key: value for key, value in latest.items() if key not in disputed}


def _warn_of_rare_actions(counts: Counter[str]) -> None:
    rare = [f"{name} ({n})" for name, n in reversed(counts.most_common()) if n < FEW_EXAMPLES]
    if rare:
        more = f" and {len(rare) - 8} more" if len(rare) > 8 else ""
        log.warning(
            "too few examples of %s%s: the clone may not learn when to act so. "
            "Record more, until each action has at least %d.",
            ", ".join(rare[:8]),
            more,
            FEW_EXAMPLES,
        )


def _for_learning(episode: Episode) -> Episode:
    """Without meta, group, tags and scene, which live play does not have."""
    steps = episode.steps
    return Episode(steps if isinstance(steps, ColumnSteps) else _BareSteps(steps))


class _BareSteps(Sequence[Step]):
    """A view and not a copy, since a reader's steps may be made on demand to save memory."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps

    def __len__(self) -> int:
        return len(self._steps)

    def lessons(self) -> Iterable[str]:
        return Episode(self._steps).lessons()

    def __iter__(self) -> Iterator[Step]:
        return map(_bare, self._steps)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | Sequence[Step]:
        if isinstance(index, slice):
            return _BareSteps(self._steps[index])
        return _bare(self._steps[index])


def _bare(step: Step) -> Step:
    if step.tags is None and step.scene is None:
        return step
    return Step(step.seen, step.action, step.by, step.expert, step.intended)
