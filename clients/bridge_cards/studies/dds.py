"""DDS, Bo Haglund's double-dummy solver, through its shared library.

The structures are those of its header, dll.h. It counts suits from spades, and ranks from 2.
"""

import sys
from collections.abc import Sequence
from ctypes import CDLL, Structure, byref, c_int, c_uint, create_string_buffer
from ctypes.util import find_library
from functools import cache

from brain import SettingError

from ..cards import NOTRUMP, SPADES, BridgeError, holdings
from ..game import Game

_NO_FAULT = 1
_MOST_TRICKS, _ONE_CARD, _ALWAYS_SEARCH, _THREAD = -1, 1, 1, 0
_ANALYSED_CARDS = 48  # the last trick leaves no choice


class _Deal(Structure):
    _fields_ = (
        ("trump", c_int),
        ("first", c_int),
        ("currentTrickSuit", c_int * 3),
        ("currentTrickRank", c_int * 3),
        ("remainCards", c_uint * 4 * 4),
    )


class _FutureTricks(Structure):
    _fields_ = (
        ("nodes", c_int),
        ("cards", c_int),
        ("suit", c_int * 13),
        ("rank", c_int * 13),
        ("equals", c_int * 13),
        ("score", c_int * 13),
    )


class _PlayTrace(Structure):
    _fields_ = (("number", c_int), ("suit", c_int * 52), ("rank", c_int * 52))


class _SolvedPlay(Structure):
    _fields_ = (("number", c_int), ("tricks", c_int * 53))


@cache
def library() -> CDLL:
    name = find_library("dds")
    if name is None:
        raise SettingError(
            "double-dummy analysis needs the DDS library. On Debian or Ubuntu, run "
            "`sudo apt install libdds0`. Elsewhere, build https://github.com/dds-bridge/dds."
        )
    dds = CDLL(name)
    dds.SetMaxThreads(1)  # this also sets it up, which not every build does on loading
    if sys.platform == "linux" and hasattr(libc := CDLL(None), "on_exit"):
        # DDS 2.9 frees its memory twice as a process ends, and crashes. So once Python has
        # finished, the process leaves with its own status, before the library's turn comes.
        libc.on_exit(libc._exit, None)
    return dds


def best_card(game: Game) -> tuple[int, int]:
    """A best card, and the tricks still to come for the side that plays it."""
    found = _FutureTricks()
    how = _MOST_TRICKS, _ONE_CARD, _ALWAYS_SEARCH
    _check(library().SolveBoard(_deal(game), *how, byref(found), _THREAD))
    return 13 * (SPADES - found.suit[0]) + found.rank[0] - 2, found.score[0]


def tricks_possible(start: Game, cards: Sequence[int]) -> list[int]:
    """Declarer's tricks in all with perfect play after each card, from the opening lead on."""
    cards, found = cards[:_ANALYSED_CARDS], _SolvedPlay()
    play = _PlayTrace(len(cards), *_suits_and_ranks(cards))
    _check(library().AnalysePlayBin(_deal(start), play, byref(found), _THREAD))
    return list(found.tricks[1 : found.number])


def _deal(game: Game) -> _Deal:
    assert game.contract is not None
    strain = game.contract.strain
    trump = strain if strain == NOTRUMP else SPADES - strain
    hands = (tuple(held << 2 for held in holdings(game.hand(seat))[::-1]) for seat in range(4))
    leader = (game.turn - len(game.trick)) % 4
    return _Deal(trump, leader, *_suits_and_ranks(game.trick), tuple(hands))


def _suits_and_ranks(cards: Sequence[int]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    return tuple(SPADES - card // 13 for card in cards), tuple(card % 13 + 2 for card in cards)


def _check(code: int) -> None:
    if code != _NO_FAULT:
        message = create_string_buffer(80)
        library().ErrorMessage(code, message)
        raise BridgeError(f"DDS cannot solve the deal: {message.value.decode()}.")
