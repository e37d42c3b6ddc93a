"""A bot of its own for each episode, so that what it keeps stays there."""

from contextlib import suppress
from copy import deepcopy
from random import Random
from types import CellType, FunctionType
from typing import Any

import numpy as np


def own_copy[T](bot: T, seed: int) -> T:
    """A deep copy, whose random generators start from the seed, or all episodes would draw alike.

    A function is copied with what it closes over and with the globals that it names, since
    `lambda obs: walker.step(obs)` has its state there. What cannot be copied is shared.
    """
    home = bot.__globals__ if isinstance(bot, FunctionType) else {}
    new_home = dict(home)
    memo: dict[int, Any] = {}

    def copied(value: Any) -> Any:
        if id(value) in memo:
            return memo[id(value)]
        if isinstance(value, CellType):
            cell = memo[id(value)] = CellType()
            with suppress(ValueError):  # it is still empty
                cell.cell_contents = copied(value.cell_contents)
            return cell
        if isinstance(value, FunctionType) and value.__globals__ is home:
            return copied_function(value)
        trial = dict(memo)  # a copy that fails leaves half-made objects in its memo
        try:
            value = deepcopy(value, trial)
        except Exception:
            return value
        memo.update(trial)
        return value

    def copied_function(function: FunctionType) -> FunctionType:
        cells = tuple(map(copied, function.__closure__ or ()))
        twin = memo[id(function)] = FunctionType(function.__code__, new_home, closure=cells)
        twin.__defaults__ = copied(function.__defaults__)
        twin.__kwdefaults__ = copied(function.__kwdefaults__)
        vars(twin).update(copied(vars(function)))
        for name in home.keys() & function.__code__.co_names:
            new_home[name] = copied(home[name])
        return twin

    copy: T = copied(bot)
    for each in memo.values():
        if isinstance(each, Random | np.random.RandomState):
            each.seed(seed % 2**32)
        elif isinstance(each, np.random.Generator):
            each.bit_generator.state = type(each.bit_generator)(seed % 2**32).state
    return copy
