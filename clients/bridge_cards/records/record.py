"""A board as it was played, small enough to keep a hundred thousand of."""

from dataclasses import dataclass

from ..auction import Contract
from ..cards import BridgeError
from ..game import Board, Game


@dataclass(frozen=True, slots=True)
class Record:
    board: Board
    contract: Contract | None
    calls: bytes
    """Empty where only the contract was written down."""
    cards: bytes
    """In the order played, up to a claim."""
    actors: bytes
    """The seat that decided each call, and then each card."""
    tricks: int | None
    """Declarer's, if known."""

    @classmethod
    def of(cls, game: Game, claimed: int | None = None) -> Record:
        """A game's moves so far, with declarer's tricks in all if it ended in a claim."""
        actors = [(game.board.dealer + at) % 4 for at in range(len(game.calls))]
        contract = game.contract
        if contract is not None:
            declarer, dummy = contract.declarer, contract.dummy
            actors += [declarer if seat == dummy else seat for seat in game.players]
            won, lost = game.tricks[declarer % 2], game.tricks[1 - declarer % 2]
            if claimed is not None and not won <= claimed <= 13 - lost:
                raise BridgeError(
                    f"the play does not give the result: declarer wins {won} tricks and loses "
                    f"{lost}, and the result is {claimed}"
                )
            claimed = won if game.over else claimed
        return cls(
            game.board, contract, bytes(game.calls), bytes(game.cards), bytes(actors), claimed
        )

    @property
    def made(self) -> bool | None:
        if self.contract is None or self.tricks is None:
            return None
        return self.tricks >= self.contract.target

    def start(self) -> Game:
        """The game before its first move."""
        return Game(self.board, None if self.calls else self.contract)
