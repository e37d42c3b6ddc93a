from contextlib import suppress
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.clients.bridge_cards.auction import CALLS
from brain.clients.bridge_cards.cards import CARDS, BridgeError, hand_text
from brain.clients.bridge_cards.records.lin import LinReader
from brain.clients.bridge_cards.records.record import Record
from tests.clients.bridge_cards.helpers import SEEDS, accounted_for, held_by, random_game, scripted

TABLE = (
    "pn|Smith, J,w,n,e|md|3S678H9TJDJQKACQKA,S543H8765DT987C76,SAKQ2H432D32C5432,|ah|Board 1|sv|o|"
    "nt|hello|mb|p|mb|p|mb|1N!|an|15-17|mb|d|mb|r|mb|ppp|pc|h5|pc|H2|pc|HA|mc|9|"
)


def records(text):
    return [entry.replay() for entry in LinReader().entries(text)]


def lin_text(game):
    board = game.board
    hands = [hand_text(board.hands[seat]).split(".") for seat in (2, 3, 0, 1)]
    deal = ",".join("S{}H{}D{}C{}".format(*hand) for hand in hands)
    return (
        f"qx|o{board.number}|md|{'3412'[board.dealer]}{deal}|sv|{'oneb'[board.vulnerability]}|"
        + "".join(f"mb|{CALLS[call]}|" for call in game.calls)
        + "".join(f"pc|{CARDS[card]}|" for card in game.cards)
    )


def test_a_table_with_a_hand_left_out_and_a_claim_in_mid_trick():
    assert records(TABLE) == [Record.of(scripted("P P 1NT X XX P P P H5 H2 HA"), 9)]


@given(SEEDS, st.integers(1, 80))
def test_a_match_reads_back_wherever_its_lines_break(seed, width):
    games = [random_game(seed), random_game(seed + 1, cards=seed % 52)]
    text = "vg|final|rs|,,|" + "".join(map(lin_text, games))
    broken = "\r\n".join(text[at : at + width] for at in range(0, len(text), width))
    assert records(broken) == [Record.of(game) for game in games]


@given(st.integers(0, 9), st.integers(0, 9), st.text("|,mdpcbSH19\xb2", max_size=5))
def test_damage_is_read_or_refused_with_a_reason(at, cut, junk):
    for start in range(at, len(TABLE), 10):
        with suppress(BridgeError):
            for record in records(TABLE[:start] + junk + TABLE[start + cut :]):
                assert [hand.bit_count() for hand in record.board.hands] == [13] * 4


@pytest.mark.parametrize("safe", ["|", ""])
def test_a_link_reads_as_its_file(safe):
    link = f"https://example.org/handviewer.html?lin={quote(TABLE, safe)}\n"
    assert records(link * 2) == records(TABLE) * 2


@given(SEEDS, st.permutations(["ah", "sv", "md", "moves"]))
def test_tags_count_wherever_the_writer_puts_them(seed, order):
    games, text = [random_game(seed + more, cards=5) for more in range(3)], ""
    order = order if order.index("md") < order.index("moves") else order[::-1]
    for game in games:
        _, number, _, deal, _, vulnerable, moves = lin_text(game).split("|", 6)
        tags = {"ah": f"Board {number[1:]}", "sv": vulnerable, "md": deal}
        text += "".join(f"{key}|{tags[key]}|" if key in tags else moves for key in order)
    assert records(text) == [Record.of(game) for game in games]


@given(st.lists(SEEDS, max_size=4))
def test_every_table_call_and_card_is_kept_or_reported(tmp_path_factory, seeds):
    games = [random_game(seed, cards=seed % 53) for seed in [1, *seeds]]
    mishaps = [("", ""), ("", ""), ("md|", "xx|"), ("pc|S", "pc|H"), ("mb|1", "mb|7")]
    tables = (lin_text(g).replace(*mishaps[s % 5]) for g, s in zip(games, [1, *seeds], strict=True))
    path = tmp_path_factory.mktemp("tables") / "match.lin"
    path.write_text("\n".join(tables))
    assert accounted_for(LinReader(), path) == held_by(games)


def test_a_revoke_is_refused():
    with pytest.raises(BridgeError, match="revokes"):
        records(TABLE.replace("pc|H2", "pc|D2"))


def test_a_real_vugraph_match_has_each_deal_twice(data):
    found = LinReader().records([data / "bridge" / "lin" / "usbf_sf_14502.lin"])
    assert len(found) == 2 * len({record.board.key for *_, record in found}) >= 30
