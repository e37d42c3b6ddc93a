"""Which files are traces, and which reader each belongs to."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from brain import plugins
from brain.core.errors import TraceError
from brain.support.phrases import some_of
from brain.traces.reader import Reader, read_bytes

_PROSE = re.compile(r"(read_?me|licen[cs]e|copying|changelog)(\W|$)|notes?\.txt$", re.IGNORECASE)
_HIDDEN = (".", "~$", "__MACOSX", "__pycache__")


@dataclass
class Found:
    traces: dict[Path, type[Reader]] = field(default_factory=dict)
    named: set[Path] = field(default_factory=set)
    """Those that the user named, as opposed to those met in a folder."""
    others: list[Path] = field(default_factory=list)


def find(paths: Iterable[Path], form: str | None) -> Found:
    """Each file once, in the order given, and a folder's in natural order."""
    found, known = Found(), dict[Path, Path]()
    for path in paths:
        if path.is_dir():
            for file in _files_in(path):
                if known.setdefault(file.resolve(), file) is not file:
                    continue
                kind = None if _PROSE.match(file.name) else _reader_of(file, form)
                if kind is None:
                    found.others.append(file)
                else:
                    found.traces[file] = kind
        else:
            file, kind = _named(path, form)
            file = known.setdefault(file.resolve(), file)
            found.traces[file] = kind
            found.named.add(file)
    found.others = _without_companions(found)
    return found


def _files_in(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    if folder.resolve() in above:  # a link that leads back up
        return
    if _is_minari(folder):
        yield folder
        return
    for path in sorted(folder.iterdir(), key=_natural):
        if path.name.startswith(_HIDDEN):
            continue
        if path.is_dir():
            yield from _files_in(path, above | {folder.resolve()})
        elif path.is_file():
            yield path


def _is_minari(folder: Path) -> bool:
    """A data set of Minari's is one trace in many files."""
    about = folder / "metadata.json"
    return about.is_file() and b'"minari_version"' in read_bytes(about)


def _natural(path: Path) -> tuple[list[str | int], str]:
    """`run2` before `run10`."""
    parts = re.split(r"(\d+)", path.name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name


def suffix_of(path: Path) -> str:
    """`csv` for both `a.CSV` and `a.csv.gz`."""
    name = path.name.lower().removesuffix(".gz")
    return name.rpartition(".")[2] if "." in name else ""


def _stem(path: Path) -> Path:
    plain = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    return plain.with_suffix("")


def _reader_of(path: Path, form: str | None) -> type[Reader] | None:
    name = "minari" if path.is_dir() else form or suffix_of(path)
    if not form and name not in plugins.names("reader"):
        return None
    kind: type[Reader] = plugins.load("reader", name)
    return None if _accompanies(path, kind) else kind


def _accompanies(path: Path, kind: type[Reader]) -> bool:
    return suffix_of(path) in (suffix.lstrip(".") for suffix in kind.companions)


def _named(path: Path, form: str | None) -> tuple[Path, type[Reader]]:
    if not path.exists():
        raise TraceError(f"{path}: no such file or folder. Record traces with `brain record`.")
    if kind := _reader_of(path, form):
        return path, kind
    for beside in sorted(path.parent.iterdir()):
        kind = _reader_of(beside, form) if _stem(beside) == _stem(path) else None
        if kind and _accompanies(path, kind):
            return beside, kind
    refuse_lone_companion(path)
    if suffix_of(path) in ("xlsx", "xls", "ods", "numbers"):
        raise TraceError(f"{path}: a workbook cannot be read as it is. Save its sheet as CSV.")
    raise TraceError(
        f"{path}: no reader knows this kind of file. Name a trace, or give its format with "
        f"--read format=NAME, one of {some_of(plugins.names('reader'), 30)}."
    )


def refuse_lone_companion(path: Path) -> None:
    """For a file that no reader took."""
    for name in plugins.names("reader"):
        if _accompanies(path, plugins.load("reader", name)):
            raise TraceError(
                f"{path}: this is read along with {_stem(path).name}.{name}, which is missing. "
                "Put both in one folder."
            )


def _without_companions(found: Found) -> list[Path]:
    readers = {_stem(path): kind for path, kind in found.traces.items() if kind.companions}
    return [
        path
        for path in found.others
        if path not in found.traces
        and not (_stem(path) in readers and _accompanies(path, readers[_stem(path)]))
    ]
