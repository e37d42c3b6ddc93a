"""A Gymnasium environment, stepped as a world."""

import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium

from brain import Action, SettingError, Situation, World

from .spaces import Actions, Observations


class GymWorld(World):
    def __init__(self, env_id: str, arguments: Mapping[str, object], seed: int) -> None:
        self._env = _make(env_id, arguments)
        game = self._env.spec.name if self._env.spec else env_id
        self.observations = Observations(self._env.observation_space, game)
        self.controls = Actions(self._env.action_space, game)
        self.actions = self.controls.choices
        self.meta = {"env": env_id, **({"env_args": dict(arguments)} if arguments else {})}
        self._has_masks = self._env.has_wrapper_attr("action_masks")
        self._observation, self._info = self._env.reset(seed=seed)

    def sense(self) -> Situation:
        percept, mask = self.observations.percept(self._observation), self._mask()
        if mask is None:
            return Situation(percept)
        return Situation.of(percept, self.controls.legal(mask))

    def _mask(self) -> object:
        """From where Gymnasium, PettingZoo and sb3-contrib each keep it."""
        if "action_mask" in self._info:
            return self._info["action_mask"]
        if isinstance(self._observation, dict) and "action_mask" in self._observation:
            return self._observation["action_mask"]
        return self._env.get_wrapper_attr("action_masks")() if self._has_masks else None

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
