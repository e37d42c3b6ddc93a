import csv
import io
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

import brain
from brain import Action, Episode, Situation, Step
from tests.traces.plain import actions, contents

AWKWARD = ["=1+1", "-x", "@a", "'", "NA", "?", "None", "TRUE", "007", "1.50", "1,5", " a ", "# a"]
AWKWARD += ["action", "Episode", "params.a", "percept.a", "trace.keys", "Total", "a;b", "a\r\nb"]
TEXTS = st.sampled_from(AWKWARD) | st.text(max_size=4)
NAMES = TEXTS.filter(str.strip)
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
VALUES = st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | NUMBERS | TEXTS
PERCEPTS = st.dictionaries(st.sampled_from("ab") | TEXTS, VALUES, max_size=3)
ACTIONS = st.builds(
    Action, NAMES, st.dictionaries(TEXTS, NUMBERS | st.booleans() | TEXTS, max_size=2)
)
SITUATIONS = st.builds(Situation.of, PERCEPTS) | st.builds(
    Situation.of, PERCEPTS, options=st.dictionaries(NAMES, PERCEPTS, min_size=1, max_size=2)
)
STEPS = st.builds(Step, SITUATIONS, ACTIONS) | st.builds(
    Step,
    SITUATIONS,
    st.none() | ACTIONS,
    st.sampled_from(["expert", "model"]),
    st.none() | ACTIONS,
    st.none() | ACTIONS,
    st.none() | st.dictionaries(TEXTS, TEXTS, min_size=1, max_size=1),
    st.none() | st.lists(VALUES, max_size=2),
)
EPISODES = st.builds(
    Episode,
    st.lists(STEPS, min_size=1, max_size=3),
    name=TEXTS.filter(lambda name: name and "\0" not in name),
    meta=PERCEPTS,
    group=st.none() | TEXTS,
    run=st.just("") | st.uuids().map(str),
)
TRACES = st.lists(EPISODES, min_size=1, max_size=3, unique_by=lambda episode: episode.name)

_numbers = count()


def written(folder, episodes, suffix):
    path = folder / f"{next(_numbers)}.{suffix}"
    brain.write(episodes, path)
    return path


@given(TRACES, st.sampled_from(["jsonl", "jsonl.gz"]))
def test_json_lines_lose_nothing(tmp_path, episodes, suffix):
    assert contents(brain.read(written(tmp_path, episodes, suffix))) == contents(episodes)


@given(TRACES, st.sampled_from(["csv", "csv.gz"]))
def test_a_table_loses_nothing_and_neither_does_its_copy(tmp_path, episodes, suffix):
    from_table = brain.read(written(tmp_path, episodes, suffix))
    assert contents(from_table) == contents(episodes)
    assert contents(brain.read(written(tmp_path, from_table, "jsonl"))) == contents(episodes)


def test_no_cell_is_a_formula(tmp_path):
    step = Step(Situation({"=a": "+b", "n": -1.5}), Action("=1+1", {"=p": -2}))
    path = written(tmp_path, [Episode([step], "@e")], "csv")
    header, row = csv.reader(io.StringIO(path.read_text()))
    assert header == ["episode", "'=a", "n", "action", "params.=p", "trace.keys"]
    assert row[:5] == ["'@e", "'+b", "-1.5", "'=1+1", "-2.0"]


def test_a_table_survives_a_spreadsheet_with_decimal_commas(tmp_path, read):
    steps = [Step(Situation({"x": x, "seen": True}), Action("kick", {"by": x})) for x in (1.5, 2)]
    rows = csv.reader(io.StringIO(written(tmp_path, [Episode(steps, "a")], "csv").read_text()))
    saved = io.StringIO()
    csv.writer(saved, delimiter=";").writerows(
        [cell.replace(".5", ",5").replace("2.0", "2").replace("true", "TRUE") for cell in row]
        for row in rows
    )
    assert contents(read(saved.getvalue())) == contents([Episode(steps, "a")])


def test_only_a_table_that_needs_one_has_a_byte_order_mark(tmp_path):
    for name, start in [("up", b"episode"), ("über", "\ufeffepisode".encode())]:
        path = written(tmp_path, [Episode([Step(Situation({}), Action(name))])], "csv")
        assert path.read_bytes().startswith(start)


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_episodes_of_one_name_stay_apart(tmp_path, suffix):
    episodes = [
        Episode([Step(Situation({}), Action(number))], name, source=source)
        for number, (name, source) in enumerate([("0", "a.csv"), ("0", "b/a.csv"), ("", "c.csv")])
    ]
    again = brain.read(written(tmp_path, episodes, suffix))
    assert [(e.name, actions([e])) for e in again] == [
        ("a/0", ["0"]),
        ("a/0-2", ["1"]),
        ("c", ["2"]),
    ]


def test_nothing_is_overwritten_or_left_half_written(tmp_path):
    good = Episode([Step(Situation({}), Action("up"))])
    path = written(tmp_path, [good], "jsonl")
    with pytest.raises(brain.TraceError, match="no trace is ever overwritten"):
        brain.write([good], path)
    bad = Episode([Step(Situation({}), Action("up"), scene=object())], "b")
    with pytest.raises(brain.TraceError, match="cannot be written"):
        written(tmp_path, [good, bad], "jsonl")
    assert list(tmp_path.iterdir()) == [path]
