"""An evaluation as a web page: the comparison, confusion matrices, curves and explanations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, log
from pathlib import Path
from typing import Any

from markupsafe import Markup

from brain.core.episode import Episode
from brain.core.explanation import Explanation
from brain.core.model import Model
from brain.core.policy import AnyPolicy
from brain.evaluation.curves import Curve, learning_curves
from brain.evaluation.measures import Evaluation, Result
from brain.reports.comparison import actions_in, method
from brain.reports.diagram import svg
from brain.reports.pages import render
from brain.support.phrases import some_of
from brain.training import fit

MOST_ACTIONS = 20
"""In a confusion matrix. The rarer ones share a row, and a column each for right and wrong."""
COLOURS = 8
"""So many of the best learners get a colour and a learning curve."""

_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 420, 12, 212


def report_page(
    evaluation: Evaluation, episodes: Sequence[Episode], policy: AnyPolicy | None, **running: Any
) -> str:
    """With the policy's explanation, or else with learning curves and the best learner's."""
    best, coloured = evaluation.best, evaluation.ranked[:COLOURS]
    curves = [] if policy else learning_curves(episodes, coloured, **running)
    explained = policy or fit(episodes, best.learner, best.settings, seed=running["seed"])
    explanations = {best.label: explained.explain()} if isinstance(explained, Model) else {}
    files = dict.fromkeys(Path(each.source).name for each in episodes if each.source)
    return evaluation_page(evaluation, curves, explanations, some_of(files, 4))


def evaluation_page(
    evaluation: Evaluation,
    curves: Sequence[Curve],
    explanations: Mapping[str, Explanation],
    traces: str = "",
) -> str:
    results = evaluation.ranked
    support = {name: score.support for name, score in results[0].per_action.items()}
    curves = [curve for curve in curves if curve.points]
    return render(
        "evaluation.html",
        title=f"Evaluation of {traces}" if traces else "Evaluation",
        method=method(evaluation),
        evaluation=evaluation,
        results=results,
        plot={"left": _LEFT, "right": _RIGHT, "bottom": _BOTTOM},
        series={result.label: place for place, result in enumerate(results[:COLOURS])},
        actions=sorted(support, key=lambda name: -support[name]),
        matrices=[_matrix(result) for result in results],
        charts={
            title: _chart(curves, measure)
            for title, measure in (("Agreement", "agreement"), ("Macro F1", "macro_f1"))
            if curves
        },
        explanations={
            label: (str(explanation), [Markup(svg(each)) for each in explanation.diagrams])
            for label, explanation in explanations.items()
        },
    )


@dataclass(frozen=True)
class _Matrix:
    label: str
    rows: list[str]
    columns: list[str]
    counts: list[list[int]]


def _matrix(result: Result) -> _Matrix:
    confusion, every = result.confusion, actions_in(result)
    commonest = sorted(every, key=lambda name: -sum(confusion.get(name, {}).values()))
    rows = columns = sorted(commonest[:MOST_ACTIONS])
    places = {name: place for place, name in enumerate(rows)}
    if others := len(every) - len(rows):
        rows, columns = [*rows, f"({others} more)"], [*rows, "(more, right)", "(more, wrong)"]
    counts = [[0] * len(columns) for _ in rows]
    for truth, answers in confusion.items():
        for answer, count in answers.items():
            counts[places.get(truth, -1)][places.get(answer, -2 if answer == truth else -1)] += (
                count
            )
    return _Matrix(result.label, rows, columns, counts)


@dataclass(frozen=True)
class _Chart:
    """In the SVG's own coordinates."""

    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: dict[str, list[tuple[float, float, str]]]


def _chart(curves: Sequence[Curve], measure: str) -> _Chart:
    points = [point for curve in curves for point in curve.points]
    sizes = sorted({point.steps for point in points})
    lowest = min(getattr(point, measure) for point in points)
    tick = 0.01 if lowest > 0.95 else 0.05 if lowest > 0.75 else 0.1 if lowest > 0.5 else 0.2
    ticks = max(1, ceil(round((1 - lowest) / tick, 6)))

    def x(steps: int) -> float:
        span = log(max(sizes[-1], 1) / max(sizes[0], 1))
        share = log(max(steps, 1) / max(sizes[0], 1)) / span if span else 0.5
        return round(_LEFT + 16 + share * (_RIGHT - _LEFT - 40), 1)

    def y(value: float) -> float:
        return round(_TOP + (1 - value) / (ticks * tick) * (_BOTTOM - _TOP), 1)

    return _Chart(
        [(x(steps), f"{steps:,}") for steps in sizes],
        [(y(1 - n * tick), f"{abs(1 - n * tick):.2f}") for n in range(ticks + 1)],
        {
            curve.label: [
                (x(point.steps), y(getattr(point, measure)), f"{getattr(point, measure):.4f}")
                for point in curve.points
            ]
            for curve in curves
        },
    )
