"""`--read ignore=`: leaving features out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from brain.core.errors import SettingError
from brain.support.phrases import some_of
from brain.traces.runs import Run
from brain.traces.spellings import name_key


class NothingToIgnoreError(SettingError):
    """One reader's files lack the feature. Another's may have it."""

    def __init__(self, message: str, unwanted: str = "") -> None:
        super().__init__(message)
        self.unwanted = unwanted


def without_ignoring(reader: Any, name: str) -> Any:
    return replace(reader, ignore=tuple(each for each in reader.ignore if each != name))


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
            raise NothingToIgnoreError(
                f"{runs[0].source}: there is no feature {unwanted!r} to ignore. "
                f"There are {some_of(sorted(names), 20)}.",
                unwanted,
            )
        dropped |= matches
    for run in runs:
        for number, step in run.steps.items():
            kept = {name: v for name, v in step.seen.percept.items() if name not in dropped}
            run.steps[number] = replace(step, seen=replace(step.seen, percept=kept))
