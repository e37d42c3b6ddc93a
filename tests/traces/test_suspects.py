import json
import shlex
from random import Random

import pytest

import brain
from brain.traces.suspects import suspects

chance = Random(0)
MOVES = [chance.choice(["left", "right", "fire"]) for _ in range(60)]
KEYS = {"left": ["a", "<"], "right": ["d", ">"], "fire": ["space"]}


def table(name, values):
    rows = (f"{chance.random()},{v},{move}\n" for v, move in zip(values, MOVES, strict=True))
    return f"x,{name},action\n{''.join(rows)}"


@pytest.mark.parametrize(
    ("name", "values", "why"),
    [
        ("n", range(60), "counts up"),
        ("elapsedTime", sorted(chance.random() for _ in range(60)), "counts up"),
        ("ms", sorted(chance.randrange(10**12, 2 * 10**12) for _ in range(60)), "counts up"),
        ("playerId", [7] * 60, "an id"),
        ("game", [n // 20 for n in range(60)], "episode's id"),
        ("reward", [0] * 60, "after the action"),
        ("key", [chance.choice(KEYS[move]) for move in MOVES], "alone decides"),
        ("speed", [5 * list(KEYS).index(move) + chance.random() for move in MOVES], "alone"),
        (
            "power",
            [chance.random() if move == "fire" else "" for move in MOVES],
            "only for some actions",
        ),
    ],
)
def test_a_suspect_is_reported_with_the_option_that_drops_it(read, caplog, name, values, why):
    found = suspects(read(table(name, values)))
    assert list(found) == [name]
    assert why in found[name].why
    assert f"--read {found[name].option}={name}" in caplog.text
    assert not suspects(read(table(name, values), ignore=name))


def test_the_advice_can_be_pasted(read, caplog):
    rows = (
        f"{n},{n // 20},{chance.random()},{n % 7 if move == 'fire' else ''},-,{move}\n"
        for n, move in enumerate(MOVES)
    )
    text = "Frame,SessionId,x,Aim Angle,note,action\n" + "".join(rows)
    read(text, ignore="note")
    pasted = shlex.split(caplog.text.partition("If not, use")[2])
    options = dict(option.split("=") for option in pasted[1::2])
    assert options == {"ignore": "note,Frame", "episode": "SessionId", "params": "Aim Angle"}
    episodes = read(text, **options)
    assert (len(episodes), list(episodes[0].steps[0].seen.percept)) == (3, ["x"])


def test_honest_features_are_not_reported(read):
    assert not suspects(read(table("colour", [chance.choice("rgb") for _ in MOVES])))


def test_an_ordinary_threshold_is_not_reported(read):
    rows = (f"{x},{'kick' if x < 0.3 else 'run'}\n" for x in (chance.random() for _ in range(200)))
    assert not suspects(read("distance,action\n" + "".join(rows)))


def test_a_column_of_stamps_does_not_keep_a_clone_from_its_memory(read):
    rows, turn = ["when,wall,action"], "left"
    for n in range(600):
        wall = chance.random() < 0.3
        rows.append(f"2026-01-01 00:{n // 60:02}:{n % 60:02},{wall},{turn if wall else 'on'}")
        turn = {"left": "right", "right": "left"}[turn] if wall else turn
    with brain.LocalAgent(brain.train(read("\n".join(rows)))).episode() as live:
        assert [live.act({"wall": True}).name for _ in range(4)] == ["left", "right"] * 2


def write_percepts(path, percepts):
    lines = ({"percept": percept, "action": chance.choice("ab")} for percept in percepts)
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))


@pytest.mark.parametrize("old", [{"distance": 1}, {"ball": {"distance": 1}}])
def test_a_feature_that_is_renamed_between_files_is_reported(tmp_path, caplog, old):
    write_percepts(tmp_path / "a.jsonl", [old] * 3)
    write_percepts(tmp_path / "b.jsonl", [{"ball": {"dist": 1}}] * 3)
    brain.read(tmp_path)
    assert "a.jsonl has no feature 'ball.dist'" in caplog.text


def test_lists_and_maps_of_things_draw_no_complaint(tmp_path, caplog):
    for file, names in enumerate([["ann", "bo"], ["cy", "di"], []]):
        percepts = (
            {
                "shots": [{"id": n + k} for k in range(len(names) + n % 3 if names else 0)],
                "foes": {f"e{file}{n // 5}": {"d": chance.random()}},
                "friends": {name: {"d": chance.random()} for name in names},
            }
            for n in range(40)
        )
        write_percepts(tmp_path / f"{file}.jsonl", percepts)
    brain.read(tmp_path)
    assert not caplog.records


def test_a_clients_own_features_are_trusted():
    steps = [brain.Step(brain.Situation({"time": n}), brain.Action("up")) for n in range(30)]
    assert suspects([brain.Episode(steps)])
    assert not suspects([brain.Episode(steps, meta={"client": "soccer"})])
