import json

import pytest

import brain
from brain import BrainError, Reactive, SettingError, TraceError
from brain.clients.bridge_cards.cards import CARDS, BridgeError
from brain.clients.bridge_cards.records.files import boards_in
from brain.clients.bridge_cards.table.person import typed_move
from tests.clients.bridge_cards.helpers import DEAL, match, scripted


def test_a_clone_trained_on_pbn_plays_whole_boards_much_like_its_expert(cli, played, tmp_path):
    cli("train", played, "-o", "clone.brain")
    done = cli("play", "bridge", "--model", "clone.brain", "--boards", 2, "--json")
    assert json.loads(done.stdout)["boards"] == 2
    match(boards=3, seed=2, pbn=tmp_path / "new.pbn")
    clone, unseen = brain.load(tmp_path / "clone.brain"), brain.read(tmp_path / "new.pbn")
    result = brain.evaluate(unseen, model=clone, baselines=False).results[0]
    assert result.per_tag["forced"]["false"].accuracy > 0.6


@pytest.mark.parametrize(
    ("learner", "options"),
    [
        ("random", {}),
        ("tree", {"phase": "bid"}),
        ("tree", {"low_cards": "merged", "role": "defender", "phase": "play"}),
        ("random", {"view": "paper", "legal": False}),
    ],
)
def test_a_model_of_any_part_of_the_game_plays_lawful_boards(played, tmp_path, learner, options):
    model = brain.train(brain.read(played, options=options), learner)
    outcome = match(model, boards=2, east="random", pbn=tmp_path / "out.pbn")
    assert outcome["contracts_made"] + outcome["contracts_failed"] == 2
    assert len(brain.read(tmp_path / "out.pbn")) == 8


def test_a_policy_that_breaks_the_laws_is_stopped():
    with pytest.raises(BrainError, match="XX"):
        match(Reactive(lambda percept: "XX"), boards=1)


def test_the_seed_decides_the_match_and_a_file_can_give_the_deals(played):
    assert match(boards=2, deals=played, seed=5) == match(boards=2) != match(boards=2, seed=5)
    assert len(boards_in(played)) == 8


def test_mistakes_in_the_options_are_named(played):
    with pytest.raises(TraceError, match="no record is overwritten"):
        match(pbn=played)
    with pytest.raises(SettingError, match="--east 'simpel' is no file"):
        match(east="simpel")


def test_a_person_sees_only_their_cards_and_is_recorded_as_an_expert(cli, tmp_path):
    (tmp_path / "deal.pbn").write_text(f'[Board "1"]\n[Deal "{DEAL}"]\n')
    typed = "9x\n7nt\n2\nquit\n"
    done = cli("record", "bridge", "--deals", "deal.pbn", "-o", "mine", input=typed)
    assert "A call is unreadable" in done.stderr
    before_dummy = done.stderr.partition("is dummy")[0]
    assert "♦ A K Q J" in before_dummy
    assert "♠ A K Q 2" not in before_dummy
    assert "♠ A K Q 2" in done.stderr
    assert "♠ J T 9" not in done.stderr
    (episode,) = brain.read(tmp_path / "mine")
    assert (episode.meta["seat"], next(iter(episode.lessons()))) == ("South", "7NT")


@pytest.mark.parametrize("typed", ["ht", "10h", "♥10", "t"])
def test_a_card_may_be_typed_in_several_ways(typed):
    game = scripted("1S P P P HA")
    assert CARDS[typed_move(game, typed)] == "HT"
    with pytest.raises(BridgeError, match="choose among HJ HT H9"):
        typed_move(game, "DA")
