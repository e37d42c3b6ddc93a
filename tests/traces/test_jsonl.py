import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import brain
from brain import Action
from tests.traces.plain import actions, column, contents, steps_of

STEPS = [
    {"episode": "a", "percept": {"x": 0.7, "mode": "café"}, "action": "turn", "params": {"by": 40}},
    {"episode": "a", "percept": {"x": None, "mode": "café"}, "action": "dash"},
    *({"episode": "b", "percept": {"x": n, "mode": "run"}, "action": "dash"} for n in range(6)),
]
CLEAN = "".join(json.dumps(step, ensure_ascii=False) + "\n" for step in STEPS)

SAVED = {
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "empty lines": CLEAN.replace("\n", "\n  \n"),
    "comment and fence": f"// by the logger\n```json\n{CLEAN}```\n",
    "one array": json.dumps(STEPS, indent=2),
    "escapes": CLEAN.replace("é", "\\u00e9"),
    "NaN": CLEAN.replace("null", "NaN"),
    "Infinity": CLEAN.replace("null", "-Infinity"),
    "n/a": CLEAN.replace("null", '"n/a"'),
    "stray capitals": CLEAN.replace("dash", " Dash", 1).replace("run", "RUN", 1),
    "another key": CLEAN.replace('"action"', '"reward": 1, "action"'),
}


def test_a_file_with_only_the_documented_keys_is_valid(read):
    a, b = read(CLEAN, "steps.jsonl")
    assert (a.name, b.name, len(b.steps)) == ("a", "b", 6)
    assert a.steps[0].seen.percept == {"x": 0.7, "mode": "café"}
    assert a.steps[0].lesson == Action("turn", {"by": 40})


@pytest.mark.parametrize("way", SAVED)
def test_it_means_the_same_however_it_is_saved(read, way):
    assert SAVED[way] != CLEAN
    assert contents(read(SAVED[way], "steps.jsonl")) == contents(read(CLEAN, "steps.jsonl"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(read, encoding):
    with pytest.raises(brain.TraceError, match=f"--read encoding={encoding}"):
        read(CLEAN.encode(encoding), "a.jsonl")
    assert column(read(CLEAN.encode(encoding), "a.jsonl", encoding=encoding), "mode")[0] == "café"


def test_a_last_line_cut_anywhere_is_dropped_with_a_warning(read, caplog):
    last = '{"percept": {"mode": "é}\\"}"}, "action": "dash"}'.encode()
    for cut in range(1, len(last)):
        caplog.clear()
        assert len(steps_of(read(CLEAN.encode() + last[:cut], "a.jsonl"))) == len(STEPS)
        assert "line 9: the last line is cut off" in caplog.text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"percept": {"x": 1}, "act', "not JSON"),
        ("{'percept': {}, 'action': 'up'}", "not JSON"),
        ("[1, 2]", "a step is a map"),
        ('{"action": "up"}', 'no "percept"'),
        ('{"percept": {}}', 'no "action"'),
        ('{"percept": 3, "action": "up"}', "must be a map"),
        ('{"percept": {}, "action": [0.5]}', '"params"'),
        ('{"percept": {}, "action": "up", "legal": []}', "no action is legal"),
        ('{"percept": {}, "action": "up", "by": "me"}', '"by" is'),
        ('{"percept": {"x": 1e999}, "action": "up"}', "infinite"),
        ('{"percept": {"x": "\\ud800"}, "action": "up"}', "not utf-8 text"),
        ('{"version": 2, "percept": {}, "action": "up"}', "Upgrade"),
        pytest.param("[" * 100_000, "too deep", id="deep"),
    ],
)
def test_a_bad_line_elsewhere_is_an_error_that_names_it(read, line, cause):
    with pytest.raises(brain.TraceError, match=f"steps.jsonl, line 9.*{cause}"):
        read(f"{CLEAN}{line}\n{CLEAN}", "steps.jsonl")


def test_a_whole_but_wrong_last_line_is_an_error(read):
    with pytest.raises(brain.TraceError, match="line 9, column"):
        read(CLEAN + '{"percept": {}, "action": "up",}', "steps.jsonl")


def test_nested_percepts_flatten_and_may_be_ignored_whole(read_lines):
    line = {"percept": {"ball": {"x": 1, "y": 2}, "sonar": [3, None]}, "action": 1.0}
    (step,) = steps_of(read_lines(line, ignore="ball"))
    assert (step.seen.percept, step.action.name) == ({"sonar.0": 3, "sonar.1": None}, "1")
    with pytest.raises(brain.SettingError, match="no feature 'bell'"):
        read_lines(line, ignore="bell")


def test_a_no_break_space_is_a_space(read_lines):
    modes = ["play on", "play on", "play\xa0on"]
    episodes = read_lines(*({"percept": {"mode": mode}, "action": "up"} for mode in modes))
    assert column(episodes, "mode") == ["play on"] * 3


def test_letters_that_differ_only_in_case_are_kept_apart(read_lines):
    pieces = ["p"] * 30 + ["P"] * 3
    episodes = read_lines(*({"percept": {"piece": piece}, "action": piece} for piece in pieces))
    assert column(episodes, "piece") == actions(episodes) == pieces


def test_a_models_step_is_an_example_only_where_an_expert_corrects_it(read_lines):
    played = {"by": "model", "percept": {}, "action": "up"}
    steps = steps_of(read_lines(played, played | {"expert": {"action": "down"}}))
    assert [step.lesson for step in steps] == [None, Action("down")]


@pytest.mark.parametrize(
    ("text", "percept"),
    [
        (json.dumps([{"x": 1, "y": 2, "action": "up"}] * 2, indent=1), {"x": 1, "y": 2}),
        ('{"state": [1], "action": "up", "reward": 1, "next_state": [2]}\n' * 2, {"state.0": 1}),
        ('{"obs": {"x": 1}, "action": "up"}\n' * 2, {"x": 1}),
        (json.dumps({"x": [1, 1], "action": ["up", "up"]}), {"x": 1}),
        (json.dumps({"observations": [[1], [1]], "actions": ["up"] * 2}, indent=1), {"obs.0": 1}),
    ],
)
def test_steps_need_no_percept_key(read, text, percept):
    steps = steps_of(read(text, "steps.json"))
    assert [(step.seen.percept, step.action.name) for step in steps] == [(percept, "up")] * 2


def test_done_ends_an_episode_of_flat_rows(read_lines):
    episodes = read_lines(*({"x": n, "action": "up", "done": n == 1} for n in range(5)))
    assert [column([each], "x") for each in episodes] == [[0, 1], [2, 3, 4]]


def test_numbered_lines_are_put_in_order(read_lines):
    lines = ({"step": n, "percept": {"x": n}, "action": "up"} for n in (2, 0, 1))
    assert column(read_lines(*lines), "x") == [0, 1, 2]


def test_measured_actions_are_one_action_with_a_parameter(read_lines):
    episodes = read_lines(*({"percept": {}, "action": n / 8} for n in range(40)))
    assert actions(episodes)[:2] == ["act value=0", "act value=0.125"]


def test_parameters_reach_the_action_as_they_were_recorded(read_lines):
    params = {"fire": True, "at": "007", "by": 1.5}
    (step,) = steps_of(read_lines({"percept": {}, "action": "a", "params": params}))
    assert repr(step.action.params) == repr(params)


KEYS = ["episode", "run", "step", "version", "by", "params", "legal", "options", "tags", "scene"]
KEYS += ["expert", "intended", "taken", "end", "meta", "group", "percept", "action"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | st.floats() | st.sampled_from(["", "a", "1"]),
    lambda parts: (
        st.lists(parts, max_size=2)
        | st.dictionaries(st.sampled_from(["action", "params", "a"]), parts)
    ),
    max_leaves=3,
)


@given(st.lists(st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3), max_size=3))
def test_any_keys_give_steps_or_a_message(read_lines, changes):
    with suppress(brain.BrainError):
        episodes = read_lines(*({"percept": {"x": 1}, "action": "a"} | each for each in changes))
        assert 0 < len(steps_of(episodes)) <= len(changes)


@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.binary(max_size=4))
def test_any_damage_gives_steps_or_a_message(read, place, cut, junk):
    raw = CLEAN.encode()
    with suppress(brain.BrainError):
        episodes = read(raw[:place] + junk + raw[place + cut :], "steps.jsonl")
        assert len(steps_of(episodes)) >= len(STEPS) - 1
