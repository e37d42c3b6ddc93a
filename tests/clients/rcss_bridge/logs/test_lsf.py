import gzip
import logging
import re
from unittest import TestCase

import pytest
from hypothesis import given
from hypothesis import strategies as st

import brain
from brain import Action
from brain.clients.rcss_bridge.experts import krislet
from brain.clients.rcss_bridge.logs.lessons import Pairing
from brain.clients.rcss_bridge.logs.lsf import LsfReader
from brain.clients.rcss_bridge.senses import BASIC_FEATURES
from tests.clients.rcss_bridge.helpers import CAPTURES, body, conversation, damaged, see

JOINING = ["(init Us (version 9))", "(init r 2 before_kick_off)"]


@pytest.fixture
def read(tmp_path, caplog):
    caplog.set_level(logging.INFO)

    def read(*lines, joining=JOINING, **options):
        path = tmp_path / "player.lsf"
        path.write_text("\n".join([*joining, *lines]))
        (episode,) = brain.read(path, options=options)
        return episode

    return read


def lessons(episode):
    return [(step.seen.percept["ball_distance"], str(step.action)) for step in episode.steps]


def test_the_command_that_ran_is_paired_with_the_latest_see(read, caplog):
    episode = read(
        *("(move -3 4)", body(0), "(dash 1)", body(0), see(0, 9), "(hear 0 referee play_on)"),
        *(body(1), see(1, 8), "(dash nan)", "(move 0 0)", "(dash 80)", "(turn 5)", see(1, 7)),
        *(body(2), "(kick 100 -3)"),
    )
    assert lessons(episode) == [(8, "dash power=80"), (7, "kick power=100 direction=-3")]
    assert episode.meta["start_2"] == [-3, 4]
    account = "left out 5 commands: 2 would be refused by the server; 1 only placed"
    assert account in caplog.text


def test_the_neck_and_the_dash_direction_are_parameters_of_the_body_action(read):
    episode = read(
        *(body(1), see(1, 8), "(turn_neck 10)(dash 50 90)(turn_neck 20)"),
        *(body(2), "(dash 60)", body(3), "(turn_neck -5)"),
    )
    assert [step.action for step in episode.steps] == [
        Action("dash", {"power": 50, "direction": 90, "neck": 10}),
        Action("dash", {"power": 60, "direction": 0, "neck": 0}),
        Action("turn", {"moment": 0, "neck": -5}),
    ]


@pytest.mark.parametrize(("ending", "steps"), [([], 2), ([body(999), "(dash 1)"], 302)])
def test_repeats_are_dropped_only_if_the_player_never_woke(read, ending, steps):
    repeats = [line for time in range(2, 302) for line in (body(time), "(turn 40)")]
    assert len(read(body(1), see(1, 8), "(dash 80)", *repeats, *ending).steps) == steps


@pytest.mark.parametrize(
    ("gaps", "pace"), [([2, 2, 4], 2), ([1, 2], 1), ([1, 2, 2], 2), ([3, 3, 3, 2], 3)]
)
def test_the_pace_and_the_view_are_inferred(read, gaps, pace):
    lines = []
    for gap in gaps * 10:
        lines += [body(0, "high narrow")] * gap + [see(0, 5), f"(dash {len(lines)})"]
    meta = read(*lines).meta
    assert (meta["cycles_between_decisions"], meta["view"], meta["version"]) == (pace, "narrow", 9)


@pytest.mark.parametrize("clock_runs", [True, False])
def test_an_answer_to_sense_body_is_no_cycle(read, clock_runs):
    plain, asking = [], []
    for cycle in range(1, 20):
        start = [body(cycle * clock_runs), see(cycle, cycle)]
        plain += [*start, f"(dash {cycle})"]
        asking += [*start, "(sense_body)", start[0], f"(dash {cycle})"]
    one, other = read(*plain), read(*asking)
    assert (one.steps, one.meta) == (other.steps, other.meta)
    assert other.meta["cycles_between_decisions"] == 1


@pytest.mark.parametrize("between", ["", "\n"])
def test_each_leg_may_have_a_command_of_its_own(read, between):
    legs = between.join(["(dash (l 80 10))", "(dash (r 40 -5))", "(dash (l 1 1))", "(dash 7)"])
    (step,) = read(body(1), see(1, 8), legs).steps
    assert list(step.action.params.values()) == [80, 10, 40, -5]


@pytest.mark.parametrize(("version", "parameter"), [(11, "power"), (12, "direction")])
def test_a_tackle_is_read_by_the_version(read, version, parameter):
    joining = [f"(init Us (version {version}))", JOINING[1]]
    (step,) = read(body(1), see(1, 8), "(tackle 70)", joining=joining).steps
    assert step.action == Action("tackle", {parameter: 70})


def test_the_starting_place_and_the_habits_in_play_outlast_looking_about(read):
    waiting = [body(0, "high wide"), see(0, 9), "(turn 0)", body(0, "high wide"), "(move -49 0)"]
    waiting += [body(0, "high wide"), see(0, 9), "(turn 180)"] * 9
    playing = [line for time in (1, 2, 3) for line in (body(time), see(time, 9), f"(dash {time})")]
    meta = read(*waiting, "(hear 0 referee play_on)", *playing).meta
    assert (meta["start_2"], meta["view"]) == ([-49, 0], "normal")


SAID = ["(dash 1)", "(dash (l 1 0))", "(dash (r 2 0))", "(kick)", "(move 1 2)", "(say hi)"]
HEARD = [body(0), body(1), see(1, 2), "(hear 1 referee play_on)", "(sense_body)"]


@given(st.lists(st.sampled_from(SAID + HEARD), max_size=40), st.integers(0, 3))
def test_every_command_is_kept_or_reported(tmp_path_factory, lines, welcomed_at):
    lines = [JOINING[0], *lines[:welcomed_at], JOINING[1], *lines[welcomed_at:], "(say bye)"]
    path = tmp_path_factory.mktemp("logs") / "player.lsf"
    path.write_text("\n".join(lines))
    with TestCase().assertLogs("brain.clients") as logs:
        episodes = list(LsfReader().read(path))
    said = " ".join(logs.output)
    reported = sum(map(int, re.findall(r"(\d+) (?:commands|say)", said)))
    kept = sum(len(episode.steps) for episode in episodes)
    unreported = sum(line in SAID for line in lines) + 1 - kept - reported
    # The starting place alone is kept without a word.
    assert unreported == 0 or (unreported == 1 and "(move 1 2)" in lines and "left out" not in said)


def test_the_basic_percept_is_ball_and_goals(read):
    (step,) = read(body(1), see(1, 8), "(dash 80)", percept="basic").steps
    assert tuple(step.seen.percept) == BASIC_FEATURES


def test_a_cut_off_command_is_dropped_with_a_warning(read, caplog):
    assert len(read(body(1), see(1, 8), "(dash 80)", body(2), "(dash 8").steps) == 1
    assert "cut off" in caplog.text


def test_a_log_without_its_beginning_is_refused(read):
    with pytest.raises(brain.TraceError, match="side is unknown"):
        read(body(1), see(1, 8), "(dash 80)", joining=[])


def test_a_log_saved_on_windows_reads_the_same(read, tmp_path):
    lines = [message for _, message in conversation(CAPTURES / "v9-realtime-left.tsv.gz")]
    saved = tmp_path / "SAVED.LSF.gz"
    saved.write_bytes(gzip.compress("\0\r\n\r\n".join(lines).encode("utf-8-sig")))
    (episode,), clean = brain.read(saved), read(*lines, joining=[])
    assert len(clean.steps) > 10
    assert (episode.steps, episode.meta) == (clean.steps, clean.meta)


@given(st.lists(damaged() | st.sampled_from([body(1), see(1, 2), "(dash 1)"]), max_size=12))
def test_any_conversation_gives_at_most_a_lesson_a_cycle(lines):
    pairing = Pairing()
    pairing.from_server(JOINING[1])
    for line in lines:
        pairing.from_server(line)
        pairing.from_player(line)
    pairing.close()
    assert len(pairing.episode().steps) <= 1 + sum(x.startswith("(sense_body ") for x in lines)


def test_the_java_krislet_follows_our_rule(data):
    episodes = brain.read(data / "soccer/java-krislet/classic")
    steps = [step for episode in episodes for step in episode.steps]
    same = [str(krislet(step.seen.percept)) == str(step.action) for step in steps]
    assert sum(same) / len(same) > 0.995


@pytest.mark.parametrize(
    ("name", "reason"), [("command-flood", "came after another"), ("frozen-player", "repeated one")]
)
def test_each_command_of_an_awkward_file_is_kept_or_accounted_for(data, caplog, name, reason):
    caplog.set_level(logging.INFO)
    path = data / f"awkward/{name}.lsf.gz"
    sent = re.findall(rb"^\((?:dash|turn|kick|move) ", gzip.decompress(path.read_bytes()), re.M)
    (episode,) = brain.read(path)
    assert f"left out {len(sent) - len(episode.steps):,} commands" in caplog.text
    assert reason in caplog.text
