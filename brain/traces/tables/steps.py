"""From tables to episodes: each column gets its role, and each cell its value."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from brain.core.columns import Column, ColumnSteps
from brain.core.episode import Episode, Step
from brain.core.errors import SchemaError, SettingError, TraceError
from brain.support.phrases import some_of
from brain.traces.ignoring import ignored, parts_of
from brain.traces.line import step_fields
from brain.traces.nested import columns_of
from brain.traces.runs import Runs, joined
from brain.traces.spellings import is_blank, name_key
from brain.traces.tables.actions import take_actions
from brain.traces.tables.episodes import Stretch, take_episodes
from brain.traces.tables.exact import FEATURE_PREFIX, KEYS_COLUMN, PARAMETER_PREFIX
from brain.traces.tables.numbers import is_value
from brain.traces.tables.options import Options
from brain.traces.tables.table import Cells, Raw, Table
from brain.traces.tables.values import values_of

_OPENS_LIST = ("[", "(", "{")


def episodes_in(tables: Sequence[Table], options: Options) -> Iterator[Episode]:
    if not tables:
        return
    _spell_alike(tables)
    for table in tables:
        _expand_lists(table, options)
    names = list(dict.fromkeys(name for table in tables for name in table.columns))
    if "action.0" in names and "action" not in names and not options.action:
        options = replace(options, params=(*options.params, "action"))
    unwanted = ignored(names, options.ignore, tables[0].source, "column")
    _require_columns(names, options, tables[0].source)
    keys = {table: Cells.of(table.columns.pop(KEYS_COLUMN)) for table in tables if table.exact}
    stretches = {}
    for table in tables:
        # An ignored column may still say whose step a row is, and which.
        episode = options.episode or (["none"] if table.find("episode") in unwanted else [])
        stretches[table] = take_episodes(table, episode)
        table.columns = {name: raw for name, raw in table.columns.items() if name not in unwanted}
    params = _values({table: _take_params(table, options) for table in tables}, options)
    actions = take_actions(tables, options, has_params=any(params.values()))
    features = _values({table: _features(table) for table in tables}, options)
    for table in tables:
        taken = np.array(actions[table].texts, object).take(actions[table].codes)
        steps = ColumnSteps(features[table], taken, params[table])
        for stretch in stretches[table]:
            found = Episode(steps.at(stretch.rows).checked(), stretch.name, source=stretch.source)
            yield _with_keys(found, keys[table], stretch, table) if table.exact else found


def _spell_alike(tables: Sequence[Table]) -> None:
    """One column has one name, however each file spells it."""
    usual: dict[str, str] = {}
    for table in (table for table in tables if not table.exact):
        names = [usual.setdefault(name_key(name), name) for name in table.columns]
        if len(set(names)) == len(names):
            table.columns = dict(zip(names, table.columns.values(), strict=True))


def _require_columns(names: Sequence[str], options: Options, source: str) -> None:
    for option in ("params", "text", "episode"):
        for name in getattr(options, option):
            if not parts_of(name, names) and (option, name) != ("episode", "none"):
                raise SettingError(
                    f"{source} has no column {name!r:.60}, which {option}= names. "
                    f"Its columns are {some_of(names, 20)}."
                )


def _expand_lists(table: Table, options: Options) -> None:
    """A column of cells such as `[0.2, 0.5]` becomes several, named as in a live percept."""
    kept = {*map(name_key, (*options.text, *options.ignore, *options.episode, options.action))}
    columns: dict[str, Raw] = {}
    for name, raw in table.columns.items():
        texts = raw.texts if isinstance(raw, Cells) and not table.exact else []
        first = next((text for text in texts if not is_blank(text)), "")
        # A list of whole numbers names an action, as which buttons are held.
        is_name = name_key(name) == "action" and "." not in "".join(texts)
        if not isinstance(raw, Cells) or name_key(name) in kept or is_name or _list(first) is None:
            columns[name] = raw
            continue
        lists = {text: _list(text) for text in texts}
        if odd := next((text for text in texts if lists[text] is None and not is_blank(text)), ""):
            raise TraceError(
                f"{table.where(raw.first_row(odd))}: {name!r:.60} holds lists, but here it is "
                f"{odd!r:.60}. Correct the cell, or read categories with --read text={name:.60}."
            )
        parts = columns_of(name, list(map(lists.get, texts)), table.source)
        columns |= {key: column[raw.codes] for key, column in parts.items()}
    table.columns = columns


def _list(cell: str) -> object:
    """A list or a map as JSON, Python or numpy prints it, else None."""
    text = cell.strip()
    if not text.startswith(_OPENS_LIST) or is_value(text):
        return None
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(text)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        text = text if "," in text else re.sub(r"(?<=[\d.e\]])\s+(?=[-\d\[TF])", ",", text)
        found = ast.literal_eval(re.sub(r"\bnan\b", "None", text))
        return found if isinstance(found, list | tuple | dict) else None
    return None


def _take_params(table: Table, options: Options) -> dict[str, Raw]:
    names = [name for name in table.columns if name.casefold().startswith(PARAMETER_PREFIX)]
    params = {name[len(PARAMETER_PREFIX) :]: table.columns.pop(name) for name in names}
    for wanted in options.params:
        found = table.find(wanted)
        for name in [found] if found else parts_of(wanted, table.columns):
            params[wanted if found else name] = table.columns.pop(name)
    return params


def _features(table: Table) -> dict[str, Raw]:
    features: dict[str, Raw] = {}
    for name, raw in table.columns.items():
        short = name.removeprefix(FEATURE_PREFIX)
        features[name if short in features else short] = raw
    return features


def _values(
    raws: Mapping[Table, Mapping[str, Raw]], options: Options
) -> dict[Table, dict[str, Column]]:
    texts, fold = set(map(name_key, options.text)), options.case == "fold"
    columns: dict[Table, dict[str, Column]] = {table: {} for table in raws}
    for name in dict.fromkeys(name for its in raws.values() for name in its):
        parts = {table: its[name] for table, its in raws.items() if name in its}
        found = values_of(name, parts, as_text=name_key(name) in texts, fold=fold)
        for table, column in found.items():
            columns[table][name] = column
    return columns


def _with_keys(episode: Episode, keys: Cells, stretch: Stretch, table: Table) -> Episode:
    """Lay each row's JSON over its cells. The steps stay columns if only the first has any."""
    texts, codes = keys.texts, keys.codes[stretch.rows]
    plain = texts.index("") if "" in texts else -1
    count = 1 if (codes[1:] == plain).all() else len(codes)
    runs = Runs(episode.source)
    for place, step in enumerate(episode.steps[:count]):
        try:
            runs.add(_line(step, texts[codes[place]]))
        except (SchemaError, ValueError, RecursionError) as error:
            where = table.where(int(np.arange(len(table))[stretch.rows][place]))
            raise TraceError(f"{where}: {KEYS_COLUMN} is damaged: {error}") from None
    (made,) = joined(runs.found)
    steps: Sequence[Step] = made.steps
    if count < len(codes):
        steps = episode.steps if steps[0] == episode.steps[0] else [*steps, *episode.steps[1:]]
    run = _keys(texts[codes[0]]).get("run", "")
    return replace(made, steps=steps, name=episode.name, run=str(run))


def _keys(text: str) -> dict[str, Any]:
    return msgspec.json.decode(text, type=dict[str, Any]) if text else {}


def _line(step: Step, text: str) -> Mapping[str, Any]:
    keys = _keys(text)
    absent = set(msgspec.convert(keys.pop("absent", []), list[str]))
    cells = step.seen.percept.items()
    percept = {name: value for name, value in cells if value is not None or name not in absent}
    percept |= msgspec.convert(keys.pop("percept", {}), dict[str, Any])
    return step_fields(step) | keys | {"percept": percept, "episode": "", "run": None}
