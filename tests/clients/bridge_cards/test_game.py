import pytest
from hypothesis import given

from brain.clients.bridge_cards.auction import CALLS, Contract, parse_call
from brain.clients.bridge_cards.cards import CARDS, WHOLE_DECK, BridgeError
from brain.clients.bridge_cards.game import VULNERABILITIES, Board
from tests.clients.bridge_cards.helpers import SEEDS, random_game, scripted


@pytest.mark.parametrize(
    ("bid", "doubled", "tricks", "vulnerable", "score"),
    [
        ("1C", 0, 7, False, 70),
        ("3NT", 0, 10, True, 630),
        ("2H", 1, 8, False, 470),
        ("1NT", 2, 8, True, 1160),
        ("6D", 0, 12, False, 920),
        ("7NT", 2, 13, True, 2980),
        ("4S", 0, 7, True, -300),
        ("4S", 1, 6, False, -800),
        ("7NT", 2, 0, True, -7600),
    ],
)
def test_scores_are_those_of_the_laws(bid, doubled, tricks, vulnerable, score):
    assert Contract(parse_call(bid), 0, doubled).score(tricks, vulnerable) == score


@pytest.mark.parametrize("vulnerable", [False, True])
@pytest.mark.parametrize("doubled", range(3))
def test_every_score_is_the_sum_of_its_lines_in_law_77(doubled, vulnerable):
    undertricks = [
        [[50] * 13, [100] * 13],
        [[100, 200, 200] + [300] * 10, [200] + [300] * 12],
        [[200, 400, 400] + [600] * 10, [400] + [600] * 12],
    ][doubled][vulnerable]
    for bid, name in enumerate(CALLS[:35]):
        level, each = int(name[0]), 20 if name[1] in "CD" else 30
        odd_tricks = [40 if name[1] == "N" else each] + [each] * (level - 1)
        below = sum(odd_tricks) * [1, 2, 4][doubled]
        made = below + [0, 50, 100][doubled] + (50 if below < 100 else [300, 500][vulnerable])
        made += (level == 6) * [500, 750][vulnerable] + (level == 7) * [1000, 1500][vulnerable]
        overtrick = [[each, each], [100, 200], [200, 400]][doubled][vulnerable]
        for tricks in range(14):
            over = tricks - 6 - level
            score = made + over * overtrick if over >= 0 else -sum(undertricks[:-over])
            assert Contract(bid, 0, doubled).score(tricks, vulnerable) == score


def test_dealer_and_vulnerability_follow_the_boards_number():
    boards = [Board.dealt(number, seed=0) for number in range(1, 10)]
    assert [board.dealer for board in boards] == [0, 1, 2, 3, 0, 1, 2, 3, 0]
    vulnerable = " ".join(VULNERABILITIES[board.vulnerability] for board in boards)
    assert vulnerable == "None NS EW All NS EW All None EW"


def test_a_rotated_deal_is_the_same_deal():
    board = Board.dealt(1, seed=0)
    assert Board("9", 2, 3, board.hands[1:] + board.hands[:1]).key == board.key
    assert Board.dealt(2, seed=0).key != board.key


def test_declarer_is_the_first_of_the_side_to_name_the_strain():
    game = scripted("1C 1S 2S P 4S X XX P P P")
    assert (str(game.contract), game.contract.declarer, game.turn) == ("4SXX", 2, 3)


def test_four_passes_end_the_board_and_three_do_not():
    assert not scripted("P P P").over
    assert (scripted("P P P P").result, scripted("P P P P").score) == ("passed out", 0)


@pytest.mark.parametrize(
    ("moves", "fault"),
    [
        ("1S 1H", "a call is illegal: East's 1H"),
        ("X", "a call is illegal"),
        ("1S P X", "a call is illegal"),
        ("1S X P XX", "a call is illegal"),
        ("1S P P P SA", "a card is not held: East's SA"),
        ("1S P P P HA DA", "a player revokes: South's DA in trick 1"),
        ("P P P P SA", "after the end"),
    ],
)
def test_an_unlawful_move_is_refused(moves, fault):
    with pytest.raises(BridgeError, match=fault):
        scripted(moves)


def test_declarer_plays_dummys_cards():
    game = scripted("1S P P P HA")
    assert (game.turn, game.actor) == (2, 0)


@given(SEEDS)
def test_each_trick_goes_to_its_highest_trump_or_highest_card_of_the_suit_led(seed):
    game = random_game(seed)
    trumps, won = "CDHSN"[game.contract.strain], [0, 0]
    for start in range(0, 52, 4):
        suits = [CARDS[card][0] for card in game.cards[start : start + 4]]
        best = trumps if trumps in suits else suits[0]
        top = max(card for card in game.cards[start : start + 4] if CARDS[card][0] == best)
        winner = game.players[game.cards.index(top)]
        won[winner % 2] += 1
        assert game.players[start + 4 : start + 5] in ([winner], [])
    assert (game.over, game.gone, game.tricks) == (True, WHOLE_DECK, won)
