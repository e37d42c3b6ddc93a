import gzip
import logging
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import brain
from brain import SettingError, TraceError
from brain.clients.bridge_cards.cards import CARDS, BridgeError
from brain.clients.bridge_cards.records.pbn import PbnReader
from brain.clients.bridge_cards.records.record import Record
from brain.clients.bridge_cards.records.writing import pbn_text
from tests.clients.bridge_cards.helpers import DEAL, SEEDS, random_game, scripted

BOARD = f"""[Event "Caf\xe9 {{ open"]
[Board "1"]
[Vulnerable "Both"]
[Deal "{DEAL}"]
[Declarer "S"]
[Contract "3NT"]
[Result "EW 3"]
[Auction "N"]
Pass Pass 1NT =1= {{ a comment

with a blank line }} Pass
3NT! AP
[Note "1:strong"]
[Play "W"]
H5 H2 HA H9
S3 SA SJ S6
-  D2 -  -
*

"""
MOVES = "P P 1NT P 3NT P P P H5 H2 HA H9 SJ S6 S3 SA D2"


def records(text):
    return [replay() for _, replay in PbnReader().entries(text)]


def read(folder, text, **options):
    path = folder / "match.PBN"
    path.write_bytes(text.encode("latin-1"))
    return brain.read(path, options=options)


def test_columns_are_put_in_the_order_played():
    (record,), game = records(BOARD), scripted(MOVES)
    assert (list(record.calls), list(record.cards)) == (game.calls, game.cards)
    assert (record.tricks, record.made, record.board.vulnerability) == (10, True, 3)


def test_a_deal_may_start_from_any_seat_and_a_hash_repeats_it():
    hands = DEAL[2:].split()
    turned = BOARD.replace(DEAL, "W:" + " ".join([hands[3], *hands[:3]]))
    assert records(turned + BOARD.replace(DEAL, "#")) == records(BOARD) * 2


@given(SEEDS)
def test_a_written_board_reads_back(seed):
    game = random_game(seed)
    assert records(pbn_text(game, ['a "b"', "{", ";", "\\"])) == [Record.of(game)]


def test_endplay_reads_what_we_write(played):
    pbn = pytest.importorskip("endplay.parsers.pbn")
    theirs = [
        [card.suit.name[0].upper() + card.rank.abbr for card in board.play]
        for board in pbn.loads(played.read_text())
    ]
    assert theirs == [[CARDS[card] for card in each.cards] for each in records(played.read_text())]


@given(st.integers(0, len(BOARD)), st.integers(0, 9), st.text('[]"{}#*-:. \nNSX1A\xb2', max_size=5))
def test_damage_is_read_or_refused_with_a_reason(at, cut, junk):
    for start in range(at % 20, len(BOARD), 20):
        with suppress(BridgeError):
            for record in records(BOARD[:start] + junk + BOARD[start + cut :]):
                game = record.start()
                for move in record.calls + record.cards:
                    game.move(move)
                assert sum(game.board.hands) == 2**52 - 1


@pytest.mark.parametrize(
    ("right", "wrong", "reason"),
    [
        ("H5 H2", "H5 D3", "a player revokes"),
        ("H5 H2", "HK H2", "a card is not held"),
        ('Play "W"', 'Play "E"', "the wrong player leads"),
        ("AKQ2", "AKQ3", "the deal is impossible"),
        ("3NT!", "1C", "a call is illegal"),
        ('"3NT"', '"4S"', "the auction does not reach the contract"),
    ],
)
def test_an_impossible_board_is_skipped_and_counted(tmp_path, caplog, right, wrong, reason):
    bad = BOARD.replace(right, wrong)
    with caplog.at_level(logging.WARNING):
        assert len(read(tmp_path, bad + BOARD + bad)) == 4
    assert f"skipped 2 boards where {reason}" in caplog.text
    with pytest.raises(TraceError, match=reason):
        read(tmp_path, bad)


def test_each_seat_has_an_episode_and_the_deal_is_their_group(tmp_path):
    (tmp_path / "match.pbn.gz").write_bytes(gzip.compress(BOARD.encode()))
    episodes = brain.read(tmp_path)
    assert {e.meta["seat"]: " ".join(s.action.name for s in e.steps) for e in episodes} == {
        "North": "Pass 3NT",
        "East": "Pass Pass HA SJ",
        "South": "1NT Pass H2 H9 S6 SA D2",
        "West": "Pass Pass H5 S3",
    }
    assert {episode.group for episode in episodes} == {scripted().board.key}
    steps = episodes[2].steps
    assert [steps[-1], *steps[1:3]] == [[*steps][at] for at in (-1, 1, 2)]


@pytest.mark.parametrize(
    ("options", "lessons"),
    [
        ({"role": "declarer", "phase": "play", "low_cards": "merged"}, "Hx Hx Sx SA Dx"),
        ({"role": "defender", "phase": "play", "contract": "NT", "made": True}, "H5 S3 HA SJ"),
        ({"role": "declarer", "phase": "bid", "contract": "4S,3NT"}, "1NT Pass"),
    ],
)
def test_filters_choose_the_steps(tmp_path, options, lessons):
    episodes = read(tmp_path, BOARD, **options)
    assert " ".join(name for episode in episodes for name in episode.lessons()) == lessons


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"made": False}, TraceError, "no board passes"),
        ({"contract": "4S"}, TraceError, "no board passes"),
        ({"contract": "8NT"}, SettingError, "no contract or strain"),
        ({"legal": False}, SettingError, "needs --read view=paper"),
    ],
)
def test_filters_that_cannot_be_met_say_so(tmp_path, options, error, words):
    with pytest.raises(error, match=words):
        read(tmp_path, BOARD, **options)


def test_the_championships_yield_their_boards(data):
    paths = [path for path in (data / "bridge" / "pbn").rglob("*") if path.suffix.lower() == ".pbn"]
    assert sum(bool(record.cards) for *_, record in PbnReader().records(paths)) >= 26_400
