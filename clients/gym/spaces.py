"""Between Gymnasium's spaces and our percepts and actions."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from itertools import accumulate, compress, islice, product
from math import prod
from operator import getitem
from typing import Any

import numpy as np
from gymnasium import spaces

from brain import Action, Percept, PolicyError, SettingError, flatten

type Space = spaces.Space[Any]
type Path = tuple[str | int, ...]

MOST_ACTIONS = 10_000
CONTINUOUS = "act"
"""The name of an action that has no discrete part."""

_FEATURE_NAMES = {
    "CartPole": ("position", "velocity", "angle", "tip_velocity"),
    "Pendulum": ("cos", "sin", "spin"),
}
_PARAMETER_NAMES = {"Pendulum": ("torque",)}


def _leaves(space: Space, path: Path = ()) -> Iterator[tuple[Path, Space]]:
    """The spaces inside nested dicts and tuples, each with the keys that lead to it."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces)
        for key, part in parts:
            yield from _leaves(part, (*path, key))
    else:
        yield path, space


def _assembled(space: Space, make_leaf: Callable[[Any], object]) -> object:
    """A value of the space. `make_leaf` is called in the order of `_leaves`."""
    if isinstance(space, spaces.Dict):
        return {key: _assembled(part, make_leaf) for key, part in space.spaces.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(_assembled(part, make_leaf) for part in space.spaces)
    return make_leaf(space)


def _filled(leaf: Space, values: Iterator[Any]) -> Any:
    """A value of a space that is not nested, from as many of the values as it holds."""
    if isinstance(leaf, spaces.Discrete) or leaf.shape is None:
        return next(values)
    return np.array(list(islice(values, prod(leaf.shape))), leaf.dtype).reshape(leaf.shape)


def _names(space: Space, root: str, path: Path, leaf: Space) -> list[str]:
    """The dotted name of each value in a leaf. A dict's own keys need no root before them."""
    start = path if isinstance(space, spaces.Dict) else (root, *path)
    return [".".join(map(str, start + index)) for index in np.ndindex(leaf.shape or ())]


class Observations:
    def __init__(self, space: Space, game: str) -> None:
        self._space = space
        self._names = _FEATURE_NAMES.get(game) if isinstance(space, spaces.Box) else None

    def percept(self, observation: Any) -> Percept:
        if self._names:
            return flatten(dict(zip(self._names, observation.tolist(), strict=True)))
        return flatten(observation if isinstance(observation, Mapping) else {"obs": observation})

    def observation(self, percept: Percept) -> object:
        names = self._names or [
            name for leaf in _leaves(self._space) for name in _names(self._space, "obs", *leaf)
        ]
        values = (percept[name] for name in names)
        return _assembled(self._space, lambda leaf: _filled(leaf, values))


class Actions:
    """The discrete parts of an action make its name, as in `2` or `1,0`. The rest are params."""

    def __init__(self, space: Space, game: str) -> None:
        self._space = space
        self._ranges: list[range] = []
        params: list[str] = []
        for path, leaf in _leaves(space):
            if isinstance(leaf, spaces.Box):
                params += _names(space, "value", path, leaf)
            else:
                self._ranges += _ranges(leaf)
        self._params = _PARAMETER_NAMES.get(game, params) if len(params) == 1 else params
        if prod(map(len, self._ranges)) > MOST_ACTIONS:
            raise SettingError(
                f"{game} has more than {MOST_ACTIONS:,} discrete actions. "
                "Wrap it in an environment that offers fewer."
            )
        self.choices = {_name(choice): choice for choice in product(*self._ranges)}

    def legal(self, mask: Any) -> list[str]:
        """A mask has a flag for each value of each discrete part, nested or end to end."""
        flags = list(flatten({"mask": mask}, "action mask").values())
        *starts, needed = accumulate(map(len, self._ranges), initial=0)
        if len(flags) != needed:
            raise SettingError(
                f"the action mask has {len(flags)} flags, and the action space needs {needed}."
            )
        allowed = (
            compress(values, flags[start:])
            for start, values in zip(starts, self._ranges, strict=True)
        )
        return [_name(choice) for choice in product(*allowed)]

    def native(self, action: Action) -> object:
        """What the environment's `step` takes. Parameters are held to their bounds."""
        if missing := [name for name in self._params if name not in action.params]:
            raise PolicyError(
                f"the policy's action has no parameter {missing[0]!r}. "
                f"This environment needs {', '.join(self._params):.200}."
            )
        choices = iter(self.choices[action.name])
        params = (action.params[name] for name in self._params)

        def make_leaf(leaf: Space) -> object:
            if not isinstance(leaf, spaces.Box):
                return _filled(leaf, choices)
            values = np.reshape(list(islice(params, leaf.low.size)), leaf.shape)
            values = values if leaf.low.dtype.kind == "f" else values.round()
            return np.asarray(values.clip(leaf.low, leaf.high), leaf.dtype)

        return _assembled(self._space, make_leaf)

    def action(self, native: Any) -> Action:
        choice: list[int] = []
        params: list[float] = []
        for path, leaf in _leaves(self._space):
            values = np.ravel(reduce(getitem, path, native)).tolist()
            if isinstance(leaf, spaces.Box):
                params += values
            else:
                choice += map(int, values)
        return Action(_name(choice), dict(zip(self._params, params, strict=True)))


def _ranges(leaf: Space) -> list[range]:
    if isinstance(leaf, spaces.Discrete):
        return [range(leaf.start, leaf.start + leaf.n)]
    if isinstance(leaf, spaces.MultiDiscrete):
        return list(map(range, leaf.start.flat, (leaf.start + leaf.nvec).flat))
    if isinstance(leaf, spaces.MultiBinary):
        return [range(2)] * prod(leaf.shape)
    raise SettingError(
        f"an action space of {type(leaf).__name__} cannot be played. Use Discrete, "
        "MultiDiscrete, MultiBinary and Box, or a Dict or a Tuple of those."
    )


def _name(choice: Iterable[int]) -> str:
    return ",".join(map(str, choice)) or CONTINUOUS
