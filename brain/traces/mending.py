"""Slips in JSON Lines that people write, and spellings that differ from one source to the next."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import isnan

from brain.core.action import Action
from brain.core.episode import Episode, Step
from brain.core.percept import Value
from brain.core.schema import as_number
from brain.support.phrases import some_of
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
        self.actions = Counter(step.lesson.name for step in steps if step.lesson)
        self.features = Counter[str]()
        for names, count in Counter(map(tuple, percepts)).items():
            self.features.update(dict.fromkeys(names, count))
        self.texts = defaultdict[str, Counter[str]](Counter)
        texts = Counter(item for each in percepts for item in each.items() if type(item[1]) is str)
        for (name, text), count in texts.items():
            self.texts[name][str(text)] = count


@dataclass
class _Changes:
    names: dict[str, str] = field(default_factory=dict)
    actions: dict[str, str] = field(default_factory=dict)
    values: dict[tuple[str, Value], Value] = field(default_factory=dict)
    """By a feature's usual name and its odd value."""

    def __bool__(self) -> bool:
        return bool(self.names or self.actions or self.values)

    @classmethod
    def to_usual_spellings(cls, files: Sequence[_Census]) -> _Changes:
        names = respellings([file.features for file in files], _side_by_side, name_key)
        changes = cls(names, respellings([file.actions for file in files], _side_by_side))
        note_respellings(names | changes.actions)
        texts = defaultdict[str, list[Counter[str]]](list)
        for file in files:
            for name, counts in file.texts.items():
                texts[names.get(name, name)].append(counts)
        for name, by_file in texts.items():
            usual = respellings(by_file, _side_by_side)
            note_respellings(usual)
            changes.values |= {(name, odd): word for odd, word in usual.items()}
        return changes

    def mended(self, step: Step) -> Step:
        before, percept = step.seen.percept, {}
        for name, value in before.items():
            usual = self.names.get(name, name)
            percept[name if usual in before else usual] = self.values.get((usual, value), value)

        def respelt(action: Action | None) -> Action | None:
            if (
                action
                and action.name in self.actions
                and action.name not in (step.seen.legal or ())
            ):
                return Action(self.actions[action.name], action.params)
            return action

        seen = replace(step.seen, percept=percept)
        return replace(step, seen=seen, action=respelt(step.action), expert=respelt(step.expert))


def mend(runs: Sequence[Run], *, fold: bool) -> None:
    """Give each word one spelling, and read an "n/a" among numbers as not observed."""
    by_file = defaultdict[str, list[Step]](list)
    for run in runs:
        by_file[run.source] += run.steps.values()
    files = [_Census(steps) for steps in by_file.values()]
    changes = _Changes.to_usual_spellings(files) if fold else _Changes()
    for name in dict.fromkeys(name for file in files for name in file.texts):
        texts = [file.texts.get(name, Counter()) for file in files]
        percepts = (step.seen.percept for steps in by_file.values() for step in steps)
        for text in _blanks_among_numbers(name, texts, percepts):
            changes.values[changes.names.get(name, name), text] = None
    for run in runs if changes else ():
        run.steps = {number: changes.mended(step) for number, step in run.steps.items()}


def reconciled(sources: Sequence[Sequence[Episode]]) -> list[Episode]:
    """With one spelling for each word, as where a spreadsheet meets a live client's recordings."""
    episodes = [episode for source in sources for episode in source]
    if len(sources) < 2:
        return episodes
    files = [_Census(step for each in source for step in each.steps) for source in sources]
    changes = _Changes.to_usual_spellings(files)
    if not changes:
        return episodes
    return [replace(each, steps=list(map(changes.mended, each.steps))) for each in episodes]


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
    return []
