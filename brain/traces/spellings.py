"""Words that people type in several ways: `left`, `Left` and ` LEFT ` are one."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from brain.core.schema import loose_name
from brain.support.phrases import some_of

log = logging.getLogger(__name__)

UNOBSERVED = frozenset({"", "na", "n/a", "<na>", "nan", "null", "#n/a"})
"""Wherever they stand."""
_NO_NUMBER = re.compile(
    r"none|nil|missing|undefined|[-?.\u2013\u2014]+|#[a-z/0]+[!?]|[-+]?inf(inity)?"
)


def is_blank(text: str) -> bool:
    """Whether it stands for no value among numbers. Among words, `none` is one of them."""
    key = text.strip().casefold()
    return key in UNOBSERVED or bool(_NO_NUMBER.fullmatch(key))


def tidy(text: str) -> str:
    """Without padding, and with accents and spaces as a keyboard types them."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ").strip()


def value_key(text: str) -> str:
    key = unicodedata.normalize("NFKC", text).strip().casefold()
    return key.removesuffix(".") if key[:-1].isalpha() else key


@lru_cache(maxsize=2**16)
def name_key(name: str) -> str:
    """What `Ball Distance` and `ball_distance` share."""
    return loose_name(unicodedata.normalize("NFKC", name))


def are_two_symbols(spelling: str, count: int, commonest: int) -> bool:
    """Single letters such as `K` and `k` are keys or pieces, if a file keeps using both."""
    return len(spelling) == 1 and min(count, commonest) > 2


def respellings(
    by_file: Sequence[Mapping[str, int]],
    meant: Callable[[str, int, int], bool],
    key: Callable[[str], str] = value_key,
) -> dict[str, str]:
    """The commonest spelling, for each of the others.

    `meant(spelling, its_count, the_commonest_one's)` says whether a file uses both on purpose.
    """
    totals = Counter[str]()
    for counts in by_file:
        totals.update(counts)
    usual: dict[str, str] = {}
    changes = {}
    for spelling, _ in totals.most_common():
        common = usual.setdefault(key(spelling), spelling)
        if common != spelling and not any(
            meant(spelling, counts[spelling], counts[common])
            for counts in by_file
            if spelling in counts and common in counts
        ):
            changes[spelling] = common
    return changes


def note_respellings(changes: Mapping[str, str]) -> None:
    if changes:
        examples = some_of((f"{odd!r} as {usual!r}" for odd, usual in changes.items()), 4)
        log.info("Read %s. If they differ, use --read case=keep.", examples)
