from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.clients.rcss_bridge import messages
from brain.clients.rcss_bridge.logs.matchlog import MatchLog, Shirt
from brain.clients.rcss_bridge.pitch import vision
from brain.clients.rcss_bridge.pitch.game import Game
from brain.clients.rcss_bridge.pitch.physics import FULL_STAMINA, Ball, Figure
from tests.clients.rcss_bridge.helpers import CAPTURES, conversation


def steps_until(game, mode):
    for count in range(200):
        if game.mode == mode:
            return count
        game.step()
    raise AssertionError(f"{mode} never came")


def in_play(cycles=6000):
    """The left team has touched the ball last."""
    game = Game(cycles, seed=0)
    game.figures.append(Figure(-0.5 + 0j))
    game.started = True
    steps_until(game, "kick_off_l")
    game.obey(game.figures[0], "kick", {"power": 1, "direction": 0})
    game.calls.clear()
    return game


@pytest.mark.parametrize(
    ("ball", "call", "restart"),
    [
        (53 + 6j, "goal_l_1", 53 + 6j),
        (53 + 8j, "goal_kick_r", 47 + 9.16j),
        (-53 - 8j, "corner_kick_r", -51.5 - 33j),
        (20 - 35j, "kick_in_r", 20 - 34j),
    ],
)
def test_the_referee_judges_a_ball_that_is_out(ball, call, restart):
    game = in_play()
    game.ball.put(ball)
    game.step()
    assert (game.calls, game.ball.place) == ([call], restart)


def test_the_clock_stops_after_a_goal_and_the_other_side_kicks_off():
    game = in_play()
    game.ball.put(53 + 0j)
    game.step()
    assert (steps_until(game, "kick_off_r"), game.time, game.ball.place) == (50, 1, 0)
    assert steps_until(game, "play_on") == 100
    assert abs(game.figures[0].place) >= 9.14


def test_a_match_has_two_halves():
    game = in_play(cycles=40)
    steps_until(game, "time_over")
    assert game.calls == ["half_time", "before_kick_off", "kick_off_r", "time_up", "time_over"]
    assert game.time == 40


def test_the_taker_of_a_restart_may_not_run_after_it_and_kick_again():
    game = in_play()
    game.obey(game.figures[0], "dash", {"power": 1})
    game.obey(game.figures[0], "kick", {"power": 1, "direction": 0})
    assert game.mode == "free_kick_fault_l"


@given(st.lists(st.tuples(st.floats(-1e300, 1e300), st.floats(-1e300, 1e300)), max_size=20))
def test_no_command_breaks_the_limits_of_a_body(commands):
    figure, rng = Figure(), Random(0)
    for power, direction in commands:
        before, ball = figure.place, Ball(figure.place + 0.5)
        figure.dash(power, direction)
        figure.turn(direction, rng)
        figure.kick(ball, power, direction, rng)
        figure.travel(rng)
        ball.travel(rng)
        figure.breathe()
        assert abs(figure.place - before) <= 1.05 * 1.1
        assert abs(ball.velocity) <= 3
        assert 0 <= figure.stamina <= FULL_STAMINA
        assert -180 <= figure.body <= 180


def test_sight_is_what_the_real_server_sent_for_the_same_state():
    match = MatchLog(CAPTURES / "v19-realtime.rcg.gz", CAPTURES / "v19-realtime.rcl.gz")
    heard = [message for _, message in conversation(CAPTURES / "v19-realtime-left.tsv.gz")]
    sees = {messages.time_of(m): m for m in heard if m.startswith("(see ")}
    del sees[0]  # the log has no state from before the kick-off

    def objects(see):
        sight = messages.sight(see)
        marks = {at: messages.measures(text)[:2] for at, text in sight.landmarks}
        return sight.ball and sight.ball[:2], sorted(s[:2] for _, s in sight.players), marks

    assert len(sees) == 20
    for time, real in sees.items():
        show = match.show((time, 0))
        viewer, eyes = show.figures[Shirt("Alpha", 1)], vision.Eyes(synch_see=True)
        ours = vision.see(time, viewer, eyes, show.ball, show.figures.values(), Random(0))
        assert objects(ours) == objects(real)
