"""From grids to episodes: each column gets its role, and each cell its meaning."""

import logging
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from brain.action import action_name
from brain.columns import Column
from brain.episode import Episode
from brain.errors import SettingError, TraceError
from brain.traces.spellings import name_key, value_key
from brain.traces.tables import exact
from brain.traces.tables.assembly import Columns, episodes_of
from brain.traces.tables.grid import Cells, Grid
from brain.traces.tables.meaning import Part, as_cells, names_of, values_of
from brain.traces.tables.numbers import number
from brain.traces.tables.options import Options
from brain.traces.tables.roles import Table, require_columns, tables_of
from brain.traces.text import some_of

log = logging.getLogger(__name__)

ONLY_ACTION = "act"
"""The action's name where a table gives only its parameters."""

_MOST_LEVELS = 20


def episodes_in(grids: Sequence[Grid], options: Options) -> list[Episode]:
    if not grids:
        return []
    tables = tables_of(grids, options.columns)
    for option in ("ignore", "params", "text"):
        require_columns(tables, option, getattr(options, option))
    require_columns(tables, "episode", [options.episode])
    for table in tables:
        for name in filter(None, map(table.find, options.ignore)):
            table.take(name)
    keys = [as_cells(t.take(exact.KEYS_COLUMN).raw) if t.exact else None for t in tables]
    episodes = [_take_episodes(table, options) for table in tables]
    params = [_take_params(table, options) for table in tables]
    actions = _take_actions(tables, options, has_params=any(params))
    made = [
        Columns(table.grid, *each, keys=its_keys)
        for table, its_keys, *each in zip(tables, keys, actions, episodes, strict=True)
    ]
    for its, columns in zip(made, _understood(params, options), strict=True):
        its.params = {name: _as_parameter(name, c, its.grid) for name, c in columns.items()}
    features = [_take_features(table) for table in tables]
    _warn_of_missing_columns(tables, features)
    for its, columns in zip(made, _understood(features, options), strict=True):
        its.features = columns
    return [episode for its in made for episode in episodes_of(its)]


def _take_episodes(table: Table, options: Options) -> tuple[list[str | None], Cells] | None:
    name = table.find(options.episode or "episode")
    return names_of([table.take(name)], fold=options.case == "fold")[0] if name else None


def _take_params(table: Table, options: Options) -> dict[str, Part]:
    names = [name for name in table.columns if name.casefold().startswith(exact.PARAMETER_PREFIX)]
    params = {name[len(exact.PARAMETER_PREFIX) :]: table.take(name) for name in names}
    for wanted in options.params:
        if name := table.find(wanted):
            params[wanted] = table.take(name)
    return params


def _take_features(table: Table) -> dict[str, Part]:
    features = {}
    for name in list(table.columns):
        short = name.removeprefix(exact.FEATURE_PREFIX)
        features[name if short in features else short] = table.take(name)
    return features


def _take_actions(
    tables: Sequence[Table], options: Options, *, has_params: bool
) -> list[tuple[list[str | None], Cells]]:
    name = _action_column(tables, options, has_params=has_params)
    if name is None:
        log.info("The action is always %r, with its parameters.", ONLY_ACTION)
        lengths = [len(table.grid.columns[0]) for table in tables]
        return [([ONLY_ACTION], Cells([ONLY_ACTION], np.zeros(n, np.intp))) for n in lengths]
    parts = []
    for table in tables:
        if (found := table.find(name)) is None:
            raise TraceError(
                f"{table.grid.source} has no column {name!r:.60}, which holds the action. "
                f"Its columns are {some_of(table.columns, 20)}."
            )
        parts.append(table.take(found))
    actions = names_of(parts, fold=options.case == "fold")
    return [_decoded(*each, part.grid, options) for each, part in zip(actions, parts, strict=True)]


def _action_column(tables: Sequence[Table], options: Options, *, has_params: bool) -> str | None:
    """Chosen once for all files, since the next may have its columns in another order."""
    first = tables[0]
    if options.action:
        is_none = options.action.casefold() == "none" and not first.find(options.action)
        if is_none and not has_params:
            raise SettingError("action=none leaves only parameters. Name them with --read params=.")
        return None if is_none else options.action
    named = next(filter(None, (table.find("action") for table in tables)), None)
    name = named or next(reversed(first.columns), None)
    if name is None and not has_params:
        raise TraceError(f"{first.grid.source}: no column is left for the action.")
    if name is None or (name in first.columns and _is_continuous(first, name)):
        if has_params and not named:
            return None
        raise TraceError(
            f"{first.grid.source}: the action's column, {name!r:.60}, holds measurements and not "
            f"names. For a continuous action use --read params={name:.60}, or else name the "
            "action's column with --read action=NAME."
        )
    lasts = {next(reversed(table.columns), None) for table in tables}
    if named:
        log.info("The action is the column %r.", name)
    else:
        log.log(
            logging.INFO if len(lasts) == 1 else logging.WARNING,
            "The action is the last column%s, %.60r. Name another with --read action=NAME.",
            *("" if len(lasts) == 1 else f" of {first.grid.source}", name),
        )
    return name


def _is_continuous(table: Table, name: str) -> bool:
    raw = table.columns[name]
    texts = (raw if isinstance(raw, Cells) else as_cells(raw[:2000])).texts[:200]
    fractions = [n for text in texts if (n := number(text.strip(), table.grid.mark)) and n % 1]
    return not table.exact and len(fractions) > min(_MOST_LEVELS, max(len(raw) / 2, 4))


def _decoded(
    names: list[str | None], cells: Cells, grid: Grid, options: Options
) -> tuple[list[str | None], Cells]:
    if not options.codes:
        return names, cells
    codes = {value_key(action_name(code)): action_name(to) for code, to in options.codes.items()}
    known = {value_key(name): name for name in codes.values()} | codes
    for name, text in zip(names, cells.texts, strict=True):
        if name is not None and value_key(name) not in known:
            raise TraceError(
                f"{grid.where(cells.first_row(text))}: the action {name!r:.60} is not among "
                f"the codes {some_of(codes)}. Add it to --read codes=."
            )
    return [name and known[value_key(name)] for name in names], cells


def _understood(by_table: Sequence[dict[str, Part]], options: Options) -> list[dict[str, Column]]:
    columns: list[dict[str, Column]] = [{} for _ in by_table]
    texts = set(map(name_key, options.text))
    for name in dict.fromkeys(name for parts in by_table for name in parts):
        having = [place for place, parts in enumerate(by_table) if name in parts]
        parts = [by_table[place][name] for place in having]
        found = values_of(name, parts, as_text=name_key(name) in texts, fold=options.case == "fold")
        for place, column in zip(having, found, strict=True):
            columns[place][name] = column
    return columns


def _as_parameter(name: str, column: Column, grid: Grid) -> NDArray[np.float64]:
    for row, value in enumerate(column.tolist() if column.dtype == object else ()):
        if isinstance(value, str):
            raise TraceError(
                f"{grid.where(row)}: the parameter {name!r:.60} is {value!r:.60}. "
                "Parameters are numbers: make text a part of the action's name."
            )
    return column.astype(np.float64, copy=False)


def _warn_of_missing_columns(tables: Sequence[Table], features: Sequence[dict[str, Part]]) -> None:
    every = dict.fromkeys(name for parts in features for name in parts)
    lacking = [
        (t, parts) for t, parts in zip(tables, features, strict=True) if len(parts) < len(every)
    ]
    if lacking:
        table, parts = lacking[0]
        log.warning(
            "%s has no column %s, which other files have: it counts as not observed there%s.",
            table.grid.source,
            some_of(repr(name) for name in every if name not in parts),
            f", and {len(lacking) - 1} more lack some" if len(lacking) > 1 else "",
        )
