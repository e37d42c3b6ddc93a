"""What sits in a seat, and the one loop that plays a board."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from ..game import Game


class Player(ABC):
    """The game passed in may show every hand, so a player decides from `game.seen_by` its seat."""

    name: str

    def begin(self, game: Game) -> None:  # noqa: B027 (most players need not know)
        """A board has been dealt."""

    @abstractmethod
    def choose(self, game: Game) -> int:
        """A legal move, when this player is the game's actor."""

    def follow(self, game: Game, actor: int) -> None:  # noqa: B027
        """The game's latest move has just been decided by `actor`, who may be this player."""

    def end(self, game: Game) -> None:  # noqa: B027
        """The board is over, or has been broken off."""


def play_board(game: Game, players: Sequence[Player]) -> None:
    """One player may stand for several seats, and is then told everything once."""
    present = dict.fromkeys(players)
    try:
        for player in present:
            player.begin(game)
        while not game.over:
            actor = game.actor
            game.move(players[actor].choose(game))
            for player in present:
                player.follow(game, actor)
    finally:
        for player in present:
            player.end(game)
