import gzip
import logging
import re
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
from tests.clients.bridge_cards.helpers import (
    DEAL,
    SEEDS,
    accounted_for,
    held_by,
    random_game,
    scripted,
)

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
MISHAPS = ["", "- ", "* ", "+ ", "^R ", "=1 ", "\n\n", "{ note } ", "$3 "]


def records(text):
    return [entry.replay() for entry in PbnReader().entries(text)]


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


def test_an_export_lists_the_deal_from_the_dealer_and_each_seat_in_one_column():
    for seed in range(4):
        game = random_game(seed)
        text = pbn_text(game, "abcd")
        dealer, first, hands = re.search(r'Dealer "(.)".*Deal "(.):(.*?)"', text, re.S).groups()
        leader, rows = re.search(r'Play "(.)"]\n(.*)', text, re.S).groups()
        assert first == dealer == "NESW"[game.board.dealer]
        for column in range(4):
            hand = hands.split()[("NESW".index(leader) + column - "NESW".index(first)) % 4]
            held = [s + r for s, ranks in zip("SHDC", hand.split("."), strict=True) for r in ranks]
            seat = ("NESW".index(leader) + column) % 4
            played = [
                CARDS[c] for c, by in zip(game.cards, game.players, strict=True) if by == seat
            ]
            assert rows.split()[column::4] == played
            assert sorted(held) == sorted(played)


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
        ('"3NT"', '"3NTX"', "the auction does not reach the contract"),
        ('"3NT"', '"Pass"', "the auction does not reach the contract"),
        ('Declarer "S"', 'Declarer "N"', "the auction has another declarer"),
        ('Declarer "S"', 'Declarer "^N"', "an irregularity is marked"),
        ("H2 HA", "H2 HA ^L", "an irregularity is marked"),
        ("3NT!", "^I 1C 3NT", "an irregularity is marked"),
        ("[Auction", '[Dealer "E"]\n[Auction', "the dealer does not call first"),
        ("EW 3", "EW 0", "the play does not give the result"),
        ("Both", "Red", "the vulnerability is unreadable"),
        (f'"1"]\n[Vulnerable "Both"]\n[Deal "{DEAL}"]', '"2"]', "the deal is missing"),
    ],
)
def test_an_impossible_board_is_skipped_and_counted(tmp_path, caplog, right, wrong, reason):
    bad = BOARD.replace(right, wrong)
    with caplog.at_level(logging.WARNING):
        assert len(read(tmp_path, bad + BOARD + bad)) == 4
    assert f"skipped 2 boards where {reason}" in caplog.text
    with pytest.raises(TraceError, match=reason):
        read(tmp_path, bad)


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("1NT =1=", "1NT*"),
        ("1NT =1=", "1NT=1"),
        ("H5 H2", "H5* H2"),
        ('Auction "N"]\n', 'Dealer "N"]\n[Auction "S"]\n- - '),
        ('Auction "N"]\n', 'Auction "W"]\n- '),
        ("Pass Pass 1NT", "Pass 1NT"),
        ('Declarer "S"', 'Declarer "?"'),
        ("3NT! AP", "\n3NT AP"),
        ("S3 SA", "\nS3 SA"),
        ("*\n", "* { never closed\n"),
        ("*\n", "\nWell played, all.\n"),
    ],
)
def test_other_ways_to_write_a_board_read_the_same(usual, other):
    assert records(BOARD.replace(usual, other) + BOARD) == records(BOARD) * 2


@pytest.mark.parametrize("between", ["\n\n", "\n", '\n\n[Board "1"]\n'])
def test_a_table_without_a_deal_has_its_boards(between):
    second = BOARD[BOARD.index("[Declarer") :]
    assert records(BOARD.strip() + between + second) == records(BOARD) * 2


def test_the_play_tag_tells_the_declarer():
    (record,) = records(f'[Deal "{DEAL}"][Declarer ""][Contract "3NT"][Play "E"] SJ')
    assert (str(record.contract), record.contract.declarer, len(record.cards)) == ("3NT", 0, 1)


def test_a_directors_ruling_stands_whatever_the_play():
    assert records(BOARD.replace("EW 3", "^13"))[0].tricks == 13


@given(st.lists(st.tuples(SEEDS, st.integers(0, 70), st.sampled_from(MISHAPS)), max_size=4))
def test_every_table_call_and_card_is_kept_or_reported(tmp_path_factory, tables):
    text, games = pbn_text(random_game(0), "abcd"), [random_game(0)]
    for seed, at, mishap in tables:
        games.append(random_game(seed))
        written = pbn_text(games[-1], "abcd")
        moves = list(re.finditer(r"(?<=\s)(Pass|XX?|[1-7](NT|[CDHS])|[CDHS]\w)(?=\s)", written))
        place = moves[at % len(moves)].start()
        written = written[:place] + mishap + written[place:]
        text += written if seed % 5 else re.sub(r"\[Deal .*\n", "", written)
    path = tmp_path_factory.mktemp("tables") / "match.pbn"
    path.write_text(text)
    assert accounted_for(PbnReader(), path) == held_by(games)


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
