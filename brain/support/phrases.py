"""Counts and lists in words, for messages and explanations."""

from collections.abc import Iterable
from itertools import islice


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'s' * (round(number) != 1)}"


def listed(words: Iterable[str], joint: str) -> str:
    *others, last = list(words) or ["nothing"]
    return f"{', '.join(others)} {joint} {last}" if others else last


def some_of(names: Iterable[object], most: int = 8) -> str:
    shown = [f"{name!s:.60}" for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (" and more" if len(shown) > most else "")
