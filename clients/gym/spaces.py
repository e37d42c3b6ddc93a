"""Between Gymnasium's spaces and our percepts and actions."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from itertools import islice, product
from math import copysign, inf, prod
from operator import getitem
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec

from brain import Action, Percept, PolicyError, SettingError, flatten

type Space = spaces.Space[Any]
type Path = tuple[str | int, ...]

MOST_ACTIONS = 10_000
CONTINUOUS = "act"
"""The name of an action that has no discrete part."""

INFINITY = 1e30
"""What stands for it in a percept, whose numbers are finite."""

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


def game_of(spec: EnvSpec | None) -> str:
    """The name of one of Gymnasium's own environments. A namesake may have other spaces."""
    return spec.name if spec and str(spec.entry_point).startswith("gymnasium.envs.") else ""


class Observations:
    def __init__(self, space: Space, game: str) -> None:
        self._space = space
        names = _FEATURE_NAMES.get(game, ())
        self._names = names if space.shape == (len(names),) else None

    def percept(self, observation: Any) -> Percept:
        observation = _finite(observation)
        if self._names:
            return flatten(dict(zip(self._names, observation, strict=True)))
        return flatten(observation if isinstance(observation, Mapping) else {"obs": observation})

    def batch_size(self, observation: Any) -> int | None:
        """How many observations these are, or None for one on its own."""
        path, leaf = next(_leaves(self._space))
        shape = np.shape(reduce(getitem, path, observation))
        return shape[0] if len(shape) > len(leaf.shape or ()) else None

    def observation(self, percept: Percept) -> object:
        names = self._names or [
            name for leaf in _leaves(self._space) for name in _names(self._space, "obs", *leaf)
        ]
        values = (percept[name] for name in names)
        return _assembled(self._space, lambda leaf: _filled(leaf, map(_restored, values)))


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(part) for key, part in value.items()}
    if isinstance(value, tuple | list):
        return [_finite(part) for part in value]
    if isinstance(value, float | np.floating | np.ndarray) and np.asarray(value).dtype.kind == "f":
        return np.nan_to_num(np.float64(value), nan=np.nan, posinf=INFINITY, neginf=-INFINITY)
    return value


def _restored(value: Any) -> Any:
    return copysign(inf, value) if value in (INFINITY, -INFINITY) else value


class Actions:
    """The discrete parts of an action make its name, as in `2` or `1,0`. The rest are params."""

    def __init__(self, space: Space, game: str) -> None:
        self._space = space
        ranges = ranges_of(space)
        boxes = ((path, leaf) for path, leaf in _leaves(space) if isinstance(leaf, spaces.Box))
        params = [name for box in boxes for name in _names(space, "value", *box)]
        self._params = _PARAMETER_NAMES.get(game, params) if len(params) == 1 else params
        if prod(map(len, ranges)) > MOST_ACTIONS:
            raise SettingError(
                f"the environment has more than {MOST_ACTIONS:,} discrete actions. "
                "Wrap it in an environment that offers fewer."
            )
        self.choices = {action_name(choice): choice for choice in product(*ranges)}

    def native(self, action: Action) -> object:
        """What the environment's `step` takes. Parameters are held to their bounds."""
        if missing := [name for name in self._params if name not in action.params]:
            raise PolicyError(
                f"the policy's action has no parameter {missing[0]!r}. "
                f"This environment needs {', '.join(self._params):.200}."
            )
        choices = iter(self.choices[action.name])
        numbers = action.numbers()
        params = (numbers[name] for name in self._params)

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
                params += map(float, values)
            else:
                choice += map(int, values)
        return Action(action_name(choice), dict(zip(self._params, params, strict=True)))


def ranges_of(space: Space) -> list[range]:
    """The values of each discrete part."""
    return [values for _, leaf in _leaves(space) for values in _ranges(leaf)]


def _ranges(leaf: Space) -> list[range]:
    if isinstance(leaf, spaces.Box):
        return []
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


def action_name(choice: Iterable[int]) -> str:
    return ",".join(map(str, choice)) or CONTINUOUS
