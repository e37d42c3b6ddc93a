"""Small games that run in this process, and the one loop that plays them all."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import closing
from hashlib import blake2b
from statistics import fmean
from types import MappingProxyType
from typing import TYPE_CHECKING, ClassVar, Literal

from brain.core.action import Action
from brain.core.episode import Meta, Situation
from brain.core.policy import chance
from brain.runtime.agent import Agent, Profile, StopPlaying, Turn
from brain.runtime.client import Client, Options, Outcome, require_fit
from brain.support.progress import track

if TYPE_CHECKING:
    import click


class World(ABC):
    """One episode of a game. All its chance comes from the seed that it was made with."""

    actions: Collection[str]
    """The name of every action that it takes."""

    score: float = 0.0
    """The game's own measure of how well the episode has gone so far."""

    finished: bool = False

    meta: Meta = MappingProxyType({})
    """Plain data that stays the same all episode, such as the map."""

    @abstractmethod
    def sense(self) -> object:
        """A new percept, or a `Situation` where not every action is legal. It changes nothing."""

    @abstractmethod
    def step(self, action: Action) -> None: ...

    def scene(self) -> object:
        """Plain data that a drawing needs now, beyond the percept and `meta`."""
        return None

    def close(self) -> None:  # noqa: B027 (most worlds hold nothing open)
        """Let go of whatever it holds open."""


class WorldClient(Client):
    """A client that has only to make a `World`. It brings `--episodes` and `--steps`."""

    name: ClassVar[str]
    """The name that it is registered under."""

    measure: ClassVar[str] = "score"
    """What `World.score` counts."""

    episodes: ClassVar[int] = 20
    steps: ClassVar[int] = 1000

    @abstractmethod
    def world(self, seed: int, options: Options) -> World: ...

    def options(self, command: Literal["play", "record"]) -> Sequence[click.Option]:
        import click

        episodes = f"How many episodes to play.  [default: {self.episodes}]"
        steps = "The most steps in an episode."
        return [
            click.Option(["--episodes"], type=click.IntRange(1, 10**6), metavar="N", help=episodes),
            click.Option(
                ["--steps"], type=click.IntRange(1), metavar="N", default=self.steps, help=steps
            ),
        ]

    def schedule(self, options: Options, profile: Profile) -> Sequence[Options]:
        """The options of each episode. Override it to vary them, or to follow the model's meta."""
        episodes: int = options["episodes"] or self.episodes
        return [options] * episodes

    def play(self, agent: Agent, options: Options, *, seed: int) -> Outcome:
        runs = []
        schedule = self.schedule(self.with_defaults(options), agent.profile)
        for number, chosen in enumerate(track(schedule, f"Playing {self.name}")):
            own_seed = episode_seed(seed, number)
            with closing(self.world(own_seed, chosen)) as world:
                steps, stopped = self._play_episode(world, agent, own_seed, chosen["steps"])
                if steps or not stopped:
                    runs.append({"seed": own_seed, "steps": steps, "score": float(world.score)})
            if stopped:
                break
        scores = [run["score"] for run in runs]
        return {
            "episodes": len(runs),
            "steps": sum(run["steps"] for run in runs),
            "measure": self.measure,
            "mean_score": fmean(scores) if scores else None,
            "min_score": min(scores, default=None),
            "max_score": max(scores, default=None),
            "runs": runs,
        }

    def _play_episode(self, world: World, agent: Agent, seed: int, limit: int) -> tuple[int, bool]:
        """The one loop. It gives the number of steps, and whether the agent asked to stop."""
        require_fit(agent.profile, self.name, situation(world.sense()).percept, world.actions)
        meta = {"client": self.name, "seed": seed, **world.meta}
        # The same world recorded twice must not end up on both sides of an evaluation.
        group = blake2b(repr(meta).encode(), digest_size=6).hexdigest()
        steps = 0
        with agent.episode(seed=seed, meta=meta, group=group) as episode:
            while steps < limit and not world.finished:
                turn = Turn(situation(world.sense()), None, world.scene(), None, world.actions)
                try:
                    action = episode.decide(turn).action
                except StopPlaying:
                    return steps, True
                turn.require_known(action)  # a server does not know the game
                world.step(action)
                steps += 1
        return steps, False


def situation(sensed: object) -> Situation:
    return sensed if isinstance(sensed, Situation) else Situation.of(sensed)


def episode_seed(seed: int, number: int) -> int:
    """The first episode has the seed itself, so that `--seed` can repeat any episode alone.

    The rest are scattered, so that runs with seeds 0 and 1 do not meet the same worlds.
    """
    return seed if number == 0 else int(chance(seed, -1 - number) * 2**31)
