"""What each table of the thesis measures, and the figures that it prints."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

ACCURACY, MACRO_F1 = "accuracy", "macro F1"


@dataclass(frozen=True)
class Column:
    title: str
    traces: str
    """A key of `traces.SOURCES`."""
    measure: str
    """`ACCURACY`, `MACRO_F1`, or an action's name for its F1."""
    held_out: int | None = None
    """The one episode to test on, in place of cross-validation."""


@dataclass(frozen=True)
class Row:
    learner: str
    thesis: Sequence[float] = ()
    """A figure for each column, or none for a learner that the thesis did not try."""
    settings: Mapping[str, object] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return " ".join([self.learner, *(f"{key}={value}" for key, value in self.settings.items())])


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]


def _accuracies(*traces: str) -> list[Column]:
    return [Column(name, name, ACCURACY) for name in traces]


def _overall(traces: str) -> list[Column]:
    return [Column(measure, traces, measure) for measure in (ACCURACY, MACRO_F1)]


def _by_action(traces: str, *actions: str) -> list[Column]:
    return [Column(f"F1 {action}", traces, action) for action in actions]


def _by_map(traces: str) -> list[Column]:
    return [
        Column(f"map {place + 1} {short}", traces, measure, held_out=place)
        for place in range(3)
        for short, measure in (("acc.", ACCURACY), ("F1", MACRO_F1))
    ]


def _three(bn: Sequence[float], dbn: Sequence[float], tb: Sequence[float]) -> list[Row]:
    return [Row("bn", bn), Row("dbn", dbn), Row("tb", tb)]


def _similarities(tb: Sequence[float], blind: Sequence[float], *runs: Sequence[float]) -> list[Row]:
    others = map(Row, ("n-ordered", "n-unordered", "weighted"), runs)
    # The thesis's figures for "PPT=0" are those of a run that ignores the present percept too.
    blinded = Row("tb", blind, {"ppt": 0}), Row("tb", blind, {"ppt": 0, "rpt": 0})
    return [Row("tb", tb), *blinded, *others]


TABLES = {
    "4.1": Table(
        "Accuracy in the vacuum world",
        _accuracies("wall-follower", "smart-wall-follower", "zigzag", "fixed-sequence"),
        _three((0.92, 0.94, 0.47, 0.40), (0.92, 0.94, 0.91, 0.51), (1.00, 1.00, 0.94, 0.66)),
    ),
    "4.2": Table(
        "Accuracy in discretised soccer",
        _accuracies("krislet", "last-dashed"),
        _three((0.79, 0.77), (0.71, 0.68), (0.79, 0.72)),
    ),
    "4.3": Table(
        "Discretised Krislet, by action",
        _by_action("krislet", "turn", "dash", "kick"),
        _three((0.20, 0.88, 0.57), (0.39, 0.81, 0.60), (0.56, 0.86, 0.86)),
    ),
    "4.4": Table(
        "Discretised Krislet with memory, by action",
        _by_action("last-dashed", "turn", "dash", "kick"),
        _three((0.38, 0.86, 0.00), (0.47, 0.77, 0.56), (0.53, 0.80, 0.74)),
    ),
    "5.2": Table(
        "The wall follower on the original maps",
        _overall("wall-follower"),
        [Row("bn", (0.92, 0.88)), Row("naive-bayes", (0.98, 0.97))],
    ),
    "5.3": Table(
        "The wall follower on maps of other shapes",
        _by_map("other-shapes"),
        [
            Row("bn", (1.00, 1.00, 0.75, 0.76, 0.50, 0.33)),
            Row("naive-bayes", (1.00, 1.00, 0.85, 0.84, 0.97, 0.81)),
        ],
    ),
    "5.5": Table(
        "The dirt counter",
        _by_map("dirt-count"),
        _similarities(
            (0.88, 0.60, 0.92, 0.75, 0.79, 0.87),
            (0.88, 0.60, 0.92, 0.75, 0.74, 0.61),
            (1.00, 1.00, 0.94, 0.80, 0.88, 0.48),
            (0.93, 0.71, 0.94, 0.80, 0.93, 0.66),
            (0.99, 0.95, 0.94, 0.73, 0.88, 0.49),
        ),
    ),
    "5.6": Table(
        "The fixed sequence",
        _overall("fixed-sequence"),
        _similarities((0.66, 0.62), (1.00, 1.00), (0.98, 0.98), (0.99, 0.99), (0.98, 0.98)),
    ),
    "5.7": Table(
        "The zigzag",
        _overall("zigzag"),
        _similarities((0.95, 0.78), (0.83, 0.72), (0.85, 0.73), (0.79, 0.67), (0.86, 0.70)),
    ),
    "6.2": Table(
        "CartPole",
        _overall("cartpole"),
        [Row("naive-bayes", (0.80, 0.79)), Row("knn", (0.92, 0.93))],
    ),
    "6.3": Table(
        "CartPole, by action",
        _by_action("cartpole", "left", "right"),
        [Row("naive-bayes", (0.79, 0.80)), Row("knn", (0.93, 0.93))],
    ),
    "6.6": Table(
        "The toggle",
        _overall("toggle"),
        [Row("dgbn", (0.94, 0.76)), Row("tb", (0.96, 0.82), {"ppt": 0})],
    ),
    "6.7": Table(
        "The toggle, by action",
        _by_action("toggle", "left", "right"),
        [Row("dgbn", (0.40, 0.45)), Row("tb", (0.54, 0.56), {"ppt": 0})],
    ),
    "6.11": Table(
        "Krislet with continuous percepts",
        _overall("soccer"),
        [
            Row("indicator", (0.99, 0.99)),
            Row("naive-bayes", (0.97, 0.83)),
            Row("knn", (0.93, 0.76)),
        ],
    ),
    "6.12": Table(
        "Krislet with continuous percepts, by action",
        _by_action("soccer", "kick", "turn", "dash"),
        [
            Row("indicator", (1.00, 0.99, 0.99)),
            Row("naive-bayes", (0.56, 0.94, 0.99)),
            Row("knn", (0.51, 0.82, 0.95)),
        ],
    ),
}
