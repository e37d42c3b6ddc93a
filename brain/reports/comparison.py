"""An evaluation as tables for a terminal, or as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from brain.evaluation.agreement import ParamScore
from brain.evaluation.measures import Evaluation, Result
from brain.support.phrases import counted

MOST_ACTIONS = 12
"""A table of more is too wide to read, and JSON, CSV and the page hold them all."""


def tables(evaluation: Evaluation) -> Iterator[Table]:
    results = evaluation.ranked
    yield _overview(evaluation)
    yield _details(evaluation)
    if len(results[0].per_action) > 1:
        yield _by_action(results)
    if results[0].per_param:
        yield _by_param(results)
    if results[0].per_tag:
        yield _by_tag(results)
    if 1 < len(actions_in(evaluation.best)) <= MOST_ACTIONS:
        yield _confusion(evaluation.best)


def method(evaluation: Evaluation) -> str:
    steps = counted(evaluation.results[0].steps, "step")
    if evaluation.folds > 1:
        return f"{steps}, {evaluation.folds} folds, holding out {evaluation.held_out}"
    if evaluation.seen_episodes:
        seen = counted(evaluation.seen_episodes, "episode")
        return f"{steps}, not held out: the model has seen {seen} in training"
    return steps


def figure(value: float | None, style: str = ".4f") -> str:
    return "" if value is None else format(value, style)


def plain_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """Every cell is `Text`, so that a user's name is never read as markup."""
    table = Table(
        title=Text(title, no_wrap=True, overflow="ignore"),
        title_justify="left",
        title_style="bold",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
        min_width=len(title),
    )
    for place, name in enumerate(header):
        table.add_column(Text(name), justify="right" if place else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    return table


def _overview(evaluation: Evaluation) -> Table:
    table = plain_table(
        method(evaluation),
        ["learner", "agreement", "at changes", "self-fed", "episodes repeated"],
        (
            [
                _name(result),
                figure(result.agreement),
                figure(result.change_accuracy),
                figure(result.self_fed_agreement),
                f"{result.episodes_repeated:,} of {result.episodes:,}",
            ]
            for result in evaluation.ranked
        ),
    )
    if any(result.baseline for result in evaluation.results):
        table.caption, table.caption_justify = "* baseline; tree has no memory", "left"
    return table


def _details(evaluation: Evaluation) -> Table:
    def spread(value: float, deviation: float) -> str:
        return f"{value:.4f} ±{deviation:.3f}" if evaluation.folds > 1 else f"{value:.4f}"

    return plain_table(
        "In detail",
        ["learner", "accuracy", "macro F1", "exact", "log-loss", "fit s", "step µs"],
        (
            [
                _name(result),
                spread(result.accuracy, result.accuracy_deviation),
                spread(result.macro_f1, result.macro_f1_deviation),
                figure(result.exact),
                figure(result.log_loss, ".3f"),
                figure(result.fit_seconds, ".2f"),
                figure(result.decision_microseconds, ".1f"),
            ]
            for result in evaluation.ranked
        ),
    )


def _by_param(results: Sequence[Result]) -> Table:
    def beside_constant(score: ParamScore) -> str:
        return f"{figure(score.error, '.3g') or '-'} ({score.constant_error:.3g})"

    rows = (
        [name, *(beside_constant(result.per_param[name]) for result in results)]
        for name in results[0].per_param
    )
    title = "Error by parameter (and that of the best constant)"
    return plain_table(title, ["parameter", *map(_name, results)], rows)


def _by_action(results: Sequence[Result]) -> Table:
    scores = results[0].per_action
    shown = sorted(sorted(scores, key=lambda name: -scores[name].support)[:MOST_ACTIONS])
    title = "F1 by action" + (f" (the {len(shown)} commonest)" if len(shown) < len(scores) else "")
    rows = [[_name(r), *(f"{r.per_action[name].f1:.3f}" for name in shown)] for r in results]
    support = ["(steps)", *(f"{scores[name].support:,}" for name in shown)]
    return plain_table(title, ["learner", *shown], [*rows, support])


def _by_tag(results: Sequence[Result]) -> Table:
    rows = (
        [
            f"{key}={value}",
            f"{score.support:,}",
            *(f"{result.per_tag[key][value].accuracy:.4f}" for result in results),
        ]
        for key, scores in results[0].per_tag.items()
        for value, score in scores.items()
    )
    return plain_table("Accuracy by tag", ["tag", "steps", *map(_name, results)], rows)


def _confusion(result: Result) -> Table:
    names = actions_in(result)
    rows = (
        [truth, *(f"{answers[name]:,}" if name in answers else "·" for name in names)]
        for truth, answers in result.confusion.items()
    )
    return plain_table(f"What {result.label} answered", ["expert", *names], rows)


def actions_in(result: Result) -> list[str]:
    return sorted(set(result.confusion).union(*result.confusion.values()))


def _name(result: Result) -> str:
    return f"{result.label}*" if result.baseline else result.label


_FIGURES = (
    "accuracy",
    "accuracy_deviation",
    "macro_f1",
    "macro_f1_deviation",
    "exact",
    "log_loss",
    "fit_seconds",
    "decision_microseconds",
    "steps",
    "baseline",
    "agreement",
    "change_accuracy",
    "self_fed_agreement",
    "episodes",
    "episodes_repeated",
)


def as_csv(evaluation: Evaluation) -> str:
    """A row for each learner. A user's name never starts a cell, so none can be a formula."""
    rows = [
        {"learner": result.learner, "label": result.label}
        | {key: getattr(result, key) for key in _FIGURES}
        | {f"f1:{name}": score.f1 for name, score in result.per_action.items()}
        | {f"error:{name}": score.error for name, score in result.per_param.items()}
        | {
            f"accuracy:{key}={value}": score.accuracy
            for key, scores in result.per_tag.items()
            for value, score in scores.items()
        }
        for result in evaluation.results
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
