"""Writing a page, a drawing or a network: whole, and never over a file of the user's own."""

from pathlib import Path

from brain.core.errors import SettingError
from brain.support.whole_file import whole_file

SVG_MARK = "<!-- Written by brain. -->\n"
BIF_MARK = "// Written by brain.\n"
_PAGE_MARK = '<meta name="generator" content="brain">'


def check_destination(path: Path, option: str) -> None:
    if path.is_dir():
        raise SettingError(f"{path} is a folder. Name a file.")
    if path.is_file():
        with path.open(encoding="utf-8", errors="replace") as file:
            opening = file.read(1000)
        if opening and not opening.startswith((SVG_MARK, BIF_MARK)) and _PAGE_MARK not in opening:
            raise SettingError(
                f"{path} exists, and brain did not write it. Give {option} another name."
            )


def check_page_destination(path: Path, option: str) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise SettingError(f"{path} would be a web page. Give it a name that ends in .html.")
    check_destination(path, option)


def save(text: str, path: Path) -> None:
    try:
        with whole_file(path, replace=True) as file:
            file.write(text.encode(errors="replace"))
    except OSError as error:
        raise SettingError(f"{path}: cannot write it: {error.strerror}.") from error
