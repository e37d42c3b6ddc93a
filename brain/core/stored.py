"""Declared types, which are saved as plain data and checked as they are loaded."""

import sys
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Annotated, Any, ClassVar, Self, get_args

import msgspec

type Data = Mapping[str, Any]
"""Plain data: maps with text keys, lists, numbers, text, bytes, None and numeric arrays."""

type Finite = Annotated[float, msgspec.Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
type Count = Annotated[int, msgspec.Meta(ge=1, le=2**53)]


class Stored(msgspec.Struct, frozen=True, dict=True):
    """msgspec checks the fields' types. `__post_init__` checks the rest, with `require`."""

    def to_data(self) -> Data:
        arrays = [sys.modules["numpy"].ndarray] if "numpy" in sys.modules else []
        data: Data = msgspec.to_builtins(self, builtin_types=arrays, str_keys=True)
        return data

    @classmethod
    def of_data(cls, data: object) -> Self:
        return msgspec.convert(data, cls, str_keys=True, dec_hook=_decoded)

    def but(self, **changes: Any) -> Self:
        """A copy with other values for some fields."""
        return msgspec.structs.replace(self, **changes)


class Deferred:
    """The interface of a declared type that needs numpy, which a small model is served without."""

    __slots__ = ()
    home: ClassVar[str]
    """The type, as `module:name`. It is imported only for a model that has one."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def within(array: Any, least: Any, most: Any, *shape: int | None) -> bool:
    """Whether an array's numbers are in a range, and it has a shape. None is any length."""
    fits = array.ndim == len(shape) and all(
        wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=True)
    )
    return fits and bool(((array >= least) & (array <= most)).all())


def _decoded(kind: Any, data: Any) -> object:
    if isinstance(kind, type) and issubclass(kind, Deferred):
        return resolve_name(kind.home).of_data(data)
    import numpy as np

    array, (number,) = np.asarray(data), get_args(get_args(kind)[1])
    limits = np.iinfo(number) if np.issubdtype(number, np.integer) else np.finfo(number)
    largest = abs(array.astype(float)).max(initial=0)
    require(largest <= min(float(limits.max), 1e300), "an array holds a number out of range")
    return np.asarray(array, number, order="C")
