"""Features to ask the user about: clocks, ids, give-aways, and those that some files lack."""

import logging
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import islice, pairwise
from math import isnan
from statistics import median
from typing import Literal, NamedTuple

from brain.core.columns import ColumnSteps
from brain.core.episode import Episode, Step
from brain.core.percept import Value
from brain.core.schema import as_number
from brain.support.phrases import some_of

log = logging.getLogger(__name__)

_FEWEST_STEPS = 12
_MOST_STEPS = 500
_MOST_VALUES = 100_000
_MOST_EPISODES = 20
_MOST_RISES = 150
_MOST_LISTED = 12

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ITEM = re.compile(r"\.\d+(\.|$)")
_CLOCK_NAME = re.compile(r"(^|[\W_])(t|ts|time|timestamp|date|step|frame|tick|cycle)s?$|^time")
_ID_NAME = re.compile(r"(^|[\W_])(id|uuid|index)$")
_EPISODE_NAME = re.compile(r"(episode|ep|run|game|session|match|trial)[\W_]?(id|no|number)?")
_OUTCOME_NAME = re.compile(r"next[\W_].+|rewards?|done|terminated|truncated")


class Suspicion(NamedTuple):
    why: str
    option: Literal["ignore", "episode", "params"] = "ignore"
    """The table reader's option that puts it right."""


def warn_of_features(episodes: Sequence[Episode], reader: object) -> None:
    if not hasattr(reader, "ignore"):  # a game's own format has only what the game senses
        return
    _warn_of_missing([episode for episode in episodes if "client" not in episode.meta])
    if found := suspects(episodes):
        log.warning("%s", _advice(found, reader))


def suspects(episodes: Sequence[Episode]) -> dict[str, Suspicion]:
    """What is wrong with each, judged from a sample. A client's own features are trusted."""
    episodes = [each for each in episodes if "client" not in each.meta and len(each.steps)]
    if not episodes or all(map(_ITEM.search, episodes[0].steps[0].seen.percept)):
        return {}
    runs = _sample(episodes)
    actions = [step.lesson.name for run in runs for step in run if step.lesson]
    if len(actions) < _FEWEST_STEPS:
        return {}
    found = {}
    percepts = [step.seen.percept for run in runs for step in run]
    # What comes and goes is an item of a list or a map, and may well have an id.
    constant = set(percepts[0]).intersection(*percepts)
    for name in (name for name in percepts[0] if name in constant and not _ITEM.search(name)):
        by_run = [[step.seen.percept.get(name) for step in run] for run in runs]
        values = [value for run in by_run for value in run]
        words = _CAMEL_HUMP.sub("_", name).casefold()
        why = _by_name(words) or _bookkeeping(words, by_run)
        if why := why or _give_away(values, actions):
            found[name] = why
    return found


def _advice(found: Mapping[str, Suspicion], reader: object) -> str:
    """A line for each suspect, and then the options to paste. They keep what `reader` has."""
    options: dict[str, list[str]] = {}
    for name, (_, option) in found.items():
        is_taken = option == "episode" and (option in options or bool(getattr(reader, option, "")))
        key = option if hasattr(reader, option) and not is_taken else "ignore"
        options.setdefault(key, list(getattr(reader, key))).append(name)
    pasted = (f"--read {key}={shlex.quote(','.join(names))}" for key, names in options.items())
    return "\n".join(
        [
            "is each of these known before the action, and in live play too? Then keep it.",
            *(f"  {name!r:.60} {why}" for name, (why, _) in islice(found.items(), _MOST_LISTED)),
            f"  If not, use {' '.join(pasted)}",
        ]
    )


def _sample(episodes: Sequence[Episode]) -> list[list[Step]]:
    spread = episodes[:: len(episodes) // _MOST_EPISODES + 1]
    width = len(spread[0].steps[0].seen.percept) + 1
    each = min(_MOST_STEPS, _MOST_VALUES // width) // len(spread) + 1
    return [[step for step in episode.steps[:each] if step.lesson] for episode in spread]


def _by_name(name: str) -> Suspicion | None:
    if _EPISODE_NAME.fullmatch(name):
        return Suspicion("looks like an episode's id", "episode")
    if _ID_NAME.search(name):
        return Suspicion("looks like an id")
    if _OUTCOME_NAME.fullmatch(name):
        return Suspicion("looks like an outcome, known only after the action")
    return None


def _bookkeeping(name: str, by_run: Sequence[Sequence[Value]]) -> Suspicion | None:
    observed = [value for run in by_run for value in run if value is not None]
    if len(observed) < _FEWEST_STEPS or isnan(as_number(observed[0])):
        return None  # learners leave out text that never recurs
    pairs = (pair for run in by_run for pair in pairwise(map(as_number, run)))
    rises = list(islice((b - a for a, b in pairs if not isnan(b - a)), _MOST_RISES))
    ups = [rise for rise in rises if rise > 0]
    if not ups or sum(rise < 0 for rise in rises) > 0.05 * len(rises):
        return None
    usual = median(ups)
    steady = sum(abs(rise - usual) <= 0.02 * usual for rise in ups) > 0.9 * len(rises)
    since_1970 = as_number(observed[0]) > 1e9
    if steady or since_1970 or _CLOCK_NAME.search(name):
        return Suspicion("only counts up, like a time stamp or a row number")
    return None


def _give_away(values: Sequence[Value], actions: Sequence[str]) -> Suspicion | None:
    kinds = len(set(actions))
    if kinds < 2 or Counter(actions).most_common(2)[1][1] < 3:
        return None
    pairs = set(zip(values, actions, strict=True))
    # Two keys may stand for one action, as W and the up arrow do.
    if len(pairs) == len(set(values)) and _clusters(pairs) <= min(2 * kinds, len(values) / 3):
        return Suspicion("alone decides the action: it is the expert's reason, or else an effect")
    observed = {action for value, action in pairs if value is not None}
    unobserved = {action for value, action in pairs if value is None}
    if observed and values.count(None) >= 3 and not observed & unobserved:
        is_numbers = not any(isinstance(value, str) for value in values)
        why = "is filled in only for some actions, as their parameter would be"
        return Suspicion(why, "params" if is_numbers else "ignore")
    return None


def _clusters(pairs: Collection[tuple[Value, str]]) -> int:
    """Numbers count as one for each action where wide gaps part them, unlike at a threshold."""
    numbers = sorted((value, action) for value, action in pairs if isinstance(value, int | float))
    gaps = [(b - a, one == other) for (a, one), (b, other) in pairwise(numbers)]
    within, between = ([gap for gap, same in gaps if same == it] for it in (True, False))
    if within and between and min(between) > 2 * max(within):
        return len(pairs) - len(within)
    return len(pairs)


def _warn_of_missing(episodes: Sequence[Episode]) -> None:
    """A feature that one file always has and another never names has probably been renamed."""
    files = defaultdict[str, list[Episode]](list)
    for episode in episodes:
        files[episode.source].append(episode)
    if len(files) < 2:
        return
    named, usual = {}, set[str]()
    for source, its in files.items():
        keys = {tuple(each) for episode in its for each in _percepts(episode)} or {()}
        named[source] = set[str]().union(*keys)
        usual |= {name for name in named[source].intersection(*keys) if not _ITEM.search(name)}
    lacking = [(source, gone) for source in files if (gone := _missing(usual, named[source]))]
    if lacking:
        log.warning(
            "%s has no feature %s, which other files have: it counts as not observed there%s.",
            *(lacking[0][0], some_of(map(repr, lacking[0][1]))),
            f". In all, {len(lacking)} files lack a feature" if len(lacking) > 1 else "",
        )


def _percepts(episode: Episode) -> list[Collection[str]]:
    if isinstance(episode.steps, ColumnSteps):
        return [episode.steps.features]
    return [step.seen.percept for step in episode.steps]


def _missing(usual: set[str], named: set[str]) -> list[str]:
    """Not `ball.x` where `ball` is null, nor the reverse, nor an item of a map keyed by id."""
    roots = {name.partition(".")[0] for name in named}
    leaves = {(name.partition(".")[0], name.rpartition(".")[2]) for name in named}
    return [
        name
        for name in sorted(usual - named - roots)
        if name.partition(".")[0] not in named
        and (name.partition(".")[0], name.rpartition(".")[2]) not in leaves
        and not re.search(r"\..*\d", name)
    ]
