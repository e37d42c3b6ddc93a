"""A Gymnasium environment, stepped as a world."""

import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium

from brain import Action, SettingError, Situation, World

from .masks import legal_names, mask_of
from .spaces import Actions, Observations, game_of


class Env(gymnasium.Wrapper[Any, Any, Any, Any]):
    """An environment as an expert gets it."""

    last_action: Any = None
    """What was really done at the step before, which in corrections is the clone's choice."""

    def step(self, action: Any) -> Any:
        self.last_action = action
        return self.env.step(action)


class LiveSituation(Situation):
    """It brings the environment to an expert in this process. Copies and traces do not hold it."""

    env: Env | None = None


class GymWorld(World):
    def __init__(
        self, env_id: str, arguments: Mapping[str, object], seed: int, numbered: bool = False
    ) -> None:
        self._env = Env(made := _make(env_id, arguments))
        game = "" if numbered else game_of(made.spec)
        self.observations = Observations(made.observation_space, game)
        self.controls = Actions(made.action_space, game)
        self.actions = self.controls.choices
        self.meta = {"env": env_id, **({"env_args": dict(arguments)} if arguments else {})}
        self._observation, self._info = self._env.reset(seed=seed)

    def sense(self) -> Situation:
        mask = mask_of(self._env, self._observation, self._info)
        legal = legal_names(self._env.action_space, mask)
        seen = LiveSituation.of(self.observations.percept(self._observation), legal)
        vars(seen)["env"] = self._env
        return seen

    def step(self, action: Action) -> None:
        result = self._env.step(self.controls.native(action))
        self._observation, reward, terminated, truncated, self._info = result
        self.score += float(reward)
        self.finished = bool(terminated or truncated)

    def close(self) -> None:
        self._env.close()


def _make(env_id: str, arguments: Mapping[str, Any]) -> gymnasium.Env[Any, Any]:
    if ":" in env_id and str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))  # for `module:Env-v0`, as for a user's own expert
    try:
        with warnings.catch_warnings():
            # The thesis used CartPole-v0, so we do not want to be told of v1.
            warnings.filterwarnings("ignore", ".*is out of date")
            return gymnasium.make(env_id, **arguments)
    except Exception as error:
        raise SettingError(
            f"cannot make the environment {env_id!r:.80}: {str(error).rstrip('.'):.300}. "
            "Check --env and --env-arg."
        ) from error
