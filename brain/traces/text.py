"""A trace's text, and the wording that readers' messages share."""

import json
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from brain.errors import SettingError, TraceError
from brain.traces.reader import read_bytes

ASIDES = ("#", "//", "```")
"""How comments and Markdown fences start."""


def decode(raw: bytes, encoding: str, errors: str = "strict") -> str:
    """Without an `encoding`, the text is UTF-8 or what its byte-order mark says."""
    try:
        return raw.decode(encoding or json.detect_encoding(raw), errors)
    except LookupError:
        raise SettingError(
            f"there is no text encoding named {encoding!r}. Try cp1252 or utf-16."
        ) from None


def read_utf8(path: Path, encoding: str) -> bytes:
    """The file as UTF-8 without a byte-order mark, which its parser has yet to check."""
    raw = read_bytes(path)
    if not encoding and json.detect_encoding(raw) == "utf-8":
        return raw
    try:
        return decode(raw, encoding).encode()
    except UnicodeError:
        raise not_text(str(path), encoding) from None


def not_text(where: str, encoding: str = "") -> TraceError:
    return TraceError(
        f"{where}: this is not {encoding or 'UTF-8'} text. Save it as UTF-8, or name its "
        "encoding, like --read encoding=cp1252."
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Iterable[object], most: int = 8) -> str:
    shown = [f"{name!s:.60}" for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (" and more" if len(shown) > most else "")
