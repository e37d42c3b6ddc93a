import json
from copy import deepcopy
from ctypes.util import find_library

import pytest

from brain import LocalAgent, SettingError, TraceError
from brain.clients.bridge_cards.game import Game
from brain.clients.bridge_cards.records.record import Record
from brain.clients.bridge_cards.studies import dds, double_dummy, paper
from brain.clients.bridge_cards.studies.selectors import SELECTORS, declarer_play
from brain.clients.bridge_cards.table.bots import AnyLegal, Simple
from tests.clients.bridge_cards.helpers import random_game, scripted

# North holds every winner in the first, and in the second all but the second round of spades.
SOLID = "N:AKQ.AKQ.AKQ.AKQJ JT9.JT9.JT9.T987 876.876.8765.654 5432.5432.432.32"
DUCKABLE = "N:A2.AKQJ.AKQ.AKQJ KQJT9.T9.JT9.T98 876.876.8765.765 543.5432.432.432"


needs_dds = pytest.mark.skipif(not find_library("dds"), reason="DDS (libdds0) is not installed")


def tricks_by_search(game, side):
    """A side's tricks in all, by trying every card."""
    if game.over:
        return game.tricks[side]
    outcomes = [tricks_by_search(after(game, card), side) for card in game.legal()]
    return max(outcomes) if game.turn % 2 == side else min(outcomes)


def after(game, card):
    game = deepcopy(game)
    game.move(card)
    return game


@needs_dds
@pytest.mark.parametrize("seed", range(12))
def test_the_solver_agrees_with_a_search_of_every_card(seed):
    game = random_game(seed, cards=42 + seed % 5)
    side, (card, to_come) = game.turn % 2, dds.best_card(game)
    assert game.tricks[side] + to_come == tricks_by_search(game, side)
    assert tricks_by_search(after(game, card), side) == tricks_by_search(game, side)


@needs_dds
def test_a_played_board_is_judged_after_each_card():
    game = random_game(3)
    possible = dds.tricks_possible(Game(game.board, game.contract), game.cards)
    side = game.contract.declarer % 2
    assert possible[41:] == [tricks_by_search(random_game(3, n), side) for n in range(42, 49)]


def test_a_missing_solver_is_named_with_its_cure(monkeypatch):
    monkeypatch.setattr(dds, "find_library", lambda name: None)
    with pytest.raises(SettingError, match="apt install libdds0"):
        dds.library.__wrapped__()


@needs_dds
def test_a_trick_thrown_away_is_counted():
    def lost(moves):
        record = Record.of(scripted(f"3NT P P P {moves}", DUCKABLE))
        report = double_dummy.recorded_losses([record])
        return report["declarer_tricks_lost"], report["defence_tricks_lost"]

    assert lost("SK S6 S3 SA") == (0, 0)
    assert lost("SK S6 S3 SA S2") == (3, 0)


@needs_dds
def test_perfect_defence_punishes_only_mistakes():
    def lost(policy, deal):
        records = [Record.of(scripted("3NT P P P SJ", deal))] * 4
        return double_dummy.declarer_losses(LocalAgent(policy), records)["declarer_tricks_lost"]

    assert lost(AnyLegal(), SOLID) == lost(Simple(), DUCKABLE) == 0
    assert lost(AnyLegal(), DUCKABLE) > 0


@needs_dds
def test_the_command_reports_on_a_file(cli, played):
    report = json.loads(cli("bridge", "double-dummy", played, "--deals", 2, "--json").stdout)
    assert (report["deals"], report["declarer_cards_a_deal"]) == (2, 26)


def test_the_baselines_are_worked_out_exactly():
    # Dummy plays the ten from J T 9, and declarer's three small hearts are one action.
    record = Record.of(scripted("1NT P P P HA HT H5 H2"))

    def agreement(name):
        episodes = [declarer_play(record, SELECTORS[name].style)]
        return SELECTORS[name].agreement(episodes, episodes, 0)

    assert agreement("any legal card") == pytest.approx((2 / 3, 1 / 3))
    assert agreement("lowest legal card") == (0.5, 0)
    assert agreement("random selector") == (0.5, 0.5)


def test_the_curve_never_trains_on_a_tested_deal():
    records = [Record.of(random_game(seed, cards=8)) for seed in range(3)]
    (point,) = paper.curve(records, records[:1], seed=0)
    assert (point["deals"], point["decisions_a_deal"]) == (2, 4)
    assert point["selectors"].keys() == SELECTORS.keys()
    with pytest.raises(TraceError, match="also tested"):
        paper.curve(records, records, seed=0)
    with pytest.raises(TraceError, match="it takes 24"):
        paper.experiment(records, trials=1, seed=0)
