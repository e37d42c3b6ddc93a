import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import click

from brain import Meta, Options, Profile, SettingError, WorldClient

from .experts import EXPERTS
from .world import GymWorld

DEFAULT_ENV = "CartPole-v0"
KEYS = {digit: digit for digit in "0123456789"}


class GymClient(WorldClient):
    name = "gym"
    summary = "Any Gymnasium environment, with experts for CartPole and Pendulum."
    measure = "return"
    experts = EXPERTS
    keys = KEYS
    episodes = 100  # they are short: CartPole and Pendulum take 200 steps
    steps = 10_000  # most environments end an episode themselves, long before
    drawing = Path(__file__).with_name("drawing.js")

    def options(self, command: Literal["play", "record"]) -> Sequence[click.Option]:
        return [
            *super().options(command),
            click.Option(
                ["--env"],
                metavar="ID",
                help="An id such as Acrobot-v1, or module:Id for one that your module registers.  "
                f"[default: the model's or the expert's own, else {DEFAULT_ENV}]",
            ),
            click.Option(
                ["--env-arg", "env_args"],
                multiple=True,
                metavar="KEY=VALUE",
                callback=lambda ctx, param, given: dict(map(_argument, given)),
                help="An argument of the environment, such as is_slippery=false.",
            ),
        ]

    def schedule(self, options: Options, profile: Profile) -> Sequence[Options]:
        env, arguments = options["env"] or _remembered_env(profile.meta), options["env_args"]
        remembered = profile.meta.get("env_args")
        if env == profile.meta.get("env") and isinstance(remembered, Mapping):
            arguments = {**remembered, **arguments}
        # A clone of bare arrays knows CartPole's angle as obs.2.
        numbered = any(name.startswith("obs.") for name in profile.features)
        chosen = {"env": env, "env_args": arguments, "numbered": numbered}
        return super().schedule({**options, **chosen}, profile)

    def world(self, seed: int, options: Options) -> GymWorld:
        return GymWorld(options["env"], options["env_args"], seed, options.get("numbered", False))


def _remembered_env(meta: Meta) -> str:
    env = str(meta.get("env", DEFAULT_ENV))
    # Making `module:Id` imports the module, and a model must not choose what code is run.
    if ":" in env:
        raise SettingError(
            f"the policy is for the environment {env!r:.80}, which imports a module. "
            "If you trust that module, name the environment with --env."
        )
    return env


def _argument(text: str) -> tuple[str, object]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise click.BadParameter(f"{text!r} is not KEY=VALUE.")
    try:
        return key, json.loads(value.lower() if value in ("True", "False") else value)
    except ValueError:
        return key, value
