"""The results of a match."""

from collections.abc import Sequence

from brain import Outcome

from ..cards import SEATS
from ..game import Game
from ..records.writing import PbnWriter


class Scoresheet:
    def __init__(self, writer: PbnWriter | None) -> None:
        self._writer = writer
        self._results: list[Outcome] = []

    def add(self, game: Game, players: Sequence[str]) -> None:
        if self._writer is not None:
            self._writer.write(game, players)
        contract = game.contract
        tricks = game.tricks[contract.declarer % 2] if contract else None
        self._results.append(
            {
                "board": game.board.number,
                "contract": str(contract or "Pass"),
                "declarer": contract and SEATS[contract.declarer],
                "tricks": tricks,
                "made": contract and game.tricks[contract.declarer % 2] >= contract.target,
                "north_south_score": game.score,
            }
        )

    def outcome(self) -> Outcome:
        fates = [result["made"] for result in self._results]
        return {
            "boards": len(fates),
            "passed_out": fates.count(None),
            "contracts_made": fates.count(True),
            "contracts_failed": fates.count(False),
            "north_south_score": sum(result["north_south_score"] for result in self._results),
            "results": self._results,
        }
