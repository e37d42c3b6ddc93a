"""Bridge Base Online's LIN: `key|value|` pairs, from one table, a link or a vugraph match."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from urllib.parse import unquote

from ..auction import parse_call
from ..cards import SUITS, BridgeError, parse_card, parse_holding
from ..game import HIDDEN, Board, Game, whole_deal
from .reader import BoardReader, Entry
from .record import Record

_PAIR = re.compile(r"([A-Za-z]{2})\s{0,9}\|([^|]*)(?:\||$)")
_HOLDING = re.compile(r"([SHDC])([^SHDC]*)")
_CALL = re.compile(r"[1-7](?:NT?|[CDHS])|PASS|XX|[^\s!*-]")
_VULNERABILITY = {"n": 1, "e": 2, "b": 3}
_DEALERS = {"1": 2, "2": 3, "3": 0, "4": 1}
_MOVES = frozenset(("mb", "pc"))
_OPENINGS = frozenset(("qx", "md"))
_LABELS = ("ah", "sv")
"""A board's heading and vulnerability, which may stand before its deal, after it, or last."""

type Pairs = dict[str, list[str]]


@dataclass(frozen=True)
class LinReader(BoardReader):
    def entries(self, text: str) -> Iterator[Entry]:
        deals: dict[str, Pairs] = {}
        for pairs in _tables(_pairs(text)):
            digits = re.search(r"[0-9]+", pairs.get("qx", pairs.get("ah", [""]))[-1])
            number = digits[0] if digits else "?"
            if "md" not in pairs and _MOVES.isdisjoint(pairs):
                continue
            if "md" not in pairs:  # a second table of a board
                pairs = deals.get(number, {}) | pairs
            deals[number] = {key: pairs[key] for key in ("md", "sv") if key in pairs}
            calls = _CALL.findall(" ".join(pairs.get("mb", [])).upper())
            cards = list(filter(None, pairs.get("pc", [])))
            replay = partial(_replay, number, pairs, calls, cards)
            yield Entry(number, len(calls), len(cards), replay)


def _pairs(text: str) -> list[tuple[str, str]]:
    """A link has its commas and spaces percent-encoded, and may have its bars so too."""
    lines = (line if "|" in line else unquote(line) for line in re.split("[\r\n]", text))
    return [(key.lower(), unquote(value).strip()) for key, value in _PAIR.findall("".join(lines))]


def _tables(pairs: list[tuple[str, str]]) -> list[Pairs]:
    """A label between two tables is the first's if that lacks it and the writer puts it last."""
    play = _MOVES | _OPENINGS
    put_last = set(takewhile(lambda key: key not in play, (key for key, _ in reversed(pairs))))
    table: Pairs = {}
    tables, waiting = [table], dict(table)
    for key, value in pairs:
        played = not _MOVES.isdisjoint(table)
        if key in _LABELS and (key in table or (played and key not in put_last)):
            waiting[key] = [value]
            continue
        if key in _OPENINGS and ("md" in table or (played and "qx" in (key, *table))):
            tables.append(table := {})
        if key in play:
            table |= waiting
            waiting = {}
        table.setdefault(key, []).append(value)
    table |= waiting
    return tables


def _replay(number: str, pairs: Pairs, calls: list[str], cards: list[str]) -> Record:
    if "md" not in pairs:
        raise BridgeError("the deal is missing: it has no md")
    deal = pairs["md"][0].upper()
    if deal[:1] not in _DEALERS:
        raise BridgeError("the deal is impossible: it names no dealer")
    south, west, north, east = [*map(_hand, deal[1:].split(",")), HIDDEN, HIDDEN, HIDDEN][:4]
    vulnerability = _VULNERABILITY.get(pairs.get("sv", [""])[-1].lower(), 0)
    hands = whole_deal([north, east, south, west])
    game = Game(Board(number, _DEALERS[deal[0]], vulnerability, hands))
    for call in calls:
        if not game.bidding:
            raise BridgeError("a call is illegal: the auction goes on after three passes")
        game.move(parse_call(call))
    for card in cards:
        if game.bidding:
            raise BridgeError("the contract is unknown: cards follow an unfinished auction")
        game.move(parse_card(card))
    claims = {str(tricks): tricks for tricks in range(14)}
    return Record.of(game, claims.get(pairs.get("mc", [""])[-1]))


def _hand(text: str) -> int:
    held = dict(_HOLDING.findall(text.replace(" ", "")))
    return sum(parse_holding(ranks) << 13 * SUITS.index(suit) for suit, ranks in held.items())
