"""Tricks lost against double-dummy play, which sees all four hands. It needs endplay."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from statistics import fmean, stdev

from endplay.dds import analyse_play, solve_board
from endplay.dds.solve import SolveMode
from endplay.types import Deal, Denom
from endplay.types import Player as Seat

from brain import Agent, Outcome, track

from ..auction import STRAINS
from ..cards import CARD_NAMED, CARDS, RANKS, SEATS, SUITS, hand_text
from ..game import Game
from ..records.record import Record
from ..table.brains import Brain
from ..table.player import Player, play_board

_ANALYSED_CARDS = 48  # the last trick leaves no choice


@dataclass(frozen=True)
class _Losses:
    """Of one board: the tricks that each side gave away, counted from after the opening lead."""

    declarer: int
    defence: int
    decisions: int
    made: bool | None
    makeable: bool


def recorded_losses(records: Sequence[Record]) -> Outcome:
    """What the recorded players lost, over the cards that are on record."""
    return _summary([_losses(record) for record in track(records, "Analysing")])


def declarer_losses(agent: Agent, records: Sequence[Record]) -> Outcome:
    """The agent declares each contract, after its real auction and opening lead."""
    losses, seeds = [], count()
    for record in track(records, "Declaring"):
        game = record.start()
        for move in record.calls + record.cards[:1]:
            game.move(move)
        assert game.contract is not None
        seat = game.contract.declarer
        declarer, defence = Brain(agent, seat, seeds), _Perfect()
        possible = _best(game)[1]  # it is dummy's turn, and no trick is complete
        play_board(game, [declarer if at == seat else defence for at in range(4)])
        won, target = game.tricks[seat % 2], game.contract.target
        losses.append(_Losses(possible - won, 0, 26, won >= target, possible >= target))
    return _summary(losses)


class _Perfect(Player):
    name = "double dummy"

    def choose(self, game: Game) -> int:
        legal = game.legal()
        return legal[0] if len(legal) == 1 else _best(game)[0]


def _best(game: Game) -> tuple[int, int]:
    """A best card, and the tricks still to come for the side that plays it."""
    card, tricks = next(iter(solve_board(_deal(game), SolveMode.OptimalOne)))
    # endplay counts suits from spades, and ranks as bits from 4.
    return CARD_NAMED[SUITS[3 - card.suit] + RANKS[int(card.rank).bit_length() - 3]], tricks


def _deal(game: Game) -> Deal:
    assert game.contract is not None
    trick = game.trick
    leader = (game.turn - len(trick)) % 4
    hands = [game.hand(seat) for seat in range(4)]
    for place, card in enumerate(trick):
        hands[(leader + place) % 4] |= 1 << card
    deal = Deal("N:" + " ".join(map(hand_text, hands)))
    deal.first, deal.trump = Seat.find(SEATS[leader]), Denom.find(STRAINS[game.contract.strain])
    for card in trick:
        deal.play(CARDS[card])
    return deal


def _losses(record: Record) -> _Losses:
    contract, cards = record.contract, record.cards[:_ANALYSED_CARDS]
    assert contract is not None
    before = _deal(Game(record.board, contract))
    possible = list(analyse_play(before, [CARDS[card] for card in cards]))[1:]
    changes = [after - now for now, after in pairwise(possible)]
    return _Losses(
        declarer=-sum(change for change in changes if change < 0),
        defence=sum(change for change in changes if change > 0),
        decisions=record.actors[len(record.calls) :].count(contract.declarer),
        made=record.made,
        makeable=possible[0] >= contract.target,
    )


def _summary(boards: Sequence[_Losses]) -> Outcome:
    lost = [board.declarer for board in boards]
    return {
        "deals": len(boards),
        "declarer_tricks_lost": fmean(lost),
        "standard_error": stdev(lost) / len(lost) ** 0.5 if len(lost) > 1 else None,
        "defence_tricks_lost": fmean(board.defence for board in boards),
        "declarer_cards_a_deal": fmean(board.decisions for board in boards),
        "contracts_made": sum(bool(board.made) for board in boards),
        "contracts_makeable": sum(board.makeable for board in boards),
    }
