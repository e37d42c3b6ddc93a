"""Small sums gain nothing from threads, which on a busy computer make them many times slower."""

from contextlib import AbstractContextManager

from threadpoolctl import threadpool_limits

_SMALL_TABLE = 500_000  # values


def one_thread() -> AbstractContextManager[object]:
    """For the matrix libraries that are loaded by now."""
    limited: AbstractContextManager[object] = threadpool_limits(1, "blas")
    return limited


def boosting_threads(rows: int, columns: int) -> int:
    """LightGBM's `num_threads`, where 0 is for every core."""
    return 1 if rows * columns < _SMALL_TABLE else 0
