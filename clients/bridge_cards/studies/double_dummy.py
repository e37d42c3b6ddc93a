"""Tricks lost against double-dummy play, which sees all four hands."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from statistics import fmean, stdev

from brain import Agent, Outcome, track

from ..game import Game
from ..records.record import Record
from ..table.brains import Brain
from ..table.player import Player, play_board
from .dds import best_card, tricks_possible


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
        possible = best_card(game)[1]  # it is dummy's turn, and no trick is complete
        play_board(game, [declarer if at == seat else defence for at in range(4)])
        won, target = game.tricks[seat % 2], game.contract.target
        losses.append(_Losses(possible - won, 0, 26, won >= target, possible >= target))
    return _summary(losses)


class _Perfect(Player):
    name = "double dummy"

    def choose(self, game: Game) -> int:
        legal = game.legal()
        return legal[0] if len(legal) == 1 else best_card(game)[0]


def _losses(record: Record) -> _Losses:
    contract = record.contract
    assert contract is not None
    possible = tricks_possible(Game(record.board, contract), record.cards)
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
