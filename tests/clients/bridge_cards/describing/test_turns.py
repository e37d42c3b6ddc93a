import os
import subprocess
import sys
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.clients.bridge_cards.cards import cards_of, hand_of
from brain.clients.bridge_cards.describing.turns import Style
from tests.clients.bridge_cards.helpers import SEEDS, random_game, replayed, scripted

STYLES = st.sampled_from([Style(), Style(merged=True), Style(paper=True, merged=True)])


def reshuffled(game, seed):
    """The same moves on another deal that the actor cannot tell from this one."""
    chance, hands = Random(seed), list(game.board.hands)
    dummy = game.contract.dummy if game.cards else None
    hidden = [seat for seat in range(4) if seat not in (game.actor, dummy)]
    shown_out = {
        (seat, game.cards[at // 4 * 4] // 13)
        for at, seat in enumerate(game.players)
        if game.cards[at] // 13 != game.cards[at // 4 * 4] // 13
    }
    for _ in range(60):
        seats = chance.sample(hidden, 2)
        cards = [chance.choice(cards_of(hands[seat])) for seat in seats]
        swapped = hand_of(cards)
        gets = {(seats[0], cards[1] // 13), (seats[1], cards[0] // 13)}
        if not swapped & game.gone and not gets & shown_out:
            for seat in seats:
                hands[seat] ^= swapped
    return replayed(game, replace(game.board, hands=tuple(hands)))


@given(SEEDS, st.integers(0, 40), STYLES)
def test_reshuffling_the_hidden_hands_changes_no_percept(seed, moves, style):
    whole = random_game(seed)
    for count in (moves % len(whole.calls), len(whole.calls), len(whole.calls) + moves):
        game = replayed(whole, whole.board, count)
        other = reshuffled(game, seed)
        assert other.board != game.board or len(game.cards) > 20
        assert style.situation(other) == style.situation(game)


@given(SEEDS, st.integers(0, 55), STYLES)
def test_every_step_has_the_same_features_and_offers_the_legal_moves(seed, moves, style):
    whole = random_game(seed)
    game = replayed(whole, whole.board, moves)
    seen = style.situation(game)
    assert seen.percept.keys() == set(style.features)
    names = {game.name(move) for move in game.legal()}
    if style.merged and not game.bidding:
        names = {f"{name[0]}x" if name[1].isdigit() else name for name in names}
    assert set(seen.legal) == names
    assert style.paper or tuple(seen.options) == seen.legal


def test_a_call_is_described_by_the_hand_and_the_auction():
    seen = Style().situation(scripted("P P 1NT P"))
    assert (seen.percept["points"], seen.percept["spades"]) == (9, 4)
    assert seen.options["2C"]["meaning"] == "stayman"
    assert seen.options["2H"]["cards_short_of_promise"] == 1


def test_a_finesse_is_worth_half_a_trick():
    deal = "N:AQ.5432.432.5432 KJT9.AKQ.765.JT9 32.JT9.AKQJ.AKQ8 87654.876.T98.76"
    options = Style().situation(scripted("1NT P P P D5 DA D8 D2 S2 S4", deal)).options
    assert options["SQ"]["tricks_below_best"] == 0
    assert options["SA"]["tricks_below_best"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    ("moves", "merged", "tags"),
    [
        ("", False, ("defender", "opening lead", "false")),
        ("HA H9", False, ("defender", "follow", "false")),
        ("HA H9 H5", True, ("declarer", "follow", "true")),
    ],
)
def test_steps_are_tagged(moves, merged, tags):
    found = Style(merged=merged).turn(scripted(f"1S P P P {moves}")).tags
    assert (found["phase"], found["role"], found["play"], found["forced"]) == ("play", *tags)


def test_suit_combinations_compile_with_no_folder_to_cache_in():
    # Only a notebook's cells would have a cache with this locator.
    nowhere = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    code = "from brain.clients.bridge_cards.describing import combinations"
    subprocess.run([sys.executable, "-c", code], env=nowhere, check=True)
