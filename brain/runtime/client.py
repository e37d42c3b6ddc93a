"""Clients: each translates between one game and percepts and actions."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from brain.core.episode import Meta
from brain.core.errors import SchemaError, SettingError
from brain.core.policy import AnyPolicy
from brain.core.schema import loose_name
from brain.runtime.agent import Agent, Profile

if TYPE_CHECKING:
    import click

type Outcome = Mapping[str, Any]
"""How play went, as plain data: what `brain play --json` prints."""

type Options = Mapping[str, Any]
"""The values of a client's command options, by name."""


class Client(ABC):
    summary: ClassVar[str]
    """The game, in one line."""

    experts: Mapping[str, AnyPolicy] = {}

    drawing: ClassVar[Path | None] = None
    """A script that defines `draw(canvas, step, meta)`, for replays."""

    keys: Mapping[str, object] = {}
    """For a person at the keyboard, each key's action or its name. Arrows are `up` and so on."""

    def picture(self, scene: Any, meta: Meta) -> str:
        """The scene as text, for a person at the keyboard."""
        return ""

    def options(self, command: Literal["play", "record"]) -> Sequence[click.Option]:
        """Its own options of `brain play CLIENT` and `brain record CLIENT`."""
        return ()

    def with_defaults(
        self, options: Options, command: Literal["play", "record"] = "play"
    ) -> Options:
        """The options that a caller in Python gave, and the command's defaults for the rest."""
        import click

        parser = click.Command(command, params=list(self.options(command)))
        defaults = parser.make_context(command, [], resilient_parsing=True).params
        if unknown := [name for name in options if name not in defaults]:
            raise SettingError(
                f"this game has no option {unknown[0]!r}. Its options are {', '.join(defaults)}."
            )
        return {**defaults, **options}

    def commands(self) -> Sequence[click.Command]:
        """Its own commands, run as `brain CLIENT COMMAND`."""
        return ()

    @abstractmethod
    def play(self, agent: Agent, options: Options, *, seed: int) -> Outcome:
        """Check that the agent fits, then play. Each episode's meta names the `client`."""

    def overhear(self, agent: Agent, options: Options, *, seed: int) -> Outcome:
        """`brain record` without an expert: let the agent `watch` players from outside."""
        raise SettingError(
            f"name an expert with --expert: {', '.join([*self.experts, 'keyboard'])}."
        )


def require_fit(
    profile: Profile, game: str, features: Collection[str], actions: Collection[str] | None
) -> None:
    """Refuse a model that needs a feature, or has an action, that this game does not."""
    known = {loose_name(name) for name in features}
    if lacking := [name for name in profile.features if loose_name(name) not in known]:
        problem = f"it uses {', '.join(lacking[:5])}, and {game} has {', '.join(features):.200}"
    elif actions is not None and (alien := [n for n in profile.actions if n not in actions]):
        problem = (
            f"it may answer {', '.join(alien[:5])}, and {game} takes {', '.join(actions):.200}"
        )
    else:
        return
    raise SchemaError(f"the model does not fit {game}: {problem}. Train one on {game} traces.")
