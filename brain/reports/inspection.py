"""What traces hold: as plain data, and as tables for a terminal."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from brain.core.columns import ColumnSteps
from brain.core.episode import Episode
from brain.core.schema import Feature
from brain.ml.dataset import Dataset
from brain.reports.memory_probe import probe_memory
from brain.support.phrases import counted, some_of
from brain.support.progress import track
from brain.traces.suspects import suspects
from brain.training import shared_meta

if TYPE_CHECKING:
    from rich.console import RenderableType

_MOST_VALUES = 50
_MOST_ROWS = 60
_VALUES_WIDTH = 60


def inspect(episodes: Sequence[Episode]) -> dict[str, Any]:
    """What `brain inspect --json` prints."""
    dataset = Dataset.of(episodes)
    lengths = [len(episode.steps) for episode in episodes]
    names, by_models, with_options = _survey(episodes)
    # A data set leaves out what is seldom observed, or never recurs.
    features = {n: {"kind": None, "unobserved": 1 - names[n] / len(dataset)} for n in sorted(names)}
    for feature, column in zip(dataset.schema.features, dataset.columns, strict=True):
        features[feature.name] = _feature(feature, column.astype(np.float64))
    # Where options are described, the percept alone says too little for the probe.
    probe = None if with_options else probe_memory(dataset)
    return {
        "files": len({episode.source for episode in episodes}),
        "episodes": len(episodes),
        "steps": sum(lengths),
        "examples": len(dataset.examples),
        "shortest": min(lengths),
        "longest": max(lengths),
        "meta": shared_meta(episodes),
        "features": features,
        "actions": _actions(dataset),
        "model_actions": dict(by_models.most_common()),
        "memory": probe and asdict(probe),
        "suspects": {name: found.why for name, found in suspects(episodes).items()},
    }


def _survey(episodes: Sequence[Episode]) -> tuple[Counter[str], Counter[str], bool]:
    """How often each feature is observed, what models did, and whether there are options."""
    names, by_models, with_options = Counter[str](), Counter[str](), False
    for episode in track(episodes, "Counting"):
        if isinstance(episode.steps, ColumnSteps):
            for name, column in episode.steps.features.items():
                unobserved = np.equal(column, None) if column.dtype == object else column != column  # type: ignore[call-overload]
                names[name] += len(column) - int(unobserved.sum())
            continue
        for step in episode.steps:
            for name, value in step.seen.percept.items():
                names[name] += value is not None
            with_options |= step.seen.options is not None
            if step.by == "model" and step.action:
                by_models[step.action.name] += 1
    return names, by_models, with_options


def _feature(feature: Feature, column: NDArray[np.float64]) -> dict[str, Any]:
    observed = column[~np.isnan(column)]
    about = {"kind": feature.kind, "unobserved": 1 - len(observed) / len(column)}
    if feature.kind == "number":
        return about | _range(observed)
    names = feature.values or ("false", "true")
    counts = np.bincount(observed[observed >= 0].astype(np.intp), minlength=len(names))
    commonest = np.argsort(-counts, kind="stable")[:_MOST_VALUES]
    return about | {"distinct": len(names), "values": {names[n]: int(counts[n]) for n in commonest}}


def _range(numbers: NDArray[np.float64]) -> dict[str, float]:
    mean = (numbers / len(numbers)).sum()  # the plain sum may overflow
    return {"min": float(numbers.min()), "max": float(numbers.max()), "mean": float(f"{mean:.9g}")}


def _actions(dataset: Dataset) -> dict[str, Any]:
    lessons, actions = dataset.lessons, {}
    counts = np.bincount(lessons.codes[dataset.examples], minlength=len(dataset.schema.actions))
    for code in np.argsort(-counts, kind="stable").tolist():
        name, params = dataset.schema.action_names[code], {}
        for key in dataset.schema.actions[name]:
            kind, values = (
                dataset.schema.param_kinds[key],
                lessons.params[key][lessons.codes == code],
            )
            is_number = kind.kind == "number"
            params[key] = _range(values[~np.isnan(values)]) if is_number else _feature(kind, values)
        actions[name] = {"count": int(counts[code]), "params": params}
    return actions


def tables(found: Mapping[str, Any]) -> Iterator[RenderableType]:
    from rich.text import Text

    yield Text(f"{_overview(found)}\n")
    yield _table(
        "Features",
        ["feature", "kind", "unobserved", "values"],
        [
            [name, about["kind"] or "", f"{about['unobserved']:.1%}", _values(about)]
            for name, about in found["features"].items()
        ],
    )
    if found["actions"]:
        yield _table(
            "The expert's actions",
            ["action", "steps", "share", "parameters"],
            [
                [
                    name,
                    f"{about['count']:,}",
                    f"{about['count'] / found['examples']:.1%}",
                    ", ".join(f"{key} {_values(each)}" for key, each in about["params"].items()),
                ]
                for name, about in found["actions"].items()
            ],
        )
    if by_models := found["model_actions"]:
        counts = some_of((f"{name} ({count:,})" for name, count in by_models.items()), 12)
        yield Text(f"Played by a model: {counts}.")
    if found["memory"]:
        yield Text(_memory(**found["memory"]))


def _table(title: str, header: list[str], rows: list[list[str]]) -> RenderableType:
    from brain.reports.comparison import plain_table

    more = f" (the first {_MOST_ROWS} of {len(rows):,}; --json has all)"
    table = plain_table(title + more * (len(rows) > _MOST_ROWS), header, rows[:_MOST_ROWS])
    table.columns[-1].justify = "left"
    return table


def _overview(found: Mapping[str, Any]) -> str:
    lengths = " to ".join(f"{n:,}" for n in dict.fromkeys([found["shortest"], found["longest"]]))
    line = f"{counted(found['steps'], 'step')} in {counted(found['episodes'], 'episode')}"
    line += f" of {lengths} step{'s' * (found['longest'] > 1)}" if found["episodes"] > 1 else ""
    line += f", from {counted(found['files'], 'file')}."
    if found["examples"] < found["steps"]:
        line += f" An expert's action is known for {found['examples']:,} of the steps."
    if found["meta"]:
        line += f"\nMeta: {some_of((f'{k}={v!r}' for k, v in found['meta'].items()), 12)}"
    return line


def _values(about: Mapping[str, Any]) -> str:
    if "values" in about:
        counts = [f"{value!r:.30} ({n:,})" for value, n in about["values"].items()]
        shown = sum(width < _VALUES_WIDTH for width in accumulate(len(each) + 2 for each in counts))
        more: int = about["distinct"] - shown
        return ", ".join(counts[:shown]) + f" and {more:,} more" * (more > 0)
    if "min" not in about:
        return "left out: they are rare, or never recur" if about.get("unobserved", 1) < 1 else ""
    if about["min"] == about["max"]:
        return f"always {about['min']:.6g}"
    return f"{about['min']:.6g} to {about['max']:.6g} (mean {about['mean']:.4g})"


def _memory(needs_memory: bool | None, accuracy_without: float, accuracy_with: float) -> str:
    figures = (
        f"the percept alone foretells {accuracy_without:.1%} of its actions, "
        f"and with the recent past {accuracy_with:.1%}."
    )
    if needs_memory:
        return f"The expert seems to need memory: {figures}"
    if needs_memory is None:
        return (
            f"This quick test cannot tell whether the expert needs memory: {figures} "
            "`brain train` searches much further."
        )
    return "These steps need no memory: rules over the percept give every one of the actions."
