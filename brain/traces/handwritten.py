"""Slips in JSON Lines that people write or edit. What we recorded ourselves is taken as it is."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import isnan

from brain.action import Action
from brain.episode import Step
from brain.errors import SettingError
from brain.percept import Value
from brain.phrases import some_of
from brain.schema import as_number
from brain.traces.runs import Run
from brain.traces.spellings import (
    are_two_symbols,
    is_blank,
    name_key,
    note_respellings,
    respellings,
)

log = logging.getLogger(__name__)


class _Census:
    """How often one file has each feature, each text value of a feature, and each action."""

    def __init__(self, steps: Iterable[Step]) -> None:
        steps = list(steps)
        percepts = [step.seen.percept for step in steps]
        self.actions = Counter(step.action.name for step in steps if step.action)
        self.features = Counter[str]()
        for names, count in Counter(map(tuple, percepts)).items():
            self.features.update(dict.fromkeys(names, count))
        self.texts = defaultdict[str, Counter[str]](Counter)
        texts = Counter(item for each in percepts for item in each.items() if type(item[1]) is str)
        for (name, text), count in texts.items():
            self.texts[name][str(text)] = count


def mend(runs: Sequence[Run], *, fold: bool) -> None:
    """Give each word one spelling, and read an "n/a" among numbers as not observed."""
    by_file = defaultdict[str, list[Step]](list)
    for run in runs:
        by_file[run.source] += run.steps.values()
    files = [_Census(steps) for steps in by_file.values()]
    names: dict[str, str] = {}
    actions: dict[str, str] = {}
    values: dict[tuple[str, Value], Value] = {}
    if fold:
        names = respellings([file.features for file in files], _side_by_side, name_key)
        actions = respellings([file.actions for file in files], _side_by_side)
        note_respellings(names | actions)
    for name in dict.fromkeys(name for file in files for name in file.texts):
        texts = [file.texts.get(name, Counter()) for file in files]
        if fold:
            changes = respellings(texts, _side_by_side)
            note_respellings(changes)
            values |= {(name, odd): usual for odd, usual in changes.items()}
        percepts = (step.seen.percept for steps in by_file.values() for step in steps)
        values |= {(name, text): None for text in _blanks_among_numbers(name, texts, percepts)}
    if names or actions or values:
        for run in runs:
            run.steps = {n: _mended(s, names, values, actions) for n, s in run.steps.items()}


def _side_by_side(spelling: str, count: int, commonest: int) -> bool:
    """A program that often writes both `K` and `k` means two things."""
    return 4 * count > commonest or are_two_symbols(spelling, count, commonest)


def _blanks_among_numbers(
    name: str, by_file: Sequence[Mapping[str, int]], percepts: Iterable[Mapping[str, Value]]
) -> list[str]:
    words = list({text for texts in by_file for text in texts if isnan(as_number(text))})
    if not 0 < len(words) <= 3:
        return []
    numbers = sum(type(percept.get(name)) in (int, float) for percept in percepts)
    strays = sum(texts.get(word, 0) for texts in by_file for word in words)
    if numbers > strays and all(map(is_blank, words)):
        log.info("Read %s among the numbers of %.60r as not observed.", some_of(words), name)
        return words
    if numbers > 10 * strays:
        log.warning(
            "%.60r has text (%s) among its numbers, so all its values count as categories. "
            "Write null for not observed.",
            *(name, some_of(words)),
        )
    return []


def _mended(
    step: Step,
    names: Mapping[str, str],
    values: Mapping[tuple[str, Value], Value],
    actions: Mapping[str, str],
) -> Step:
    before = step.seen.percept
    percept = {
        name if names.get(name) in before else names.get(name, name): values.get((name, v), v)
        for name, v in before.items()
    }
    action = step.action
    if action and action.name in actions and action.name not in (step.seen.legal or ()):
        action = Action(actions[action.name], action.params)
    return replace(step, seen=replace(step.seen, percept=percept), action=action)


def drop_features(runs: Sequence[Run], ignored: Sequence[str]) -> None:
    """Leave out the features with these names, and their dotted parts."""
    if not ignored or not runs:
        return
    names = {name for run in runs for step in run.steps.values() for name in step.seen.percept}
    dropped = set[str]()
    for unwanted in ignored:
        key = f"{name_key(unwanted)}."
        matches = {name for name in names if f"{name_key(name)}.".startswith(key)}
        if not matches:
            raise SettingError(
                f"{runs[0].source}: there is no feature {unwanted!r} to ignore. "
                f"There are {some_of(sorted(names), 20)}."
            )
        dropped |= matches
    for run in runs:
        for number, step in run.steps.items():
            kept = {name: v for name, v in step.seen.percept.items() if name not in dropped}
            run.steps[number] = replace(step, seen=replace(step.seen, percept=kept))
