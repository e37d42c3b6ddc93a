"""The reader of CSV, TSV and space-separated tables."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from brain.core.episode import Episode
from brain.core.errors import TraceError
from brain.core.percept import MAX_FEATURES
from brain.support.phrases import some_of
from brain.support.progress import track
from brain.traces.files import suffix_of
from brain.traces.reader import Reader, read_bytes
from brain.traces.spellings import name_key
from brain.traces.tables.grid import Grid
from brain.traces.tables.layout import SPACES, Layout, find_layout
from brain.traces.tables.numbers import is_number
from brain.traces.tables.options import Options
from brain.traces.tables.parsing import grid_of_file
from brain.traces.tables.understanding import episodes_in
from brain.traces.text import ASIDES, decode, not_text

log = logging.getLogger(__name__)

LARGE_BYTES = 2**20
"""From this much in all, importing pandas pays."""


@dataclass(frozen=True)
class TableReader(Options, Reader):
    def read(self, path: Path) -> Iterable[Episode]:
        return self.read_all([path])

    def read_all(self, paths: Sequence[Path]) -> Iterable[Episode]:
        large = sum(map(_unpacked_size, paths)) >= LARGE_BYTES
        grids = [self._grid(path, large=large) for path in track(paths, "Reading")]
        return episodes_in([grid for grid in grids if grid], self)

    def recognises(self, path: Path) -> bool:
        """A `.txt` file may be a note. A table names its action, or is largely numbers."""
        if suffix_of(path) in ("csv", "tsv"):
            return True
        try:
            layout = self._layout(path)
        except TraceError:
            return _is_largely_numbers(self._head(path).split()[:500])
        if layout is None:
            return False
        if name_key(self.action or "action") in map(name_key, layout.header or ()):
            return True
        rows = [row.cells for row in layout.sample]
        regular = sum(len(cells) == len(rows[0]) for cells in rows) > 0.6 * len(rows)
        if not regular or layout.width < 2:
            return False
        cells = [cell for row in rows for cell in row]
        return _is_largely_numbers(cells) or (layout.separator != SPACES and len(rows) > 9)

    def _head(self, path: Path) -> str:
        """Whole lines from the start: enough of them to judge by, however wide the table is."""
        for size in (2**15, 2**20, 2**25):
            raw = read_bytes(path, size)
            head = decode(raw, path, self.encoding, "replace")
            if len(raw) < size:
                return head
            if head.count("\n") + head.count("\r") > 40:
                break
        return head[: max(head.rfind("\n"), head.rfind("\r")) + 1] or head

    def _layout(self, path: Path) -> Layout | None:
        head = self._head(path)
        if head.startswith("PK\3\4") or head.count("\0") > len(head) / 20 + 20:
            raise not_text(str(path), self.encoding)
        if head.lstrip().startswith('{"'):
            raise TraceError(f"{path}: this is JSON, not a table. Add --read format=jsonl.")
        named = bool(self.columns)
        return find_layout(head, str(path), action=self.action or "action", named=named)

    def _grid(self, path: Path, *, large: bool) -> Grid | None:
        layout = self._layout(path)
        if layout is None:
            log.warning("%s holds no steps.", path)
            return None
        if titles := [row for row in layout.titles if not row.cells[0].startswith(ASIDES)]:
            lines = some_of(row.line for row in titles)
            log.info("%s: left out line %s, above the steps.", path, lines)
        if self.decimal != "auto":
            layout = replace(layout, mark="," if self.decimal == "comma" else ".")
        if layout.width > MAX_FEATURES:
            raise TraceError(
                f"{path}: a table may have {MAX_FEATURES:,} columns, and this has more."
            )
        return grid_of_file(path, layout, self, large=large)


def _unpacked_size(path: Path) -> int:
    """Roughly."""
    return path.stat().st_size * (5 if path.suffix.lower() == ".gz" else 1)


def _is_largely_numbers(cells: Sequence[str]) -> bool:
    return 3 * sum(map(is_number, cells)) > len(cells)
