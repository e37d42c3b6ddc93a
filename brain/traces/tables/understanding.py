"""From grids to episodes: each column gets its role, and each cell its meaning."""

import logging
import re
import shlex
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from brain.core.action import action_name
from brain.core.columns import Column
from brain.core.episode import Episode
from brain.core.errors import SettingError, TraceError
from brain.support.phrases import some_of
from brain.traces.spellings import name_key, value_key
from brain.traces.tables import exact
from brain.traces.tables.assembly import Columns, episodes_of
from brain.traces.tables.grid import Cells, Grid, Part
from brain.traces.tables.meaning import names_of, values_of
from brain.traces.tables.numbers import number
from brain.traces.tables.options import Options
from brain.traces.tables.roles import Table, require_columns, tables_of

log = logging.getLogger(__name__)

ONLY_ACTION = "act"
"""The action's name where a table gives only its parameters."""

_MOST_LEVELS = 20
_LIKE_AN_ACTION = re.compile(
    r"(^|[\W_])(action|move|input|command|decision|choice|key|button|label)s?$", re.IGNORECASE
)


def episodes_in(grids: Sequence[Grid], options: Options) -> list[Episode]:
    if not grids:
        return []
    tables = tables_of(grids, options.columns)
    for option in ("ignore", "params", "text"):
        require_columns(tables, option, getattr(options, option))
    require_columns(tables, "episode", [options.episode])
    for table in tables:
        for name in set(filter(None, map(table.find, options.ignore))):
            table.take(name)
    keys = [Cells.of(t.take(exact.KEYS_COLUMN).raw) if t.grid.exact else None for t in tables]
    episodes = [_take_episodes(table, options) for table in tables]
    params = [_take_params(table, options) for table in tables]
    actions = _take_actions(tables, options, has_params=any(params))
    features = [_take_features(table) for table in tables]
    _warn_of_missing_columns(tables, features)
    values, amounts = _understood(features, options), _understood(params, options)
    found: list[Episode] = []
    for n, table in enumerate(tables):
        numbers = {name: _as_parameter(name, its, table.grid) for name, its in amounts[n].items()}
        found += episodes_of(
            Columns(table.grid, actions[n], episodes[n], values[n], numbers, keys[n])
        )
    return found


def _take_episodes(table: Table, options: Options) -> Cells | None:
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


def _take_actions(tables: Sequence[Table], options: Options, *, has_params: bool) -> list[Cells]:
    name = _action_column(tables, options, has_params=has_params)
    if name is None:
        log.info("The action is always %r, with its parameters.", ONLY_ACTION)
        lengths = [len(table.grid.columns[0]) for table in tables]
        return [Cells([ONLY_ACTION], np.zeros(n, np.intp)) for n in lengths]
    parts = []
    for table in tables:
        if (found := table.find(name)) is None:
            raise TraceError(
                f"{table.grid.source} has no column {name!r:.60}, which holds the action. "
                f"Its columns are {some_of(table.columns, 20)}."
            )
        parts.append(table.take(found))
    actions = names_of(parts, fold=options.case == "fold")
    return [_decoded(each, part.grid, options) for each, part in zip(actions, parts, strict=True)]


def _action_column(tables: Sequence[Table], options: Options, *, has_params: bool) -> str | None:
    """Chosen once for all files, since the next may have its columns in another order."""
    first = tables[0]
    if options.action:
        is_none = options.action.casefold() == "none" and not first.find(options.action)
        if is_none and not has_params:
            raise SettingError("action=none leaves only parameters. Name them with --read params=.")
        return None if is_none else options.action
    if "action" in map(name_key, options.params):
        return None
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
            f"action's column with --read action={_named_like_an_action(first) or 'NAME':.60}."
        )
    if named:
        log.info("The action is the column %r.", name)
    else:
        _tell_of_guess(tables, name)
    return name


def _tell_of_guess(tables: Sequence[Table], last: str) -> None:
    first = tables[0]
    likelier = None if _LIKE_AN_ACTION.search(last) else _named_like_an_action(first)
    is_shared = all(next(reversed(table.columns), None) == last for table in tables)
    log.log(
        logging.INFO if is_shared and not likelier else logging.WARNING,
        "The action is the last column%s, %.60r. Name another with --read action=%s",
        *("" if is_shared else f" of {first.grid.source}", last, shlex.quote(likelier or "NAME")),
    )


def _named_like_an_action(table: Table) -> str | None:
    return next(filter(_LIKE_AN_ACTION.search, table.columns), None)


def _is_continuous(table: Table, name: str) -> bool:
    raw = table.columns[name]
    texts = (raw if isinstance(raw, Cells) else Cells.of(raw[:2000])).texts[:200]
    fractions = [n for text in texts if (n := number(text.strip(), table.grid.mark)) and n % 1]
    return not table.grid.exact and len(fractions) > min(_MOST_LEVELS, max(len(raw) / 2, 4))


def _decoded(actions: Cells, grid: Grid, options: Options) -> Cells:
    if not options.codes:
        return actions
    codes = {value_key(action_name(code)): action_name(to) for code, to in options.codes.items()}
    known = {"": ""} | {value_key(name): name for name in codes.values()} | codes
    for place, name in enumerate(actions.texts):
        if value_key(name) not in known:
            raise TraceError(
                f"{grid.where(actions.first_row(place))}: the action {name!r:.60} is not among "
                f"the codes {some_of(codes)}. Add it to --read codes=."
            )
    return Cells([known[value_key(name)] for name in actions.texts], actions.codes)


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
