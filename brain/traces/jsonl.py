"""The reader of JSON Lines traces."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from brain.episode import Episode
from brain.errors import SchemaError, TraceError
from brain.progress import track
from brain.settings import setting
from brain.traces import handwritten
from brain.traces.files import suffix_of
from brain.traces.reader import Reader, read_bytes
from brain.traces.runs import KEYS, Run, Runs, joined
from brain.traces.text import ASIDES, decode, not_text, read_utf8, some_of

log = logging.getLogger(__name__)

_decode = msgspec.json.Decoder().decode


@dataclass(frozen=True)
class JsonLinesReader(Reader):
    ignore: tuple[str, ...] = setting((), "Features to leave out.")
    case: Literal["fold", "keep"] = setting("fold", "Whether a stray Left is read as left.")
    encoding: str = setting("", "The text's encoding, if it is not UTF-8.")

    def read(self, path: Path) -> Iterable[Episode]:
        return self.read_all([path])

    def read_all(self, paths: Sequence[Path]) -> Iterable[Episode]:
        runs = [run for path in track(paths, "Reading") for run in self._runs(path)]
        handwritten.mend([run for run in runs if not run.recorded], fold=self.case == "fold")
        handwritten.drop_features(runs, self.ignore)
        return joined(runs)

    def recognises(self, path: Path) -> bool:
        """A `.json` file beside traces is more often settings or results."""
        if suffix_of(path) != "json":
            return True
        return '"percept"' in decode(read_bytes(path, 2**16), self.encoding, "replace")

    def _runs(self, path: Path) -> Iterable[Run]:
        runs, keys = Runs(str(path)), set[str]()
        raw = read_utf8(path, self.encoding)
        listed = raw[:100].lstrip().startswith(b"[") and raw[-100:].rstrip().endswith(b"]")
        for number, line in _items(raw, path) if listed else _lines(raw, path):
            try:
                runs.add(line)
            except SchemaError as error:
                place = "item" if listed else "line"
                raise TraceError(f"{path}, {place} {number}: {error}") from None
            keys.update(line)  # type: ignore[arg-type]
        if unknown := sorted(keys - KEYS):
            log.info("%s: left out keys that a step does not have: %s.", path, some_of(unknown))
        if not runs.found:
            log.warning("%s holds no steps.", path)
        return runs.found.values()


def _lines(raw: bytes, path: Path) -> Iterator[tuple[int, object]]:
    lines = raw.splitlines()
    while lines and not lines[-1].strip():
        lines.pop()
    lenient = _Lenient(path)
    for number, line in enumerate(lines, 1):
        try:
            value = _decode(line)
        except (ValueError, RecursionError) as error:
            text = line.decode(errors="replace").strip()
            if not text or text.startswith(ASIDES):
                continue
            try:
                value = lenient.decode(line, number)
            except TraceError:
                unended = not raw.endswith((b"\n", b"\r")) and not _is_whole(text, number)
                if number < len(lines) or not (unended or "truncated" in str(error)):
                    raise
                log.warning("%s, line %d: the last line is cut off, and left out.", path, number)
                return
        yield number, value


def _is_whole(text: str, number: int) -> bool:
    """A wrong last line is still an error if it closes all that it opens."""
    is_step = text.startswith("{")
    return text.count("{") <= text.count("}") if is_step else number == 1


def _items(raw: bytes, path: Path) -> Iterator[tuple[int, object]]:
    """Steps saved as one JSON array."""
    items = _Lenient(path).decode(raw, 1)
    assert isinstance(items, list)
    return enumerate(items, 1)


@dataclass
class _Lenient:
    """Python's own decoder, which knows the NaN and Infinity that it writes."""

    path: Path
    met_infinity: bool = False

    def decode(self, raw: bytes, number: int) -> object:
        where = f"{self.path}, line {number}"
        try:
            value = json.loads(raw.decode(), parse_constant=lambda c: self._constant(c, where))
            msgspec.json.encode(value)  # half of a surrogate pair could never be written again
        except UnicodeError:
            raise not_text(where) from None
        except json.JSONDecodeError as error:
            raise TraceError(
                f"{self.path}, line {number + error.lineno - 1}, column {error.colno}: this is "
                f"not JSON: {error.msg}. Mend or remove it; each line holds one whole step."
            ) from None
        except (ValueError, RecursionError):
            raise TraceError(f"{where}: a value is too long or too deep. Remove it.") from None
        return value

    def _constant(self, constant: str, where: str) -> None:
        if constant != "NaN" and not self.met_infinity:
            self.met_infinity = True
            log.warning("%s: Infinity is read as not observed, here and below.", where)
