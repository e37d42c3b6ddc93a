"""A table's cells by column, before anything is made of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from brain.core.columns import Column
from brain.traces.spellings import name_key
from brain.traces.tables.numbers import Mark


class Cells(NamedTuple):
    """A column of text, as its distinct texts and each row's place among them."""

    texts: list[str]
    codes: NDArray[np.integer]

    @classmethod
    def of(cls, column: Raw | pd.Series[Any]) -> Cells:
        if isinstance(column, Cells):
            return column
        values: Any
        if isinstance(column, pd.Series) and isinstance(column.dtype, pd.CategoricalDtype):
            codes, values = column.cat.codes.to_numpy(np.intp), column.cat.categories
        else:
            codes, values = pd.factorize(column)
        texts = list(map(str, values.tolist()))
        if (codes < 0).any():
            return cls([*texts, ""], np.where(codes < 0, len(texts), codes))
        return cls(texts, codes)

    def first_row(self, text: str) -> int:
        return int(np.argmax(self.codes == self.texts.index(text)))


type Raw = Cells | Column
"""Text that is still to be read, or numbers."""


def is_empty(column: Raw) -> NDArray[np.bool_]:
    if isinstance(column, Cells):
        return np.array([not text.strip() for text in column.texts], np.bool_).take(column.codes)
    return np.asarray(pd.isna(column))


@dataclass(eq=False)
class Table:
    """The rows of one or more files that are laid out alike."""

    columns: dict[str, Raw]
    """Each role takes its own out, and the features are left."""
    lengths: dict[str, int]
    """Each file, with the number of its rows."""
    where: Callable[[int], str]
    """The file and line of a row, for messages."""
    mark: Mark = "."
    exact: bool = False
    """Whether we wrote it."""

    @property
    def source(self) -> str:
        return next(iter(self.lengths))

    def __len__(self) -> int:
        return sum(self.lengths.values())

    def find(self, wanted: str) -> str | None:
        """The column of this name, however it is spelt."""
        if wanted in self.columns:
            return wanted
        return next((name for name in self.columns if name_key(name) == name_key(wanted)), None)
