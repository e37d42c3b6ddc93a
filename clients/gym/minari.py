"""Minari's data sets, read as if their environment had been recorded here."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from brain import Episode, Reader, TraceError, read, read_bytes

from .spaces import CONTINUOUS, INFINITY, Actions, Observations, Space, _leaves, game_of


@dataclass(frozen=True)
class MinariReader(Reader):
    def read(self, path: Path) -> Iterable[Episode]:
        dataset, episodes = _load(path)
        if not episodes:
            return []
        game, lengths = game_of(dataset.env_spec), [len(episode) for episode in episodes]
        observations = _joined([episode.observations for episode in episodes], lengths)
        actions = _joined([episode.actions for episode in episodes], lengths)
        arrays = {
            "observations": _features(observations, dataset.observation_space, game),
            "actions": _actions(actions, dataset.action_space, game),
            "episode": np.repeat(np.arange(len(episodes)), lengths),
        }
        meta: dict[str, object] = {"client": "gym"}
        if spec := dataset.env_spec:
            meta |= {"env": spec.id} | ({"env_args": spec.kwargs} if spec.kwargs else {})
        return [replace(episode, meta=meta) for episode in read(arrays)]


def _load(path: Path) -> tuple[Any, list[Any]]:
    try:
        # Without these, Minari would make the environment, and so run code that the file names.
        about = json.loads(read_bytes(path / "metadata.json"))
        if not (about.get("observation_space") and about.get("action_space")):
            raise ValueError("it does not state its observation_space and action_space")
        import minari

        dataset = minari.MinariDataset(path)
        return dataset, list(dataset.iterate_episodes())
    except ImportError:
        raise TraceError(f'{path}: this needs Minari: pip install ".[minari]"') from None
    except Exception as error:  # each of its storages fails in its own ways
        cause = " ".join(str(error).split())
        raise TraceError(f"{path}: Minari cannot load it: {cause:.200}. Copy it again.") from None


def _joined(parts: Sequence[Any], lengths: Sequence[int]) -> Any:
    """Episodes end to end, each without the observation that follows its last action."""
    first = parts[0]
    if isinstance(first, Mapping | tuple):
        keys = first if isinstance(first, Mapping) else range(len(first))
        return {key: _joined([part[key] for part in parts], lengths) for key in keys}
    whole = np.concatenate([part[:length] for part, length in zip(parts, lengths, strict=True)])
    if whole.dtype.kind == "f" and np.isinf(whole).any():
        return np.nan_to_num(whole.astype(float), nan=np.nan, posinf=INFINITY, neginf=-INFINITY)
    return whole


def _features(observations: Any, space: Space, game: str) -> Any:
    if not isinstance(space, spaces.Box):
        return observations
    names = Observations(space, game).percept(observations[0])
    return dict(zip(names, observations.reshape(len(observations), -1).T, strict=True))


def _actions(actions: Any, space: Space, game: str) -> dict[str, Any]:
    """The discrete parts in their order, and the parameters by name."""
    choices: list[Any] = []
    params: list[Any] = []
    for path, leaf in _leaves(space):
        values = reduce(getitem, path, actions)
        columns = values.reshape(len(values), -1).T
        if isinstance(leaf, spaces.Box):
            params += list(columns.astype(float))
        else:
            choices += list(columns.astype(int))
    names = Actions(space, game).action(space.sample()).params
    parts = choices or [np.full(len(params[0]), CONTINUOUS)]
    return {f"choice {n}": part for n, part in enumerate(parts)} | dict(
        zip(names, params, strict=True)
    )
