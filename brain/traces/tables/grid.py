"""A table's cells by column, before anything is made of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from brain.columns import Column
from brain.traces.tables.numbers import Mark


@dataclass(frozen=True)
class Cells:
    """A column of text, as its distinct texts and each row's place among them."""

    texts: list[str]
    codes: NDArray[np.integer]

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Cells":
        places = {text: place for place, text in enumerate(dict.fromkeys(cells))}
        return cls(list(places), np.fromiter(map(places.__getitem__, cells), np.intp, len(cells)))

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def counts(self) -> list[int]:
        counts: list[int] = np.bincount(self.codes, minlength=len(self.texts)).tolist()
        return counts

    def first_row(self, text: str) -> int:
        return int(np.argmax(self.codes == self.texts.index(text)))


Raw: TypeAlias = Cells | Column
"""Text still to be understood, or values that a parser has already made."""


@dataclass(frozen=True)
class Grid:
    source: str
    header: list[str] | None
    columns: list[Raw]
    mark: Mark
    where: Callable[[int], str]
    """The file and line of a row, for messages."""
