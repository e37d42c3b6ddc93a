"""Bridge Base Online's LIN: `key|value|` pairs, from one table or a vugraph match."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ..auction import parse_call
from ..cards import SUITS, BridgeError, parse_card, parse_holding
from ..game import HIDDEN, Board, Game, whole_deal
from .reader import BoardReader, Entry
from .record import Record

_PAIR = re.compile(r"([A-Za-z]{2})\s{0,9}\|([^|]*)\|")
_HOLDING = re.compile(r"([SHDC])([^SHDC]*)")
_CALL = re.compile(r"[1-7](?:NT?|[CDHS])|PASS|XX|[^\s!-]")
_VULNERABILITY = {"n": 1, "e": 2, "b": 3}
_DEALERS = {"1": 2, "2": 3, "3": 0, "4": 1}

Pairs = dict[str, list[str]]


@dataclass(frozen=True)
class LinReader(BoardReader):
    def entries(self, text: str) -> Iterator[Entry]:
        boards: list[Pairs] = [{}]
        for key, value in _PAIR.findall(text.replace("\r", "").replace("\n", "")):
            key = key.lower()
            if key in ("qx", "md") and "md" in boards[-1]:
                boards.append({})
            boards[-1].setdefault(key, []).append(value.strip())
        for pairs in boards:
            if "md" in pairs:
                digits = re.search(r"[0-9]+", pairs.get("qx", pairs.get("ah", [""]))[-1])
                number = digits[0] if digits else "?"
                yield number, partial(_replay, number, pairs)


def _replay(number: str, pairs: Pairs) -> Record:
    deal = pairs["md"][0].upper()
    if deal[:1] not in _DEALERS:
        raise BridgeError("the deal is impossible: it names no dealer")
    south, west, north, east = [*map(_hand, deal[1:].split(",")), HIDDEN, HIDDEN, HIDDEN][:4]
    vulnerability = _VULNERABILITY.get(pairs.get("sv", [""])[-1].lower(), 0)
    hands = whole_deal([north, east, south, west])
    game = Game(Board(number, _DEALERS[deal[0]], vulnerability, hands))
    for call in _CALL.findall(" ".join(pairs.get("mb", [])).upper()):
        if not game.bidding:
            raise BridgeError("a call is illegal: the auction goes on after three passes")
        game.move(parse_call(call))
    for card in filter(None, pairs.get("pc", [])):
        if game.bidding:
            raise BridgeError("the contract is unknown: cards follow an unfinished auction")
        game.move(parse_card(card))
    claims = {str(tricks): tricks for tricks in range(14)}
    return Record.of(game, claims.get(pairs.get("mc", [""])[-1]))


def _hand(text: str) -> int:
    held = dict(_HOLDING.findall(text.replace(" ", "")))
    return sum(parse_holding(ranks) << 13 * SUITS.index(suit) for suit, ranks in held.items())
