"""A table's cells by column, before anything is made of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from brain.core.columns import Column
from brain.traces.tables.exact import is_ours
from brain.traces.tables.numbers import Mark


@dataclass(frozen=True)
class Cells:
    """A column of text, as a short list of texts and each row's place in it."""

    texts: list[str]
    codes: NDArray[np.integer]

    @classmethod
    def of(cls, column: Raw | Sequence[str]) -> Cells:
        if isinstance(column, Cells):
            return column
        if isinstance(column, np.ndarray):
            import pandas as pd  # only it makes such columns, so it is loaded already

            codes, values = pd.factorize(column, use_na_sentinel=False)
            return cls(["" if pd.isna(value) else str(value) for value in values.tolist()], codes)
        places = {text: place for place, text in enumerate(dict.fromkeys(column))}
        return cls(list(places), np.fromiter(map(places.__getitem__, column), np.intp, len(column)))

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def counts(self) -> list[int]:
        counts: list[int] = np.bincount(self.codes, minlength=len(self.texts)).tolist()
        return counts

    def first_row(self, place: int) -> int:
        return int(np.argmax(self.codes == place))


type Raw = Cells | Column
"""Text still to be understood, or values that a parser has already made."""


@dataclass(frozen=True)
class Grid:
    source: str
    header: list[str] | None
    columns: list[Raw]
    mark: Mark
    where: Callable[[int], str]
    """The file and line of a row, for messages."""

    @cached_property
    def exact(self) -> bool:
        return is_ours(self.header)


@dataclass(frozen=True)
class Part:
    """One file's share of a column."""

    grid: Grid
    raw: Raw
