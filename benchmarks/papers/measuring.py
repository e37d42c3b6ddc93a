"""Our figure for each cell of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, pstdev

import brain
from benchmarks.papers.tables import ACCURACY, MACRO_F1, Column, Row
from benchmarks.papers.traces import SOURCES
from brain.evaluation.measures import Result

TOLERANCE = 0.03


@dataclass(frozen=True)
class Cell:
    ours: float
    deviation: float | None
    """Over folds, where there are several."""
    thesis: float | None

    @property
    def falls_short(self) -> bool:
        return self.thesis is not None and self.ours < self.thesis - TOLERANCE

    def __str__(self) -> str:
        ours = f"**{self.ours:.3f}**" if self.falls_short else f"{self.ours:.3f}"
        spread = "" if self.deviation is None else f" ±{self.deviation:.2f}"
        return ours + spread + ("" if self.thesis is None else f" ({self.thesis:.2f})")


class Bench:
    """Reads each set of traces and runs each evaluation once, however many tables show it."""

    def __init__(self, data: Path | None, jobs: int | None) -> None:
        self.data, self.jobs = data, jobs
        self._episodes: dict[str, list[brain.Episode]] = {}
        self._results: dict[tuple[str, str, int | None], Result] = {}

    def cells(self, row: Row, columns: Sequence[Column]) -> list[Cell]:
        cells = []
        for column, thesis in zip(columns, row.thesis or [None] * len(columns), strict=True):
            key = row.title, column.traces, column.held_out
            if key not in self._results:
                self._results[key] = self._evaluate(row, column)
            mean, deviation = _figure(self._results[key], column.measure)
            cells.append(Cell(mean, deviation if column.held_out is None else None, thesis))
        return cells

    def _evaluate(self, row: Row, column: Column) -> Result:
        if column.traces not in self._episodes:
            self._episodes[column.traces] = SOURCES[column.traces].episodes(self.data)
        episodes = list(self._episodes[column.traces])
        if column.held_out is None:
            return brain.evaluate(
                episodes, row.learner, settings=row.settings, baselines=False, jobs=self.jobs
            ).results[0]
        tested = episodes.pop(column.held_out)
        model = brain.train(episodes, row.learner, row.settings)
        return brain.evaluate([tested], model=model, baselines=False).results[0]


def _figure(result: Result, measure: str) -> tuple[float, float]:
    """The papers give the mean over folds, whatever their sizes."""
    by_fold = {ACCURACY: result.fold_accuracies, MACRO_F1: result.fold_macro_f1s}
    figures = by_fold.get(measure) or result.per_action[measure].fold_f1s
    return fmean(figures), pstdev(figures)
