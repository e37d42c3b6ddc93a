"""An agent in a seat: playing there, or watching an expert who does."""

from collections.abc import Iterator

from brain import Action, Agent, LiveEpisode, LocalAgent, SchemaError, require_fit

from ..auction import CALLS
from ..cards import CARDS
from ..describing.turns import MERGED_CARDS, Style, meta_of
from ..game import Game
from .bots import Simple
from .player import Player


def require_bridge(agent: Agent) -> None:
    features = Style.of(agent.profile.meta).features
    require_fit(agent.profile, "bridge", features, dict.fromkeys([*CALLS, *CARDS, *MERGED_CARDS]))
    if (client := agent.profile.meta.get("client", "bridge")) != "bridge":
        raise SchemaError(f"the model plays {client!r:.40}. Train one on bridge traces.")


class _Seated(Player):
    """An episode lasts a board, and holds one seat's decisions."""

    def __init__(self, agent: Agent, seat: int, seeds: Iterator[int], style: Style) -> None:
        self._agent, self._seat, self._seeds, self._style = agent, seat, seeds, style
        self._open: LiveEpisode | None = None

    def _episode(self, game: Game) -> LiveEpisode:
        if self._open is None:
            board = game.board
            meta = meta_of(board, self._seat, self._style)
            self._open = self._agent.episode(seed=next(self._seeds), meta=meta, group=board.key)
        return self._open

    def end(self, game: Game) -> None:
        episode, self._open = self._open, None
        if episode is not None:
            episode.end()


class Brain(_Seated):
    """The simple bot stands in for the calls, or the cards, of a model that has learned none."""

    def __init__(self, agent: Agent, seat: int, seeds: Iterator[int], name: str = "brain") -> None:
        require_bridge(agent)
        super().__init__(agent, seat, seeds, Style.of(agent.profile.meta))
        self.name = name
        learned = {action in CALLS for action in agent.profile.actions}
        self._bidding_unknown = None if len(learned) != 1 else not learned.pop()

    def choose(self, game: Game) -> int:
        if game.bidding is self._bidding_unknown:
            return Brain(LocalAgent(Simple()), self._seat, self._seeds).choose(game)
        action = self._episode(game).decide(self._style.turn(game)).action
        return self._style.moves(game)[action.name]


class Watched(_Seated):
    """A person or an outside robot, whose moves the agent takes for an expert's."""

    def __init__(self, expert: Player, agent: Agent, seat: int, seeds: Iterator[int]) -> None:
        require_bridge(agent)
        style = Style.of(agent.profile.meta)
        # Exact cards lose nothing, but a model of the paper's percept can follow no other.
        super().__init__(agent, seat, seeds, style if style.paper else Style())
        self._expert, self.name = expert, expert.name

    def begin(self, game: Game) -> None:
        self._expert.begin(game)

    def choose(self, game: Game) -> int:
        move = self._expert.choose(game)
        if not (game.bidding and self._style.paper):
            name = CALLS[move] if game.bidding else self._style.card_names[move]
            self._episode(game).watch(self._style.turn(game, name), Action(name))
        return move

    def follow(self, game: Game, actor: int) -> None:
        self._expert.follow(game, actor)

    def end(self, game: Game) -> None:
        super().end(game)
        self._expert.end(game)
