"""The reader of JSON Lines traces."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import msgspec

from brain.core.action import Action
from brain.core.episode import Episode
from brain.core.errors import SchemaError, TraceError
from brain.core.settings import setting
from brain.support.phrases import some_of
from brain.support.progress import track
from brain.traces.arrays import ONLY_ACTION
from brain.traces.files import suffix_of
from brain.traces.flat_json import as_steps
from brain.traces.ignoring import ignored
from brain.traces.mending import mend
from brain.traces.reader import Reader, read_bytes
from brain.traces.runs import KEYS, Run, Runs, joined
from brain.traces.tables.numbers import are_continuous, plain_number
from brain.traces.text import ASIDES, decode, not_text

log = logging.getLogger(__name__)

_LIKE_STEPS = re.compile(r'"percept"|"observations"\s*:\s*\[|\A\s*\[\s*\{.*"action"', re.DOTALL)

_decode = msgspec.json.Decoder().decode


@dataclass(frozen=True)
class JsonLinesReader(Reader):
    ignore: tuple[str, ...] = setting((), "Features to leave out.")
    case: Literal["fold", "keep"] = setting("fold", "Whether a stray Left is read as left.")
    encoding: str = setting("utf-8", "The text's encoding.")

    def read(self, path: Path) -> Iterable[Episode]:
        return self.read_all([path])

    def read_all(self, paths: Sequence[Path]) -> Iterable[Episode]:
        runs = [run for path in track(paths, "Reading") for run in self._runs(path)]
        unrecorded = [run for run in runs if not run.recorded]
        mend(unrecorded, fold=self.case == "fold")
        _turn_measurements_into_parameters(unrecorded)
        _drop_features(runs, self.ignore)
        return joined(runs)

    def recognises(self, path: Path) -> bool:
        """A `.json` file beside traces is more often settings or results."""
        if suffix_of(path) != "json":
            return True
        head = decode(read_bytes(path, 2**16), path, self.encoding, "replace")
        return bool(_LIKE_STEPS.search(head))

    def _runs(self, path: Path) -> Iterable[Run]:
        runs, keys = Runs(str(path)), set[str]()
        place, values = _Parser(path, self.encoding).values()
        for number, line in as_steps(values, str(path)):
            try:
                runs.add(line)
            except SchemaError as error:
                raise TraceError(f"{path}, {place} {number}: {error}") from None
            keys.update(line)
        if unknown := sorted(keys - KEYS):
            log.info("%s: left out keys that a step does not have: %s.", path, some_of(unknown))
        if not runs.found:
            log.warning("%s holds no steps.", path)
        return runs.found


def _turn_measurements_into_parameters(runs: Sequence[Run]) -> None:
    """Thousands of actions such as `0.35352` are one action, with that value."""
    names = Counter(step.action.name for run in runs for step in run.steps.values() if step.action)
    if not are_continuous(names, names.total()):
        return
    log.info("The actions are measurements, so each is %r with the parameter 'value'.", ONLY_ACTION)
    for run in runs:
        for number, step in run.steps.items():
            if step.action and (value := plain_number(step.action.name)) is not None:
                action = Action(ONLY_ACTION, {"value": value, **step.action.params})
                run.steps[number] = replace(step, action=action)


def _drop_features(runs: Sequence[Run], unwanted: Sequence[str]) -> None:
    if not unwanted or not runs:
        return
    names = {name for run in runs for step in run.steps.values() for name in step.seen.percept}
    dropped = ignored(sorted(names), unwanted, runs[0].source, "feature")
    for run in runs:
        for number, step in run.steps.items():
            kept = {name: v for name, v in step.seen.percept.items() if name not in dropped}
            run.steps[number] = replace(step, seen=replace(step.seen, percept=kept))


@dataclass
class _Parser:
    path: Path
    encoding: str
    met_infinity: bool = False

    def values(self) -> tuple[str, Iterable[tuple[int, object]]]:
        """The file's lines, or the items of its one array, with their numbers."""
        # A crash may cut the last line inside a letter, so bad bytes are left for their line.
        text = decode(read_bytes(self.path), self.path, self.encoding, "surrogateescape")
        if "\0" in text[:4]:
            raise not_text(str(self.path), self.encoding)
        if text[:100].lstrip().startswith("[") and text[-100:].rstrip().endswith("]"):
            items = self._leniently(text, 1)
            assert isinstance(items, list)
            return "item", enumerate(items, 1)
        if re.match(r"\s*\{\s*\n", text[:100]) and not re.search(r"\n\{", text.lstrip()):
            return "item", [(1, self._leniently(text, 1))]  # one map, over many lines
        return "line", self._lines(text.split("\n" if "\n" in text else "\r"))

    def _lines(self, lines: Sequence[str]) -> Iterator[tuple[int, object]]:
        for number, line in enumerate(lines, 1):
            try:
                yield number, _decode(line)
            except ValueError, RecursionError:
                text = line.strip()
                if not text or text.startswith(ASIDES):
                    continue
                try:
                    yield number, self._leniently(line, number)
                except TraceError:
                    if "".join(lines[number:]).strip() or not _is_cut_off(text):
                        raise
                    log.warning(
                        "%s, line %d: the last line is cut off, and left out.", self.path, number
                    )

    def _leniently(self, text: str, number: int) -> object:
        """With Python's own decoder, which knows the NaN and Infinity that it writes."""
        where = f"{self.path}, line {number}"
        try:
            value = json.loads(text, parse_constant=lambda name: self._constant(name, where))
            msgspec.json.encode(value)  # finds the bad bytes, and halves of surrogate pairs
        except UnicodeError:
            raise not_text(where, self.encoding) from None
        except json.JSONDecodeError as error:
            raise TraceError(
                f"{self.path}, line {number + error.lineno - 1}, column {error.colno}: this is "
                f"not JSON: {error.msg}. Mend or remove it; each line holds one whole step."
            ) from None
        except ValueError, RecursionError:
            raise TraceError(f"{where}: a value is too long or too deep. Remove it.") from None
        return value

    def _constant(self, name: str, where: str) -> None:
        if name != "NaN" and not self.met_infinity:
            self.met_infinity = True
            log.warning("%s: Infinity is read as not observed, here and below.", where)


def _is_cut_off(line: str) -> bool:
    """A wrong last line is still an error if it closes all that it opens."""
    outside_quotes = "".join(line.replace("\\\\", "").replace('\\"', "").split('"')[::2])
    # After a power cut, a file may end in zeros.
    return outside_quotes.count("{") > outside_quotes.count("}") or line.endswith("\0")
