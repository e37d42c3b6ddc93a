"""Portable Bridge Notation, as championships and bridge programs really write it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import takewhile

from ..auction import CALL_NAMED, PASS, Contract, contract_of, has_ended, last_bid, parse_call
from ..cards import CARD_NAMED, SEAT_NAMED, SEATS, BridgeError, parse_card, parse_holding
from ..game import HIDDEN, Board, Game, whole_deal
from .pbn_syntax import Tags, tables_in, words_in
from .reader import BoardReader, Entry
from .record import Record

_CONTRACT = re.compile(r"([1-7](?:NT?|[CDHS])) *(X{0,2})")
_IRREGULARITY = re.compile(r"\^\w?")
_RESULT = re.compile(r"\^?(NS|EW)? *([0-9]{1,2})(?: +(?:NS|EW) *[0-9]+)?")
_VULNERABILITY = {
    **dict.fromkeys(("NONE", "LOVE", "NEITHER", "NIL", "0", "?", ""), 0),
    **{"NS": 1, "EW": 2, "ALL": 3, "BOTH": 3},
}
_GAPS = frozenset(("-", "--", "+", "*"))
"""In place of a move: it is unknown, it is still to come, or none follows."""

_holding = lru_cache(maxsize=2**14)(parse_holding)


@dataclass(frozen=True)
class PbnReader(BoardReader):
    def entries(self, text: str) -> Iterator[Entry]:
        for tags in tables_in(text):
            calls = _spelt_out(words_in(tags.get("calls", "")))
            cards = words_in(tags.get("cards", ""))
            replay = partial(_replay, tags, calls, cards)
            yield Entry(tags.get("board", "?"), _moves_in(calls), _moves_in(cards), replay)


def _spelt_out(calls: list[str]) -> list[str]:
    """With the passes that AP, or all pass, stands for."""
    if "AP" not in calls:
        return calls
    at = calls.index("AP")
    made = [CALL_NAMED[word] for word in calls[:at] if word in CALL_NAMED]
    passes = next(count for count in range(5) if has_ended(made + [PASS] * count))
    return [*calls[:at], *["PASS"] * passes, *calls[at + 1 :]]


def _moves_in(words: list[str]) -> int:
    return len([word for word in words if word not in _GAPS and word[0] != "^"])


def board_of(tags: Tags, dashes: int = 0) -> Board:
    """`dashes` stand for the seats between the one in the Auction tag and the dealer."""
    if "deal" not in tags:
        raise BridgeError("the deal is missing: no earlier table has this board's number")
    first, _, listed = tags["deal"].partition(":")
    hands = [_hand(text) for text in listed.split()]
    start = SEAT_NAMED.get(first.strip().upper())
    if len(hands) != 4 or start is None:
        raise BridgeError("the deal is impossible: it does not list four hands")
    vulnerable = tags.get("vulnerable", "")
    vulnerability = _VULNERABILITY.get(re.sub("[-/ ]", "", vulnerable).upper())
    if vulnerability is None:
        raise BridgeError(f"the vulnerability is unreadable: {vulnerable!r:.20}")
    deal = whole_deal(hands[-start:] + hands[:-start])
    return Board(tags.get("board", "?"), _dealer(tags, dashes), vulnerability, deal)


def _dealer(tags: Tags, dashes: int) -> int:
    dealer, first = _seat(tags, "dealer"), _seat(tags, "auction")
    seats = {dealer, None if first is None else (first + dashes) % 4} - {None}
    if len(seats) != 1 and _moves_in(words_in(tags.get("calls", ""))):
        if seats:
            raise BridgeError("the dealer does not call first: Dealer and Auction differ")
        raise BridgeError("the dealer is unknown: neither Dealer nor Auction names a seat")
    return dealer if dealer is not None else next(iter(seats), None) or 0


def _seat(tags: Tags, name: str) -> int | None:
    return SEAT_NAMED.get(tags.get(name, "").strip().upper())


def _hand(text: str) -> int:
    if text == "-":
        return HIDDEN
    suits = text.split(".")
    if len(suits) != 4:
        raise BridgeError(f"the deal is impossible: {text!r:.30} is not four suits")
    spades, hearts, diamonds, clubs = map(_holding, suits)
    return spades << 39 | hearts << 26 | diamonds << 13 | clubs


def _replay(tags: Tags, calls: list[str], cards: list[str]) -> Record:
    for part in ("calls", "cards", "declarer"):
        if mark := _IRREGULARITY.search(tags.get(part, "")):
            raise BridgeError(f"an irregularity is marked: {mark[0]!r}")
    dashes = len(list(takewhile(lambda word: word == "-", calls)))
    board, stated = board_of(tags, dashes), _stated_contract(tags)
    game = _bid(board, calls[dashes:])
    if not game.bidding and _lacks_first_pass(game, tags):
        game = _bid(board, ["PASS", *calls[dashes:]])
    if game.bidding and _moves_in(cards[:1]):
        if stated is None:
            raise BridgeError("the contract is unknown: cards follow an unfinished auction")
        game = Game(board, stated)
    _check_contract(game, tags)
    if game.contract is None:
        return Record.of(game)
    _play(game, list(takewhile(lambda word: word != "*", cards)))
    result = tags.get("result", "").strip()
    tricks = _result(result, game.contract)
    if result.startswith("^") and tricks is not None:  # a director's ruling
        return replace(Record.of(game), tricks=tricks)
    return Record.of(game, tricks)


def _bid(board: Board, words: list[str]) -> Game:
    game = Game(board)
    for word in takewhile(lambda word: word not in _GAPS, words):
        if game.bidding:
            game.move(parse_call(word))
        elif CALL_NAMED.get(word, PASS) != PASS:
            raise BridgeError("a call is illegal: the auction goes on after three passes")
    return game


def _lacks_first_pass(game: Game, tags: Tags) -> bool:
    """Whether Declarer shows that the dealer's pass was not written down. Play alone cannot."""
    if _seat(tags, "declarer") is None or game.calls[:3] == [PASS] * 3:
        return False
    return contract_of([PASS, *game.calls], game.board.dealer) == _stated_contract(tags)


def _play(game: Game, words: list[str]) -> None:
    """A row is a trick in fixed columns from the opening leader, whoever led to it."""
    first, words = game.turn, [*words, *"-" * 8]
    for played in range(52):
        word = words[played // 4 * 4 + (game.turn - first) % 4]
        if word in _GAPS:
            return
        game.move(CARD_NAMED[word] if word in CARD_NAMED else parse_card(word))


def _check_contract(game: Game, tags: Tags) -> None:
    """Hold the auction to what the Contract, Declarer and Play tags say of it."""
    written, reached = tags.get("contract", "").strip().upper(), game.contract
    if found := _CONTRACT.fullmatch(written):
        bid, doubled = parse_call(found[1]), len(found[2])
        fits = last_bid(game.calls)[0] <= bid and game.bidding
        fits |= reached is not None and (reached.bid, reached.doubled) == (bid, doubled)
    else:
        fits = CALL_NAMED.get(written) != PASS or reached is None
    if not fits:
        found_instead = reached or "no contract"
        raise BridgeError(
            f"the auction does not reach the contract: {found_instead}, not {written}"
        )
    if reached is None:
        return
    if _seat(tags, "declarer") not in (None, reached.declarer):
        raise BridgeError(f"the auction has another declarer: {SEATS[reached.declarer]}")
    if _seat(tags, "play") not in (None, game.turn) and _moves_in(words_in(tags.get("cards", ""))):
        raise BridgeError("the wrong player leads: the Play tag is not on declarer's left")


def _stated_contract(tags: Tags) -> Contract | None:
    found = _CONTRACT.fullmatch(tags.get("contract", "").strip().upper())
    declarer, leader = _seat(tags, "declarer"), _seat(tags, "play")
    if declarer is None and leader is not None:
        declarer = (leader - 1) % 4
    if found is None or declarer is None:
        return None
    return Contract(parse_call(found[1]), declarer, len(found[2]))


def _result(text: str, contract: Contract) -> int | None:
    found = _RESULT.fullmatch(text.upper())
    if found is None or int(found[2]) > 13:
        return None
    defenders = "NS" if contract.declarer % 2 else "EW"
    return 13 - int(found[2]) if found[1] == defenders else int(found[2])
