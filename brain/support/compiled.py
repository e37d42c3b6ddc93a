"""Loops compiled by numba."""

from collections.abc import Callable
from typing import Any, cast

from numba import njit


def compiled[F: Callable[..., Any]](function: F) -> F:
    """Kept on disk where numba finds a folder that it may write. Sums may be reordered."""
    how: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc"}}
    try:
        return cast(F, njit(cache=True, **how)(function))
    except RuntimeError:
        return cast(F, njit(**how)(function))
