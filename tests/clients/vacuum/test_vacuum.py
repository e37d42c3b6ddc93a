import pytest
from hypothesis import given
from hypothesis import strategies as st

import brain
from brain import Action, LocalAgent
from brain.clients.vacuum.client import VacuumClient
from brain.clients.vacuum.maps import generate_map, parse_map, read_map
from brain.clients.vacuum.world import FEATURES, MOVES, VacuumWorld

VACUUM = VacuumClient()
THESIS_COLUMNS = {
    "columns": ",".join([*FEATURES, "action"]),
    "codes": "1:stand,2:up,3:right,4:left,5:down",
}


def run(expert, layout, steps):
    """Rows as in the thesis's files: eight features and the action's code."""
    world, rows = VacuumWorld(layout), []
    with brain.open_expert(VACUUM, expert).episode() as episode:
        for _ in range(steps):
            percept = world.sense().percept
            action = episode.act(percept)
            rows.append([*percept.values(), list(MOVES).index(action.name) + 1])
            world.step(action)
    return rows


def moves(expert, text, steps):
    return "".join(" surld"[row[-1]] for row in run(expert, parse_map(text), steps))


@pytest.mark.parametrize("expert", VACUUM.experts)
def test_the_world_keeps_its_promises(expert):
    brain.check_world(VACUUM, expert, steps=60)


@pytest.mark.parametrize("number", range(5))
@pytest.mark.parametrize(
    "expert", ["wall-follower", "smart-wall-follower", "zigzag", "fixed-sequence"]
)
def test_the_original_traces_are_reproduced_step_for_step(data, expert, number):
    (trace,) = (data / "vacuum" / expert).glob(f"trace-m{number}-*")
    original = [list(map(float, line.split())) for line in trace.read_text().splitlines()]
    assert run(expert, read_map(data / f"vacuum/maps/m{number}.txt"), 1000) == original


def test_a_model_trained_on_the_original_traces_plays(data):
    model = brain.train(brain.read(data / "vacuum/zigzag", options=THESIS_COLUMNS))
    expert = brain.open_expert(VACUUM, "zigzag")
    outcome = brain.compare(VACUUM, LocalAgent(model), expert, {"maps": [data / "vacuum/maps"]})
    assert outcome["comparison"]["identical"] == 5


def test_it_senses_the_first_thing_in_each_line_and_cleans_what_it_enters():
    world = VacuumWorld(parse_map(".*..\n#@.*\n....\n...."))
    assert list(world.sense().percept.values()) == [2, 1, 2, 2, 1, 2, 1, 1]
    for move in ("left", "up", "up", "down"):
        world.step(Action(move))
    assert list(world.sense().percept.values()) == [1, 2, 2, 2, 1, 2, 1, 1]
    assert world.score == 50
    assert VACUUM.picture(world.scene(), world.meta).splitlines()[1:3] == [
        "# . . . . #",
        "# # @ . * #",
    ]


@pytest.mark.parametrize(
    ("expert", "text", "expected"),
    [
        ("wall-follower", "@..\n...\n...", "rrddlluurr"),
        ("wall-follower", "@", "ss"),
        ("smart-wall-follower", "@..\n...\n*..", "dduurr"),
        ("zigzag", "@..\n...", "drrllurr"),
        ("fixed-sequence", "@", "uurrddlluuurrrdddllluu"),
        ("dirt-count", "*.@..\n.....", "dlul"),
        ("dirt-count", "..@..\n.....", "drur"),
        ("straight-line", "@...", "rrrlllrrr"),
    ],
)
def test_the_experts_on_small_maps(expert, text, expected):
    assert moves(expert, text, len(expected)) == expected


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff@..#\r\n.*..\r\n",
        "\n\n    @..#  \n    .*..\t\n\n",
        "@ . . #\n\n. * . .",
        "@\t.\t.\t#\n.\t*\t.\t.",
        "@  #\n *\n",
    ],
)
def test_a_map_as_people_type_it_is_the_clean_one(tmp_path, typed):
    (tmp_path / "map.txt").write_bytes(typed.encode())
    assert read_map(tmp_path / "map.txt").rows == ("@..#", ".*..")


@pytest.mark.parametrize(
    ("saved", "complaint"),
    [
        (b" \n", "empty"),
        (b"..\n..", "0 starts"),
        (b"@.\n.@", "2 starts"),
        (b"\n@..\n..", "line 3: it has 2 squares, and line 2 has 3"),
        (b"@.\n.x", "line 2, column 2: 'x'"),
        (b"@\t#", "line 1, column 2"),
        ("@.".encode("utf-16"), "not UTF-8"),
        (b"@" + b"." * 500, "too large"),
    ],
)
def test_a_bad_map_is_refused_with_its_place_and_cause(tmp_path, saved, complaint):
    (tmp_path / "map.txt").write_bytes(saved)
    with pytest.raises(brain.SettingError, match=f"map.txt.*{complaint}"):
        read_map(tmp_path / "map.txt")


@given(st.text("#*.. \t\n\r\x0cx", max_size=12), st.text("#*. \n", max_size=12))
def test_any_text_is_a_playable_map_or_a_clear_error(before, after):
    try:
        layout = parse_map(f"{before}@{after}")
    except brain.BrainError:
        return
    assert len({len(row) for row in layout.rows}) == 1
    assert len(run("zigzag", layout, 3)) == 3


@given(st.integers(0, 2**31), st.integers(1, 12), st.integers(1, 12), st.floats(0, 0.9))
def test_a_generated_map_has_its_size_and_reads_back(seed, width, height, walls):
    layout = generate_map(seed, width, height, walls=walls)
    assert [len(row) for row in layout.rows] == [width] * height
    assert parse_map(str(layout)) == layout


@given(st.integers(0, 2**31))
def test_islands_leave_no_dead_end(seed):
    layout = generate_map(seed, walls=0.5, islands=True)
    floor = {square for kind in ".*@" for square in layout.squares(kind)}
    assert len(floor) < 100
    for x, y in floor:
        assert len(floor & {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)}) >= 2


def test_each_given_map_is_played_once_unless_told_otherwise(tmp_path):
    (tmp_path / "a.txt").write_text("*@")
    (tmp_path / "b.txt").write_text("@#*")
    expert = brain.open_expert(VACUUM, "zigzag")
    for episodes, scores in [(None, [100, 0]), (3, [100, 0, 100])]:
        options = {"maps": [tmp_path], "steps": 2, "episodes": episodes}
        assert [each["score"] for each in VACUUM.play(expert, options, seed=0)["runs"]] == scores
