from math import isfinite

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain import Action, SchemaError, SettingError
from brain.clients.rcss_bridge import commands
from brain.clients.rcss_bridge.commands import BODY_COMMANDS, Hello
from tests.clients.rcss_bridge.helpers import damaged


@given(st.sampled_from(sorted(BODY_COMMANDS)), st.data())
def test_an_action_is_read_back_from_its_command(name, data):
    values = st.floats(-1e4, 1e4)
    params = {
        key: data.draw(st.just(1) if key == "foul" else values) for key in BODY_COMMANDS[name]
    }
    ((said, arguments),) = commands.split(commands.spoken(Action(name, params)))
    read = dict.fromkeys(params, 0) | commands.parameters(said, arguments)
    assert said == name
    assert read == pytest.approx(params, abs=1e-4)


@pytest.mark.parametrize(
    ("action", "text"),
    [
        (Action("dash", {"power": 135, "direction": 0}), "(dash 135)"),
        (Action("dash", {"power": 1e300, "direction": 90}), "(dash 100000 90)"),
        (Action("turn", {"moment": 1e-9, "neck": -45}), "(turn 0)(turn_neck -45)"),
        (Action("tackle", {"direction": 5, "foul": 1}), "(tackle 5 on)"),
    ],
)
def test_commands_are_worded_for_the_server(action, text):
    assert commands.spoken(action) == text


@pytest.mark.parametrize(
    ("params", "version", "text"),
    [
        ({"direction": -30}, 11, "(tackle 100)"),
        ({"direction": -30}, 12, "(tackle -30)"),
        ({"power": 70}, 11, "(tackle 70)"),
        ({"power": 70}, 12, "(tackle 0)"),
    ],
)
def test_a_tackle_is_worded_by_the_version(params, version, text):
    assert commands.spoken(Action("tackle", params), version) == text


@pytest.mark.parametrize("action", [Action("bye)(turn"), Action("kick", {"power": 1})])
def test_an_action_that_is_no_command_is_refused(action):
    with pytest.raises(SchemaError):
        commands.spoken(action)


@pytest.mark.parametrize(
    "text", ["dash", "dash nan", "dash on", "dash 1_0", "turn 1 2", "kick 1e999 0", "tackle 0 7"]
)
def test_a_form_that_the_server_refuses_has_no_parameters(text):
    name, *arguments = text.split()
    assert commands.parameters(name, arguments) is None


def test_a_dash_on_one_leg_rests_the_other():
    assert list(commands.split("(dash (right 80 10))(turn_neck 5)")) == [
        ("dash_legs", ["0", "0", "80", "10"]),
        ("turn_neck", ["5"]),
    ]


def test_what_a_player_says_aloud_is_no_command():
    assert [name for name, _ in commands.split('(say "(kick 1 1)")(dash 5)')] == ["say", "dash"]


@given(damaged())
def test_damaged_commands_give_finite_parameters_or_none(message):
    commands.hello(message)
    for name, arguments in commands.split(message):
        params = commands.parameters(name, arguments) if name in BODY_COMMANDS else None
        assert params is None or all(map(isfinite, params.values()))


@given(st.text('aZ9-_() \n\0"é', max_size=17))
def test_a_team_name_is_refused_or_stays_a_name(name):
    try:
        hello = Hello(commands.checked_team(name), 9, goalie=False)
    except SettingError:
        assert not (name.isascii() and name.isalnum() and len(name) <= 15)
    else:
        assert commands.hello(str(hello)) == hello
        assert str(hello).count("(") == 2
