"""A model behind the `predict` that Stable-Baselines' tools call."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array, iterate

from brain import Model, Profile, Situation, require_fit

from .masks import legal_names, mask_in
from .spaces import Actions, Observations, game_of


class Clone:
    """`env` gives the spaces. It is an environment, or a vector of them from either library."""

    def __init__(self, model: Model[Any], env: Any, *, seed: int = 0) -> None:
        self._profile = Profile.of(model)
        self._model, self._seeds = model, count(seed)
        self.observation_space = getattr(env, "single_observation_space", env.observation_space)
        self.action_space = getattr(env, "single_action_space", env.action_space)
        remembered = gymnasium.registry.get(str(self._profile.meta.get("env")))
        game = game_of(getattr(env, "spec", None) or remembered)
        self._observations = Observations(self.observation_space, game)
        self._actions = Actions(self.action_space, game)

    def predict(
        self,
        observation: Any,
        state: Sequence[object] | None = None,
        episode_start: Any = None,
        deterministic: bool = False,
        action_masks: Any = None,
    ) -> tuple[Any, tuple[object, ...]]:
        """The action for one observation or a batch, and the state to pass in next time.

        The state holds each environment's memory, which begins anew where `episode_start` is true.
        """
        size = self._observations.batch_size(observation)
        if size is None:
            observations, masks = [observation], [action_masks]
        else:
            observations = list(iterate(batch_space(self.observation_space, size), observation))
            masks = [None] * size if action_masks is None else action_masks
        starts = np.broadcast_to(False if episode_start is None else episode_start, len(masks))
        actions, memories = [], []
        for place, (observed, mask) in enumerate(zip(observations, masks, strict=True)):
            seen = self._situation(observed, mask)
            if state is None or starts[place]:
                require_fit(self._profile, "this environment", seen.percept, self._actions.choices)
                memory = self._model.begin(next(self._seeds))
            else:
                memory = state[place]
            decide = self._model.weigh if deterministic else self._model.choose
            action = decide(memory, seen).action
            actions.append(self._actions.native(action))
            memories.append(self._model.advance(memory, seen, action))
        if size is None:
            return actions[0], tuple(memories)
        batch: Any = create_empty_array(self.action_space, size)
        return concatenate(self.action_space, actions, batch), tuple(memories)

    def _situation(self, observation: object, mask: object) -> Situation:
        legal = legal_names(self.action_space, mask_in(observation) if mask is None else mask)
        return Situation.of(self._observations.percept(observation), legal)
