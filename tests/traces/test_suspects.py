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
        ("when", [f"2024-05-01 10:00:{n:02}" for n in range(60)], "time stamp"),
        ("n", range(60), "counts up"),
        ("elapsedTime", sorted(chance.random() for _ in range(60)), "counts up"),
        ("ms", sorted(chance.randrange(10**12, 2 * 10**12) for _ in range(60)), "counts up"),
        ("token", [f"x{chance.getrandbits(40):x}" for _ in range(60)], "an id"),
        ("playerId", [7] * 60, "an id"),
        ("game", [n // 20 for n in range(60)], "episode's id"),
        ("reward", [0] * 60, "after the action"),
        ("key", [chance.choice(KEYS[move]) for move in MOVES], "give the action away"),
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
    pasted = shlex.split(caplog.text.partition("If so, use")[2])
    options = dict(option.split("=") for option in pasted[1::2])
    assert options == {"ignore": "note,Frame", "episode": "SessionId", "params": "Aim Angle"}
    episodes = read(text, **options)
    assert (len(episodes), list(episodes[0].steps[0].seen.percept)) == (3, ["x"])


def test_honest_features_are_not_reported(read):
    assert not suspects(read(table("colour", [chance.choice("rgb") for _ in MOVES])))


def test_a_clients_own_features_are_trusted():
    steps = [brain.Step(brain.Situation({"time": n}), brain.Action("up")) for n in range(30)]
    assert suspects([brain.Episode(steps)])
    assert not suspects([brain.Episode(steps, meta={"client": "soccer"})])
