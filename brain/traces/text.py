"""A trace's text."""

from pathlib import Path

from brain.core.errors import SettingError, TraceError
from brain.traces.reader import read_bytes

ASIDES = ("#", "//", "```")
"""How comments and Markdown fences start."""


def read_text(path: Path, encoding: str) -> str:
    return decode(read_bytes(path), path, encoding)


def decode(raw: bytes, path: Path, encoding: str, errors: str = "strict") -> str:
    try:
        return raw.decode(encoding, errors).removeprefix("\N{BYTE ORDER MARK}")
    except LookupError:
        raise SettingError(
            f"there is no text encoding named {encoding!r}. Try cp1252 or utf-16."
        ) from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise not_text(f"{path}, line {line}", encoding) from None


def not_text(where: str, encoding: str) -> TraceError:
    return TraceError(
        f"{where}: this is not {encoding} text. Save it as UTF-8, or name its encoding, like "
        "--read encoding=cp1252 or --read encoding=utf-16."
    )
