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
_SHORT_WORDS = frozenset({"up", "no", "go", "on", "in", "ok"})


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
    """`K` and `k`, or `Co` and `CO`, are two things if a file keeps using both."""
    is_symbol = len(spelling) <= 2 and spelling.casefold() not in _SHORT_WORDS
    return is_symbol and min(count, commonest) > 2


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
    changes, differing = {}, set[str]()
    for spelling, _ in totals.most_common():
        common = usual.setdefault(key(spelling), spelling)
        if common == spelling:
            continue
        is_retyped = key is not value_key or _is_retyped(spelling, common)
        looks_alike = tidy(f"|{spelling}|") == tidy(f"|{common}|")  # but for a no-break space, say
        together = (counts for counts in by_file if spelling in counts and common in counts)
        is_meant = any(meant(spelling, its[spelling], its[common]) for its in together)
        if looks_alike or (is_retyped and not is_meant):
            changes[spelling] = common
        elif not is_retyped:
            differing.add(f"{spelling!r} from {common!r}")
    if differing:  # letter case means something here
        log.info("Told %s by letter case.", some_of(sorted(differing), 3))
        return {odd: word for odd, word in changes.items() if tidy(odd) == tidy(word)}
    return changes


def _is_retyped(one: str, other: str) -> bool:
    """`Left` may be `left` typed otherwise. A code such as `Bxc3` or `aBc` means what it says."""
    words = re.split(r"[\W_]+", tidy(f"{one} {other}"))
    return tidy(one) == tidy(other) or all(
        word.isalpha() and word in (word.lower(), word.upper(), word.capitalize())
        for word in filter(None, words)
    )


def note_respellings(changes: Mapping[str, str]) -> None:
    if changes:
        examples = some_of((f"{odd!r} as {usual!r}" for odd, usual in changes.items()), 4)
        log.info("Read %s. If they differ, use --read case=keep.", examples)
