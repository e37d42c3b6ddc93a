from math import isfinite
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.clients.rcss_bridge.commands import Hello
from brain.clients.rcss_bridge.field import wrapped
from brain.clients.rcss_bridge.pitch import vision
from brain.clients.rcss_bridge.pitch.physics import Ball, Figure
from brain.clients.rcss_bridge.senses import FEATURES, Senses
from tests.clients.rcss_bridge.helpers import body, damaged

places = st.builds(complex, st.integers(-45, 45), st.integers(-28, 28))


def senses_after(*heard, side="l"):
    senses = Senses(Hello("Us", 9, goalie=False), side, 1, "play_on")
    for message in heard:
        senses.hear(message)
    return senses


def percept_of(figure, ball):
    eyes = vision.Eyes()
    see = vision.see(1, figure, eyes, ball, [figure], Random(0))
    return (
        senses_after(vision.sense_body(1, figure, eyes), see, side=figure.side).turn().seen.percept
    )


@given(places, st.integers(-180, 180), st.integers(-90, 90))
def test_a_player_finds_its_place_from_the_flags(place, facing, neck):
    percept = percept_of(Figure(place, body=facing, neck=neck), Ball())
    assert abs(complex(percept["x"], percept["y"]) - place) < 3
    assert abs(wrapped(percept["facing"] - facing)) < 5


@given(places, places, st.integers(-180, 180))
def test_the_percept_is_the_same_on_either_side(place, ball, facing):
    facing += 0.25  # so that nothing lies on the very edge of the view
    left = percept_of(Figure(place, side="l", body=facing), Ball(ball))
    right = percept_of(Figure(-place, side="r", body=facing + 180), Ball(-ball))
    for name in ("ball", "own_goal", "opponent_goal"):
        for measure in (f"{name}_distance", f"{name}_direction"):
            assert left[measure] == right[measure]
    assert abs(complex(left["x"] - right["x"], left["y"] - right["y"])) < 4


def test_directions_are_from_the_body_as_the_neck_was_at_the_see():
    turned = body(1).replace("head_angle 0", "head_angle 30")
    percept = senses_after(turned, "(see 1 ((b) 5 10))", body(2)).turn().seen.percept
    assert (percept["ball_direction"], percept["head_angle"], percept["sight_age"]) == (40, 0, 1)


def test_the_nearest_players_are_told_apart():
    players = '((p "Us" 2) 9 0) ((p "Them") 4 5) ((p "Us") 3 40) ((p) 1 0)'
    percept = senses_after(f"(see 1 ((b) 10 0) {players})").turn().seen.percept
    assert [percept[f"{who}_distance"] for who in ("teammate", "second_teammate")] == [3, 9]
    assert [percept[f"{who}_distance"] for who in ("opponent", "second_opponent")] == [4, None]
    assert percept["teammates_nearer_ball"] == 2


@pytest.mark.parametrize(
    ("calls", "mode", "score"),
    [
        (["goal_r_2"], "goal_ours", (2, 0)),
        (["goal_kick_l"], "goal_kick_theirs", (0, 0)),
        (["goal_l_1", "kick_off_r", "yellow_card_l_3"], "kick_off_ours", (0, 1)),
        (["half_time", "before_kick_off"], "before_kick_off", (0, 0)),
    ],
)
def test_the_referee_is_followed_by_role(calls, mode, score):
    senses = senses_after(*(f"(hear 1 referee {call})" for call in calls), side="r")
    assert (senses.mode, (senses.goals_for, senses.goals_against)) == (mode, score)


@given(st.lists(damaged(), max_size=4))
def test_damaged_messages_still_make_a_whole_percept(heard):
    percept = senses_after(*heard).turn().seen.percept
    assert tuple(percept) == FEATURES
    assert all(isfinite(value) for value in percept.values() if isinstance(value, float))
