"""The reader of CSV, TSV and space-separated tables."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from brain.action import Action, action_name
from brain.episode import Episode, Situation, Step
from brain.schema import as_number
from brain.settings import setting
from brain.traces.reader import Reader, read_bytes


@dataclass(frozen=True)
class TableReader(Reader):
    columns: tuple[str, ...] = setting((), "Names for the columns of a table without a header.")
    codes: dict[str, str] = setting({}, "Names for the action's codes, like 1:stand,2:up.")
    ignore: tuple[str, ...] = setting((), "Columns to leave out.")

    def read(self, path: Path) -> Iterable[Episode]:
        lines = read_bytes(path).decode().splitlines()
        rows = [line.split(",") if "," in line else line.split() for line in lines if line]
        names = self.columns or [f"column{n + 1}" for n in range(len(rows[0]))]
        if "action" in rows[0]:
            names = rows.pop(0)
        steps = []
        for *cells, last in rows:
            numbers = {n: c if as_number(c) != as_number(c) else float(c) for n, c in zip(names, cells)}
            percept = {n: value for n, value in numbers.items() if n not in self.ignore}
            name = action_name(last)
            steps.append(Step(Situation.of(percept), Action(self.codes.get(name, name))))
        return [Episode(steps)]
