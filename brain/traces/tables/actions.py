"""Which column holds the action, and the action of each row."""

import logging
import re
import shlex
from collections.abc import Mapping, Sequence

import numpy as np

from brain.core.action import action_name
from brain.core.errors import SettingError, TraceError
from brain.support.phrases import counted, some_of
from brain.traces.arrays import ONLY_ACTION
from brain.traces.spellings import name_key, value_key
from brain.traces.tables.numbers import are_continuous
from brain.traces.tables.options import Options
from brain.traces.tables.table import Cells, Table
from brain.traces.tables.values import action_names

log = logging.getLogger(__name__)

_ENOUGH_TO_JUDGE = 10
_LIKE_AN_ACTION = re.compile(
    r"(^|[\W_])(action|move|input|command|decision|choice|key|button|label)s?$", re.IGNORECASE
)


def take_actions(tables: Sequence[Table], options: Options, has_params: bool) -> dict[Table, Cells]:
    """The column is chosen once for all files, since the next may have them in another order."""
    named = options.action or next(filter(None, (table.find("action") for table in tables)), None)
    name = named or next(reversed(tables[0].columns), None)
    is_none = name is None or (name_key(name) == "none" and not tables[0].find(name))
    if is_none and not has_params:
        raise SettingError("no column is left for the action. Name one, or --read params=.")
    if name is None or is_none or (not named and "action" in map(name_key, options.params)):
        return _always_the_same(tables)
    raws = {table: table.columns[_column(table, name)] for table in tables}
    actions = action_names(raws, fold=options.case == "fold")
    names = dict.fromkeys(text for cells in actions.values() for text in cells.texts if text)
    steps = sum(map(len, tables))
    if not (options.action or tables[0].exact) and are_continuous(names, steps):
        if has_params and not named:
            return _always_the_same(tables)
        cause = f"holds measurements. For a continuous action use --read params={name:.60}, or else"
        raise _no_action(tables[0], name, cause)
    if not named and steps >= _ENOUGH_TO_JUDGE and len(names) in (1, steps):
        if has_params:
            return _always_the_same(tables)
        raise _no_action(tables[0], name, f"never {'repeats' if len(names) > 1 else 'changes'}. So")
    _tell(tables, name, is_guess=not named)
    for table in tables:
        del table.columns[_column(table, name)]
        _warn_of_blanks(actions[table], table)
    return {table: _decoded(cells, table, options.codes) for table, cells in actions.items()}


def _always_the_same(tables: Sequence[Table]) -> dict[Table, Cells]:
    log.info("The action is always %r, with its parameters.", ONLY_ACTION)
    return {table: Cells([ONLY_ACTION], np.zeros(len(table), np.intp)) for table in tables}


def _column(table: Table, name: str) -> str:
    if (found := table.find(name)) is None:
        raise TraceError(
            f"{table.source} has no column {name!r:.60}, which holds the action. "
            f"Its columns are {some_of(table.columns, 20)}."
        )
    return found


def _likelier(table: Table, name: str) -> str | None:
    found = filter(_LIKE_AN_ACTION.search, [name, *table.columns])
    return None if (likeliest := next(found, name)) == name else shlex.quote(likeliest)


def _no_action(table: Table, name: str, cause: str) -> TraceError:
    return TraceError(
        f"{table.source}: the column taken for the action, {name!r:.60}, {cause} name the "
        f"action's column with --read action={_likelier(table, name) or 'NAME':.60}."
    )


def _tell(tables: Sequence[Table], name: str, *, is_guess: bool) -> None:
    if not is_guess:
        log.info("The action is the column %r.", name)
        return
    likelier = _likelier(tables[0], name)
    is_shared = all(next(reversed(table.columns)) == name for table in tables)
    log.log(
        logging.INFO if is_shared and not likelier else logging.WARNING,
        "The action is the last column%s, %.60r. Name another with --read action=%s",
        *("" if is_shared else f" of {tables[0].source}", name, likelier or "NAME"),
    )


def _warn_of_blanks(actions: Cells, table: Table) -> None:
    if "" in actions.texts and not table.exact:
        rows = np.flatnonzero(np.array([not name for name in actions.texts])[actions.codes])
        log.warning(
            "%s: there is no action here (%s in all), so the step is history and not an example.",
            *(table.where(int(rows[0])), counted(len(rows), "row")),
        )


def _decoded(actions: Cells, table: Table, names: Mapping[str, str]) -> Cells:
    if not names:
        return actions
    codes = {value_key(action_name(code)): action_name(name) for code, name in names.items()}
    known = {"": ""} | {value_key(name): name for name in codes.values()} | codes
    for name in actions.texts:
        if value_key(name) not in known:
            raise TraceError(
                f"{table.where(actions.first_row(name))}: the action {name!r:.60} is not among "
                f"the codes {some_of(codes)}. Add it to --read codes=."
            )
    return Cells([known[value_key(name)] for name in actions.texts], actions.codes)
