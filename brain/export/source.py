"""The exported file: its language, and whether it may take another's place."""

import os
import zlib
from pathlib import Path

from brain.core.errors import ModelError, SettingError
from brain.core.model import AnyModel
from brain.export.csharp import CSharp
from brain.export.javascript import JavaScript
from brain.export.printer import Printer
from brain.export.python import Python
from brain.export.walk import Walk
from brain.learners.auto.model import AutoModel
from brain.support.phrases import listed
from brain.support.whole_file import existing_file, whole_file

_PRINTERS: dict[str, type[Printer]] = {
    ".py": Python,
    ".js": JavaScript,
    ".mjs": JavaScript,
    ".cs": CSharp,
}


def export_source(model: AnyModel, path: str | os.PathLike[str]) -> None:
    """Write a model of `auto` or `tree` as Python, JavaScript or C#, by the path's suffix."""
    path = Path(path)
    if path.suffix.lower() not in _PRINTERS:
        suffixes = listed(_PRINTERS, "or")
        raise SettingError(f"{path} names no language to export to. End it in {suffixes}.")
    if not isinstance(model, AutoModel):
        raise ModelError(
            f"a model of {model.origin.learner or type(model).__name__} is not a program, "
            "so it cannot be exported. Train one with --learner auto or tree."
        )
    out = _PRINTERS[path.suffix.lower()]()
    exists = existing_file(path) is not None
    if exists and not _is_untouched(path.read_text("utf-8", "replace"), out):
        raise SettingError(
            f"{path} is not as `brain export` wrote it. Name another file, or delete this one."
        )
    body = "".join(f"{line}\n" for line in Walk(model.schema, model.program, out).source())
    with whole_file(path, replace=exists) as file:
        file.write(f"{_heading(body, out)}\n{body}".encode())


def _heading(body: str, out: Printer) -> str:
    """Its checksum tells whether somebody has edited the file."""
    return out.remark.format(
        f"Written by brain export ({zlib.crc32(body.encode()):08x}). "
        "Make a Clone for each episode, and call act at each step."
    )


def _is_untouched(text: str, out: Printer) -> bool:
    heading, _, body = text.partition("\n")
    return heading == _heading(body, out)
