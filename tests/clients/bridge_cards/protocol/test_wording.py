from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.clients.bridge_cards.cards import BridgeError, hand_text
from brain.clients.bridge_cards.game import Game
from brain.clients.bridge_cards.protocol import wording
from tests.clients.bridge_cards.helpers import SEEDS, random_game, scripted


@given(SEEDS, st.sampled_from([str, str.upper, str.lower]))
def test_every_line_of_a_board_reads_back_in_any_case(seed, case):
    whole = random_game(seed)
    board = whole.board
    heard = wording.parse_board(case(wording.board_line(board)))
    assert (heard.dealer, heard.vulnerability) == (board.dealer, board.vulnerability)
    for hand in board.hands:
        assert wording.parse_hand(case(wording.hand_line("North", hand))) == hand
    speaker, listener = Game(board), Game(board)
    for move in whole.calls + whole.cards:
        speaker.move(move)
        assert wording.parse_move(case(wording.move_line(speaker)), listener) == move
        listener.move(move)


@pytest.mark.parametrize(
    "listed",
    [
        "S A K 4. H -. D Q J T 9 2. C 8 7 6 5 3.",
        "S A K 4.H.D Q J T 9 2.C 8 7 6 5 3",
        "C 8 7 6 5 3. D Q J 10 9 2. H - S A K 4.",
    ],
)
def test_hands_are_read_as_programs_write_them(listed):
    assert hand_text(wording.parse_hand(f"Dummy's cards : {listed}")) == "AK4..QJT92.87653"


def test_alerts_and_comments_are_dropped():
    game = scripted("1NT P")
    assert game.name(wording.parse_move("South bids 2C Alert. 4 hearts", game)) == "2C"
    game = scripted("1NT P P P")
    assert game.name(wording.parse_move("East plays ah. A guess", game)) == "HA"


@given(
    st.sampled_from(["", "North bids ", "East plays ", "North's cards : ", "Board number "]),
    st.text("SHDC1A7NT .:-\xb2", max_size=12),
)
def test_any_other_line_is_refused_with_a_reason(opening, rest):
    for parse in (wording.parse_hand, wording.parse_board, wording.parse_connecting):
        with suppress(BridgeError):
            parse(opening + rest)
    for game in (scripted(), scripted("1NT P P P")):
        with suppress(BridgeError):
            assert wording.parse_move(opening + rest, game) in game.legal()
