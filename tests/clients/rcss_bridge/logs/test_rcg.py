import gzip
import json
import logging
import re
from contextlib import suppress
from unittest import TestCase

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brain
from brain.clients.rcss_bridge.logs.states import notation_of
from brain.clients.rcss_bridge.logs.timing import ages_of_sees, scheduled_sees
from brain.clients.rcss_bridge.senses import BASIC_FEATURES
from tests.clients.rcss_bridge.helpers import CAPTURES, ODD_WORDS, conversation

GAME_LOG = CAPTURES / "v19-realtime.rcg.gz"
STATES, COMMANDS = (
    gzip.decompress((CAPTURES / f"v19-realtime.{kind}.gz").read_bytes()).decode()
    for kind in ("rcg", "rcl")
)


def read(folder, states=STATES, commands=COMMANDS):
    (folder / "match.rcg").write_text(states, encoding="utf-8")
    (folder / "match.rcl").write_text(commands, encoding="utf-8")
    return brain.read(folder)


def agreement(game_log, capture, folder):
    """For each rebuilt lesson, whether the player's own conversation gives the same one."""
    (folder / "heard.lsf").write_text("\n".join(message for _, message in conversation(capture)))
    (heard,) = brain.read(folder / "heard.lsf")
    (rebuilt,) = brain.read(game_log, options={"team": "Alpha", "number": "1"})
    assert rebuilt.meta == heard.meta

    def lesson(step):
        features = (*BASIC_FEATURES, "play_mode", "teammate_distance", "opponent_direction")
        return step.scene["time"], str(step.action), *map(step.seen.percept.get, features)

    real = set(map(lesson, heard.steps))
    return [lesson(step) in real for step in rebuilt.steps]


def test_rebuilt_lessons_are_those_that_the_player_had(tmp_path):
    same = agreement(GAME_LOG, CAPTURES / "v19-realtime-left.tsv.gz", tmp_path)
    assert len(same) >= 19
    assert all(same)


def test_a_whole_match_is_rebuilt_through_its_stoppages(data, tmp_path):
    folder = data / "soccer/captures"
    same = agreement(folder / GAME_LOG.name, folder / "v19-realtime-left.tsv.gz", tmp_path)
    assert len(same) > 650
    assert sum(same) / len(same) > 0.98


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"number": "1"}, ["Alpha_1"]),
        ({"team": "alpha"}, ["Alpha_1", "Alpha_2"]),
        ({"team": "left", "number": "2"}, ["Alpha_2"]),
    ],
)
def test_players_are_chosen_by_team_and_number(options, names):
    assert [episode.name for episode in brain.read(GAME_LOG, options=options)] == names


def test_a_team_that_did_not_play_is_answered_with_those_that_did(caplog):
    with pytest.raises(brain.TraceError):
        brain.read(GAME_LOG, options={"team": "Gamma"})
    assert "Alpha 1, Alpha 2, Beta 1" in caplog.text


@pytest.mark.parametrize("version", ["ULG4", "ULG5"])
def test_older_text_versions_read_the_same(tmp_path, version):
    older = re.sub(r" \(fp [^)]*\)", "", STATES).replace("ULG6", version)
    assert [e.steps for e in read(tmp_path, older)] == [e.steps for e in brain.read(GAME_LOG)]


def test_a_cut_off_game_log_keeps_what_came_before(tmp_path, caplog):
    cut, *_ = read(tmp_path, STATES[: STATES.index("(show 21 ") + 100])
    whole, *_ = brain.read(GAME_LOG)
    assert list(cut.steps) == [step for step in whole.steps if step.scene["time"] < 21]
    assert "cut off" in caplog.text


def test_a_binary_log_and_a_missing_command_log_are_named(tmp_path):
    with pytest.raises(brain.TraceError, match="not a game log in text"):
        read(tmp_path, "ULG\x03\x00\x01")
    (tmp_path / "match.rcl").unlink()
    with pytest.raises(brain.TraceError, match=r"match\.rcl, which is missing"):
        brain.read(tmp_path)


def test_a_log_in_json_reads_as_in_text(tmp_path):
    lines = STATES.splitlines()
    text = notation_of(lines, GAME_LOG)
    entries = [{"version": "19.0.0"}, {"team": {"l": {"name": "Alpha"}, "r": {"name": "Beta"}}}]
    for line in filter(text.show.match, lines):
        time = int(line.split()[1])
        entries.append({"show": {"time": time, **msgspec.to_builtins(text.state(line))}})
    states = ",\n".join(json.dumps(entry, separators=(",", ":")) for entry in entries)
    episodes = read(tmp_path, f"[\n{states}\n]")
    assert [e.steps for e in episodes] == [e.steps for e in brain.read(GAME_LOG)]


def test_a_real_log_in_json_gives_each_player_its_place(data):
    episodes = brain.read(data / "soccer/helios/json-log")
    assert (len(episodes), episodes[0].meta["start_1"]) == (11, [-49, 0])


def test_an_older_json_log_and_a_lone_command_log_are_named(tmp_path):
    with pytest.raises(brain.TraceError, match="JSON, but not as rcssserver 19"):
        read(tmp_path, 'ULG6\n[\n{"type":"header","version":"17.0.1"}\n]')
    (tmp_path / "match.rcg").unlink()
    for path in (tmp_path / "match.rcl", tmp_path):
        with pytest.raises(brain.TraceError, match=r"match\.rcg, which is missing"):
            brain.read(path)


@settings(max_examples=10)
@given(st.lists(st.sampled_from(["(dash 5)", "(kick)", "(move 1 1)", "(sense_body)"]), max_size=3))
def test_every_command_is_kept_or_reported(tmp_path_factory, more):
    commands = re.sub(r"(?m)(Recv .*\))$", rf"\1{''.join(more)}(turn 1)", COMMANDS)
    with TestCase().assertLogs("brain.clients", logging.INFO) as logs:
        episodes = read(tmp_path_factory.mktemp("logs"), commands=commands)
    left_out = int(re.search(r"left out (\d+) commands", " ".join(logs.output))[1])
    sent = re.findall(r"\((?:dash|turn|kick|move)\b", commands)
    assert sum(len(episode.steps) for episode in episodes) + left_out == len(sent)


def test_synchronous_sees_follow_the_views_width():
    assert scheduled_sees(dict(enumerate([1, 3, 3, 3, 2, 2, 2, 1, 1]))) == {0, 3, 5, 7, 8}


@settings(max_examples=25)
@given(st.integers(0, 700), st.integers(0, 1500), st.sampled_from(ODD_WORDS))
def test_a_damaged_log_is_read_or_refused(tmp_path_factory, in_states, in_commands, word):
    states = STATES[:in_states] + word + STATES[in_states + 1 : 30_000]
    commands = COMMANDS[:in_commands] + word + COMMANDS[in_commands + 1 :]
    with suppress(brain.TraceError):
        for episode in read(tmp_path_factory.mktemp("damaged"), states, commands):
            assert 0 < len(episode.steps) <= 12


def test_a_players_aim_tells_which_moment_it_saw():
    ages = {step: int(step % 3 == 2) for step in range(10, 40)} | {21: 2}
    sent = {step: f"(turn {step - age})" for step, age in ages.items()} | {32: "(catch 0)"}
    assert ages_of_sees(sent, lambda step: [step], period=3) == ages


def test_a_hit_by_chance_tells_nothing():
    sent = dict.fromkeys(range(10, 40), "(turn 20)")
    assert not any(ages_of_sees(sent, lambda step: [step], period=3).values())
