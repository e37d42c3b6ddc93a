"""Any client's outcome as text. It goes by the shape of the data, and knows no game."""

from collections.abc import Iterator, Mapping, Sequence

from brain.runtime.client import Outcome

MOST_ROWS = 10


def outcome_text(outcome: Outcome) -> str:
    if "comparison" in outcome:
        return "\n".join(_comparison_lines(outcome))
    return "\n".join(_lines(outcome))


def _lines(outcome: Outcome) -> Iterator[str]:
    """Tables first, so that the totals end up next to the prompt."""
    for key, value in outcome.items():
        if _is_table(value):
            yield from (f"{_label(key)}:", *_indented(record_lines(value)), "")
    yield from aligned([[_label(key), _cell(value)] for key, value in _figures(outcome).items()])


def _comparison_lines(outcome: Outcome) -> Iterator[str]:
    comparison = outcome["comparison"]
    clones = _figures({key: value for key, value in outcome.items() if key != "comparison"})
    experts = _figures(comparison["expert"])
    if divergences := comparison["divergences"]:
        yield from ("first divergences:", *_indented(record_lines(divergences)), "")
    rows = [[_label(key), _cell(clones[key]), _cell(experts.get(key))] for key in clones]
    yield from aligned([["", "clone", "expert"], *rows])
    if comparison["episodes"]:
        # Rounded down, so that 100% means every step.
        share = int(comparison["agreement"] * 10_000) / 100
        yield (
            f"\nThe clone repeated the expert's whole run in {comparison['identical']} of "
            f"{comparison['episodes']} episodes, and agreed with it at {share:g}% of its steps."
        )


def _figures(outcome: Outcome, prefix: str = "") -> dict[str, object]:
    """All but the tables, with nested maps spread out."""
    figures: dict[str, object] = {}
    for key, value in outcome.items():
        if isinstance(value, Mapping):
            figures |= _figures(value, f"{prefix}{key} ")
        elif not _is_table(value):
            figures[f"{prefix}{key}"] = value
    return figures


def headline(outcome: Outcome, most: int = 4) -> dict[str, object]:
    """The first few numbers, which fit in one row of a table."""
    numbers = [(key, value) for key, value in outcome.items() if isinstance(value, int | float)]
    return dict(numbers[:most])


def _is_table(value: object) -> bool:
    return (
        isinstance(value, list | tuple)
        and bool(value)
        and all(isinstance(row, Mapping) for row in value)
    )


def record_lines(records: Sequence[Outcome], most: int = MOST_ROWS) -> list[str]:
    shown = [_figures(record) for record in records[:most]]
    keys = list(dict.fromkeys(key for record in shown for key in record))
    rows = [[_cell(record.get(key)) for key in keys] for record in shown]
    lines = aligned([[_label(key) for key in keys], *rows])
    if len(records) > most:
        lines.append(f"and {len(records) - most:,} more, which --json lists")
    return lines


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _label(key: object) -> str:
    return _cell(key).replace("_", " ")


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 10_000 else f"{value:.4g}"
    if isinstance(value, list | tuple):
        more = ", ..." if len(value) > MOST_ROWS else ""
        return (", ".join(map(_cell, value[:MOST_ROWS])) + more) or "none"
    # A team's name comes from the network, and must not steer the terminal.
    return "".join(letter if letter.isprintable() else "?" for letter in str(value))
