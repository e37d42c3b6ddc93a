"""What `--read` can say about a table."""

from dataclasses import dataclass
from typing import Literal

from brain.core.settings import setting


@dataclass(frozen=True)
class Options:
    action: str = setting("", "The action's column, or none. By default `action`, else the last.")
    params: tuple[str, ...] = setting((), "The columns of the action's parameters.")
    episode: tuple[str, ...] = setting((), "The columns that name episodes, or none.")
    ignore: tuple[str, ...] = setting((), "Columns to leave out.")
    columns: tuple[str, ...] = setting((), "A name for every column, in order.")
    codes: dict[str, str] = setting({}, "Each action code's name, like 1:up.")
    text: tuple[str, ...] = setting((), "Columns to keep as text, numbers and all.")
    decimal: Literal["auto", "point", "comma"] = setting("auto", "The decimal mark.")
    case: Literal["fold", "keep"] = setting("fold", "Whether Left and left are one.")
    encoding: str = setting("utf-8", "The text's encoding.")
