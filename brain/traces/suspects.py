"""Features that a clone should probably not see: time stamps, ids and give-aways."""

import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice, pairwise
from math import isnan
from statistics import median
from typing import Literal, NamedTuple

from brain.core.episode import Episode, Step
from brain.core.percept import Value
from brain.core.schema import as_number

_FEWEST_STEPS = 12
_MOST_STEPS = 1000
_MOST_VALUES = 100_000
_MOST_EPISODES = 20
_MOST_LISTED = 12

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DATE_OR_TIME = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d\d?:\d\d:\d\d")
_CLOCK_NAME = re.compile(r"(^|[\W_])(t|ts|time|timestamp|date|step|frame|tick|cycle)s?$|^time")
_ID_NAME = re.compile(r"(^|[\W_])(id|uuid|index)$")
_EPISODE_NAME = re.compile(r"(episode|ep|run|game|session|match|trial)[\W_]?(id|no|number)?")
_OUTCOME_NAME = re.compile(r"next[\W_].+|rewards?|done|terminated|truncated")


class Suspicion(NamedTuple):
    why: str
    option: Literal["ignore", "episode", "params"] = "ignore"
    """The table reader's option that puts it right."""


_TIME_STAMP = Suspicion("looks like a time stamp")
_ID = Suspicion("looks like an id")


def suspects(episodes: Sequence[Episode]) -> dict[str, Suspicion]:
    """What is wrong with each, judged from a sample. A client's own features are trusted."""
    runs = _sample([episode for episode in episodes if "client" not in episode.meta])
    actions = [step.lesson.name for run in runs for step in run if step.lesson]
    if len(actions) < _FEWEST_STEPS:
        return {}
    found = {}
    for name in dict.fromkeys(name for run in runs for step in run for name in step.seen.percept):
        by_run = [[step.seen.percept.get(name) for step in run] for run in runs]
        values = [value for run in by_run for value in run]
        words = _CAMEL_HUMP.sub("_", name).casefold()
        why = _by_name(words) or _bookkeeping(words, by_run)
        if why := why or _give_away(values, actions):
            found[name] = why
    return found


def advice(found: Mapping[str, Suspicion], reader: object) -> str:
    """A line for each suspect, and then the options to paste. They keep what `reader` has."""
    options: dict[str, list[str]] = {}
    for name, (_, option) in found.items():
        is_taken = option == "episode" and (option in options or bool(getattr(reader, option, "")))
        key = option if hasattr(reader, option) and not is_taken else "ignore"
        options.setdefault(key, list(getattr(reader, key))).append(name)
    pasted = (f"--read {key}={shlex.quote(','.join(names))}" for key, names in options.items())
    return "\n".join(
        [
            "a clone may lean on what live play cannot give it.",
            *(f"  {name!r:.60} {why}" for name, (why, _) in islice(found.items(), _MOST_LISTED)),
            f"  If so, use {' '.join(pasted)}",
        ]
    )


def _sample(episodes: Sequence[Episode]) -> list[list[Step]]:
    episodes = [episode for episode in episodes if len(episode.steps)]
    spread = episodes[:: len(episodes) // _MOST_EPISODES + 1]
    if not spread:
        return []
    width = len(spread[0].steps[0].seen.percept) + 1
    each = min(_MOST_STEPS, _MOST_VALUES // width) // len(spread) + 1
    return [[step for step in episode.steps[:each] if step.lesson] for episode in spread]


def _by_name(name: str) -> Suspicion | None:
    if _EPISODE_NAME.fullmatch(name):
        return Suspicion("looks like an episode's id", "episode")
    if _ID_NAME.search(name):
        return _ID
    if _OUTCOME_NAME.fullmatch(name):
        return Suspicion("looks like an outcome, known only after the action")
    return None


def _bookkeeping(name: str, by_run: Sequence[Sequence[Value]]) -> Suspicion | None:
    observed = [value for run in by_run for value in run if value is not None]
    if len(observed) < _FEWEST_STEPS:
        return None
    if isnan(as_number(observed[0])):
        if all(_DATE_OR_TIME.match(str(value)) for value in observed):
            return _TIME_STAMP
        return _ID if len(set(observed)) > 0.95 * len(observed) else None
    rises = [b - a for run in by_run for a, b in pairwise(map(as_number, run)) if not isnan(b - a)]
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
    if len(pairs) == len(set(values)) <= min(2 * kinds, len(values) / 3):
        return Suspicion("always tells the action, so it may give the action away")
    observed = {action for value, action in pairs if value is not None}
    unobserved = {action for value, action in pairs if value is None}
    if observed and values.count(None) >= 3 and not observed & unobserved:
        is_numbers = not any(isinstance(value, str) for value in values)
        why = "is filled in only for some actions: unless it is sensed, it gives them away"
        return Suspicion(why, "params" if is_numbers else "ignore")
    return None
