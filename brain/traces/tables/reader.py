"""The reader of CSV, TSV and space-separated tables."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from brain.core.episode import Episode
from brain.core.errors import TraceError
from brain.support.phrases import counted, some_of
from brain.support.progress import track
from brain.traces.files import suffix_of
from brain.traces.reader import Reader, read_bytes
from brain.traces.spellings import is_blank, name_key
from brain.traces.tables.header import column_names
from brain.traces.tables.layout import Layout, find_layout
from brain.traces.tables.numbers import Mark, is_value
from brain.traces.tables.options import Options
from brain.traces.tables.parser import File, parse
from brain.traces.tables.rows import SPACES
from brain.traces.tables.steps import episodes_in
from brain.traces.text import decode, not_text

log = logging.getLogger(__name__)

_MARKS: dict[str, Mark] = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class TableReader(Options, Reader):
    def read(self, path: Path) -> Iterable[Episode]:
        return self.read_all([path])

    def read_all(self, paths: Sequence[Path]) -> Iterable[Episode]:
        files = [file for path in track(paths, "Reading") if (file := self._open(path))]
        alike = defaultdict[tuple[tuple[str, ...], Mark, str], list[File]](list)
        for file, names in self._named(files):
            mark = _MARKS.get(self.decimal) or file.layout.decimal_mark()
            alike[names, mark, file.layout.separator].append(file)
        tables = [
            parse(its, names, mark, self._as_written(names))
            for (names, mark, _), its in alike.items()
        ]
        return episodes_in([table for table in tables if len(table)], self)

    def recognises(self, path: Path) -> bool:
        """A `.txt` file may be a note. A table names its action, or is largely numbers."""
        if suffix_of(path) in ("csv", "tsv"):
            return True
        head = decode(read_bytes(path, 2**20), path, self.encoding, "replace")
        try:
            layout = self._layout(head, path)
        except TraceError:
            return _is_largely_numbers(head.split()[:500])
        if layout is None or name_key(self.action or "action") in map(
            name_key, layout.header or ()
        ):
            return layout is not None
        rows = [row.cells for row in layout.sample if len(row.cells) == layout.width]
        if len(rows) <= 0.6 * len(layout.sample) or layout.width < 2:
            return False
        cells = [cell for row in rows for cell in row]
        return _is_largely_numbers(cells) or (layout.separator != SPACES and len(rows) > 9)

    def _open(self, path: Path) -> File | None:
        raw = read_bytes(path)
        is_plain = self.encoding == "utf-8" and raw.isascii()
        text = raw if is_plain else decode(raw, path, self.encoding).encode()
        layout = self._layout(_head(text), path)
        if layout is None:
            log.warning("%s holds no steps.", path)
            return None
        if lines := [row.line for row in layout.titles]:
            count = counted(len(lines), "row")
            log.info("%s: left out %s above the steps, at line %s.", path, count, some_of(lines))
        is_as_stored = self.encoding == "utf-8" and path.suffix.lower() != ".gz" and path.is_file()
        return File(path, text, layout, is_as_stored)

    def _layout(self, head: str, path: Path) -> Layout | None:
        if head.startswith("PK\3\4") or head.count("\0") > len(head) / 20 + 20:
            raise not_text(str(path), self.encoding)
        if head.lstrip().startswith('{"'):
            raise TraceError(f"{path}: this is JSON, not a table. Add --read format=jsonl.")
        action = self.action or "action"
        return find_layout(head, str(path), action=action, named=bool(self.columns))

    def _named(self, files: Sequence[File]) -> Iterator[tuple[File, tuple[str, ...]]]:
        """A file without a header takes that of the others."""
        widths = [file.layout.used_width() for file in files]
        pairs = list(zip(files, widths, strict=True))
        headers = {width: file.layout.header for file, width in pairs[::-1] if file.layout.header}
        units: dict[str, str] = {}
        for file, width in pairs:
            header = file.layout.header or headers.get(width)
            if not header and width != widths[0]:
                raise TraceError(
                    f"{file.path} has {width} columns and no header, and {files[0].path} has "
                    f"{widths[0]}. Read them apart, or add headers."
                )
            names = column_names(header and header[:width], width, str(file.path), self.columns)
            for name, unit in zip(names, map(str.strip, file.layout.units), strict=False):
                if not is_blank(unit) and units.setdefault(name_key(name), unit) != unit:
                    raise TraceError(
                        f"{file.path}, line {file.lines_above}: {name!r:.60} is in {unit!r:.20}, "
                        f"and in {units[name_key(name)]!r:.20} in another file. Use one unit."
                    )
            yield file, (*names, *[""] * (file.layout.width - width))

    def _as_written(self, names: Sequence[str]) -> set[str]:
        """The columns of names, in which 007 is not 7."""
        keys = {name_key(name): name for name in names if name}
        others = set(map(name_key, (*self.ignore, *self.params, *self.episode, "episode")))
        last = [key for key in keys if key not in others][-1:]
        action = [self.action] if self.action else ["action"] if "action" in keys else last
        wanted = set(map(name_key, (*action, *self.text, *self.episode, "episode")))
        return {name for name in names if name_key(name) in wanted}


def _head(text: bytes) -> str:
    """Whole lines from the start: enough of them to judge by, however wide the table is."""
    size = 2**12
    while size < len(text) and max(text.count(b"\n", 0, size), text.count(b"\r", 0, size)) < 50:
        size *= 8
    end = max(text.rfind(b"\n", 0, size), text.rfind(b"\r", 0, size)) + 1
    return text[: end if size < len(text) else None].decode()


def _is_largely_numbers(cells: Sequence[str]) -> bool:
    return 3 * sum(map(is_value, cells)) > len(cells)
