"""`--read ignore=`: leaving features out."""

from collections.abc import Collection, Iterable

from brain.core.errors import SettingError
from brain.support.phrases import some_of
from brain.traces.spellings import name_key


class NothingToIgnoreError(SettingError):
    """One reader's files lack the feature. Another's may have it."""

    def __init__(self, message: str, unwanted: str = "") -> None:
        super().__init__(message)
        self.unwanted = unwanted


def parts_of(wanted: str, names: Iterable[str]) -> list[str]:
    """The name itself, however it is spelt, and its dotted parts."""
    return [name for name in names if f"{name_key(name)}.".startswith(f"{name_key(wanted)}.")]


def ignored(names: Collection[str], unwanted: Iterable[str], source: str, noun: str) -> set[str]:
    dropped = set[str]()
    for each in unwanted:
        if not (parts := parts_of(each, names)):
            raise NothingToIgnoreError(
                f"{source} has no {noun} {each!r:.60} to ignore. It has {some_of(names, 20)}.", each
            )
        dropped.update(parts)
    return dropped
