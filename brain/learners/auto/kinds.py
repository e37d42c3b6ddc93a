"""Every kind of derived feature and of register, found by looking in their two folders."""

import operator
from collections.abc import Iterator
from functools import reduce
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import TYPE_CHECKING

from brain.learners.auto import features, memory
from brain.learners.auto.definition import Definition


def _kinds_in(package: ModuleType) -> Iterator[type[Definition]]:
    for found in iter_modules(package.__path__, f"{package.__name__}."):
        for value in vars(import_module(found.name)).values():
            own = isinstance(value, type) and value.__module__ == found.name
            if own and issubclass(value, Definition):
                yield value


FEATURE_KINDS = tuple(_kinds_in(features))
MEMORY_KINDS = tuple(_kinds_in(memory))

if TYPE_CHECKING:
    AnyKind = Definition
else:
    AnyKind = reduce(operator.or_, FEATURE_KINDS + MEMORY_KINDS)
