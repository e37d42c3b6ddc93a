"""Lawful games to test with."""

import re
from random import Random
from unittest import TestCase

from hypothesis import strategies as st

from brain import LocalAgent
from brain.clients.bridge_cards.auction import PASS, parse_call
from brain.clients.bridge_cards.cards import parse_card
from brain.clients.bridge_cards.client import BridgeClient
from brain.clients.bridge_cards.game import Board, Game
from brain.clients.bridge_cards.records.pbn import board_of
from brain.clients.bridge_cards.table.bots import Simple

SEEDS = st.integers(0, 10**6)

DEAL = "N:AKQ2.432.32.5432 JT9.AKQ.654.JT98 876.JT9.AKQJ.AKQ 543.8765.T987.76"


def scripted(moves="", deal=DEAL):
    """North deals, and then these calls and cards are made."""
    game = Game(board_of({"deal": deal, "board": "1"}))
    for word in moves.split():
        game.move(parse_call(word) if game.bidding else parse_card(word))
    return game


def random_game(seed, cards=52):
    """An auction with a contract, and so many cards."""
    chance = Random(seed)
    game = Game(Board.dealt(seed % 16 + 1, seed))
    while game.bidding:
        legal = game.legal()
        game.move(chance.choice(legal[:8] + [PASS] * 8) if game.calls else chance.randrange(8))
    while len(game.cards) < cards:
        game.move(chance.choice(game.legal()))
    return game


def replayed(game, board, moves=None):
    """The first moves of a game, made again on this board."""
    again = Game(board)
    for move in (game.calls + game.cards)[:moves]:
        again.move(move)
    return again


def match(policy=None, seed=1, **options):
    return BridgeClient().play(LocalAgent(policy or Simple()), options, seed=seed)


def held_by(games):
    return len(games), sum(len(g.calls) for g in games), sum(len(g.cards) for g in games)


def accounted_for(reader, path):
    """The boards, calls and cards that a reader keeps of a file, plus those that it reports."""
    with TestCase().assertLogs("brain.clients") as logs:
        kept = held_by([record for *_, record in reader.records([path])])
    said = " ".join(line for line in logs.output if line.startswith("WARNING"))
    reported = (re.findall(rf"(\d+) {thing}s?\b", said) for thing in ("board", "call", "card"))
    return tuple(n + sum(map(int, more)) for n, more in zip(kept, reported, strict=True))
