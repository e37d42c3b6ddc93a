"""Action masks, in the forms that Gymnasium's `sample` and sb3-contrib take."""

from collections.abc import Mapping, Sequence
from itertools import compress, islice, product
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from brain import SettingError, flatten

from .spaces import Space, action_name, ranges_of

_EITHER = 2
"""In a mask of `MultiBinary`, where 0 and 1 fix the switch."""


def mask_of(env: gymnasium.Env[Any, Any], observation: object, info: Mapping[str, Any]) -> object:
    """From where Gymnasium, PettingZoo and sb3-contrib each keep it."""
    if "action_mask" in info:
        return info["action_mask"]
    if (mask := mask_in(observation)) is not None:
        return mask
    return env.get_wrapper_attr("action_masks")() if env.has_wrapper_attr("action_masks") else None


def mask_in(observation: object) -> object:
    return observation.get("action_mask") if isinstance(observation, Mapping) else None


def legal_names(space: Space, mask: object) -> list[str] | None:
    if mask is None:
        return None
    return [action_name(choice) for choice in product(*_allowed(space, mask))]


def _allowed(space: Space, mask: Any) -> Sequence[Sequence[int]]:
    """The values that each discrete part of the space may take."""
    ranges = ranges_of(space)
    if mask is None:
        return ranges
    if isinstance(mask, Mapping):
        parts = space.spaces if isinstance(space, spaces.Dict) else {}
        if unknown := [key for key in mask if key not in parts]:
            raise SettingError(
                f"the action mask has the key {unknown[0]!r:.40}, and the action space does not. "
                "Give the mask the keys of the space."
            )
        return [values for key, part in parts.items() for values in _allowed(part, mask.get(key))]
    if isinstance(space, spaces.Tuple) and len(mask) == len(space) and not np.isscalar(mask[0]):
        return [values for pair in zip(space, mask, strict=True) for values in _allowed(*pair)]
    flags = list(flatten({"mask": mask}, "action mask").values())
    if isinstance(space, spaces.MultiBinary) and len(flags) == len(ranges):
        return [(0, 1) if flag == _EITHER else (int(bool(flag)),) for flag in flags]
    if len(flags) != (needed := sum(map(len, ranges))):
        raise SettingError(
            f"the action mask has {len(flags)} flags, and the action space needs {needed}."
        )
    # Where no value is flagged, Gymnasium takes the first.
    rest = iter(flags)
    return [list(compress(part, list(islice(rest, len(part))))) or part[:1] for part in ranges]
