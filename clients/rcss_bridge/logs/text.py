"""The lines of a log, which may have been cut off as it was written."""

import logging
from pathlib import Path

from brain import read_bytes

log = logging.getLogger(__name__)


def lines_of(path: Path) -> list[str]:
    text = read_bytes(path).decode("utf-8-sig", "replace").replace("\0", "")
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    if len(lines) > 1 and lines[-1].count("(") > lines[-1].count(")"):
        log.warning("%s: the last line is cut off, and was dropped.", path)
        lines.pop()
    return lines
