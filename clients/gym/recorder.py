"""A wrapper that records an environment, whoever drives it."""

import os
from typing import Any, SupportsFloat

import gymnasium
from gymnasium.utils import RecordConstructorArgs

from brain import ListenedAgent, LiveEpisode, LocalAgent, Meta, Situation, TraceWriter, Turn

from .masks import legal_names, mask_of
from .spaces import Actions, Observations, game_of


class Recorder(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Each step goes to a new trace in `folder`, as an expert's, before `step` returns."""

    def __init__(self, env: gymnasium.Env[Any, Any], folder: str | os.PathLike[str]) -> None:
        RecordConstructorArgs.__init__(self, folder=os.fspath(folder))
        super().__init__(env)
        self._observations = Observations(env.observation_space, game_of(env.spec))
        self._actions = Actions(env.action_space, game_of(env.spec))
        self._agent = ListenedAgent(LocalAgent(), TraceWriter(folder))
        self._episode: LiveEpisode | None = None
        self._seen: Situation | None = None
        self._seed: int | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._end_episode()
        observation, info = self.env.reset(seed=seed, options=options)
        self._seen, self._seed = self._situation(observation, info), seed
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        taken = self._actions.action(action)  # first, since an environment may alter the array
        result = observation, _, terminated, truncated, info = self.env.step(action)
        # After the end of an episode, a step only resets an environment that does so by itself.
        if (seen := self._seen) is not None:
            if seen.legal is not None and taken.name not in seen.legal:
                seen = Situation(seen.percept, (*seen.legal, taken.name))  # it was taken, after all
            self._episode = self._episode or self._begin_episode()
            self._episode.watch(Turn(seen), taken)
        if terminated or truncated:
            self._end_episode()
        else:
            self._seen = self._situation(observation, info)
        return result

    def close(self) -> None:
        try:
            with self._agent:
                self._end_episode()
        finally:
            self.env.close()

    def _situation(self, observation: object, info: dict[str, Any]) -> Situation:
        legal = legal_names(self.action_space, mask_of(self.env, observation, info))
        return Situation.of(self._observations.percept(observation), legal)

    def _begin_episode(self) -> LiveEpisode:
        meta = {"client": "gym", **_recipe(self.env)}
        if self._seed is None:
            return self._agent.episode(meta=meta)
        # One world recorded twice must not end up on both sides of an evaluation.
        group = f"{meta.get('env')} {self._seed}"
        return self._agent.episode(meta=meta | {"seed": int(self._seed)}, group=group)

    def _end_episode(self) -> None:
        if self._episode is not None:
            self._episode.end()
        self._episode = self._seen = self._seed = None


def _recipe(env: gymnasium.Env[Any, Any]) -> Meta:
    """The id and the plain arguments with which `brain play gym` can make it again."""
    spec = env.unwrapped.spec
    if spec is None:
        return {}
    usual = gymnasium.registry.get(spec.id, spec).kwargs
    arguments = {
        name: value
        for name, value in spec.kwargs.items()
        if name != "render_mode" and _is_plain(value) and (name, value) not in usual.items()
    }
    return {"env": spec.id, **({"env_args": arguments} if arguments else {})}


def _is_plain(value: object) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _is_plain(part) for key, part in value.items())
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, str | int | float)
