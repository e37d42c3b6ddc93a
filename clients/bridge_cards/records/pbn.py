"""Portable Bridge Notation, as championships and bridge programs really write it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

from ..auction import CALL_NAMED, PASS, Contract, parse_call
from ..cards import CARD_NAMED, SEAT_NAMED, BridgeError, parse_card, parse_holding, parse_seat
from ..game import HIDDEN, Board, Game, whole_deal
from .reader import BoardReader, Entry
from .record import Record

_TAG = r'\[[ \t]*(\w+)[ \t]*"([^"\n]{0,1000}+[^\n]{0,1000}?)"[ \t]*\]'
# A tag is matched too, so that a brace or a semicolon in a name opens no comment.
_TOKEN = re.compile(rf"{_TAG}|\{{[^}}]*\}}?|[;%][^\n]*|(\n[ \t]*(?=\n))")
_ANNOTATION = re.compile(r"=\d+=|\$\d+|[!?]+|\^\w?|\x1a")
_CONTRACT = re.compile(r"([1-7](?:NT?|[CDHS])) *(X{0,2})")
_RESULT = re.compile(r"\^?(NS|EW)? *([0-9]{1,2})(?: +(?:NS|EW) *[0-9]+)?")
_VULNERABILITY = {"NONE": 0, "LOVE": 0, "-": 0, "NS": 1, "EW": 2, "ALL": 3, "BOTH": 3}
_SECTIONS = {"auction": "calls", "play": "cards"}

_holding = lru_cache(maxsize=2**14)(parse_holding)


@dataclass(frozen=True)
class PbnReader(BoardReader):
    def entries(self, text: str) -> Iterator[Entry]:
        for tags in games_in(text):
            yield tags.get("board", "?"), partial(_replay, tags)


def games_in(text: str) -> Iterator[dict[str, str]]:
    """Each game's tags by lower-case name. `calls` and `cards` hold its two sections."""
    text = text.replace("\r\n", "\n").replace("\r", "\n") + "\n\n"
    tags: dict[str, str] = {}
    earlier: dict[str, str] = {}
    standing: dict[str, str] = {}  # `##value` holds for later games too
    section, end = None, 0
    for token in _TOKEN.finditer(text):
        if section:
            tags[section] = f"{tags.get(section, '')} {text[end : token.start()]}"
        end = token.end()
        name, value, blank_line = token.groups()
        name = name and name.lower()
        if blank_line or (name in ("event", "board", "deal") and name in tags):
            if "deal" in tags:
                yield standing | tags
            tags, section = {}, None
        if name and name != "note":
            if value in ("#", "##"):
                value = earlier.get(name, "")
            elif value.startswith("##"):
                value = standing[name] = value[2:]
            tags[name] = earlier[name] = value
            section = _SECTIONS.get(name)
    if "deal" in tags:  # in a comment that was never closed
        yield standing | tags


def board_of(tags: dict[str, str]) -> Board:
    first, _, listed = tags["deal"].partition(":")
    hands = [_hand(text) for text in listed.split()]
    start = SEAT_NAMED.get(first.strip().upper())
    if len(hands) != 4 or start is None:
        raise BridgeError("the deal is impossible: it does not list four hands")
    dealer = SEAT_NAMED.get(tags.get("auction", "").upper())
    if dealer is None:
        dealer = SEAT_NAMED.get(tags.get("dealer", "").upper(), 0)
    vulnerability = _VULNERABILITY.get(tags.get("vulnerable", "").upper(), 0)
    deal = whole_deal(hands[-start:] + hands[:-start])
    return Board(tags.get("board", "?"), dealer, vulnerability, deal)


def _hand(text: str) -> int:
    if text == "-":
        return HIDDEN
    suits = text.split(".")
    if len(suits) != 4:
        raise BridgeError(f"the deal is impossible: {text!r:.30} is not four suits")
    spades, hearts, diamonds, clubs = map(_holding, suits)
    return spades << 39 | hearts << 26 | diamonds << 13 | clubs


def _replay(tags: dict[str, str]) -> Record:
    board, stated = board_of(tags), _stated_contract(tags)
    game, rows = Game(board), _words(tags.get("cards", ""))
    _bid(game, _words(tags.get("calls", "")))
    if game.bidding and rows:
        if stated is None:
            raise BridgeError("the contract is unknown: cards follow an unfinished auction")
        game = Game(board, stated)
    contract = game.contract
    if contract is None:
        return Record.of(game)
    if stated is not None and stated.bid != contract.bid:
        raise BridgeError(f"the auction does not reach the contract: {contract}, not {stated}")
    if rows:
        _play(game, parse_seat(tags.get("play", "")), rows)
    return Record.of(game, _result(tags.get("result", ""), contract))


def _words(section: str) -> list[str]:
    """Up to the star that marks a claim."""
    return _ANNOTATION.sub(" ", section.partition("*")[0]).upper().split()


def _bid(game: Game, words: list[str]) -> None:
    for word in words:
        if not game.bidding or word == "+" or (word == "-" and game.calls):
            break
        if word == "AP":
            while game.bidding:
                game.move(PASS)
        elif word != "-":
            game.move(parse_call(word))
    unused = words[len(game.calls) :]
    if (
        not game.bidding
        and "-" not in words
        and any(CALL_NAMED.get(w, PASS) != PASS for w in unused)
    ):
        raise BridgeError("a call is illegal: the auction goes on after three passes")


def _play(game: Game, first: int, words: list[str]) -> None:
    """A row is a trick in fixed columns from `first`, whoever led to it."""
    if first != game.turn:
        raise BridgeError("the wrong player leads: the Play tag is not on declarer's left")
    words = [*words, *"-" * 8]
    for played in range(52):
        word = words[played // 4 * 4 + (game.turn - first) % 4]
        card = CARD_NAMED.get(word)
        if card is None and word in ("-", "--", "+"):
            return
        game.move(parse_card(word) if card is None else card)


def _stated_contract(tags: dict[str, str]) -> Contract | None:
    found = _CONTRACT.fullmatch(tags.get("contract", "").strip().upper())
    declarer = SEAT_NAMED.get(tags.get("declarer", "").lstrip("^").upper())
    if found is None or declarer is None:
        return None
    return Contract(parse_call(found[1]), declarer, len(found[2]))


def _result(text: str, contract: Contract) -> int | None:
    found = _RESULT.fullmatch(text.strip().upper())
    if found is None or int(found[2]) > 13:
        return None
    defenders = "NS" if contract.declarer % 2 else "EW"
    return 13 - int(found[2]) if found[1] == defenders else int(found[2])
