"""Small sums gain nothing from threads, which on a busy computer make them many times slower."""

from contextlib import AbstractContextManager

from threadpoolctl import threadpool_limits


def one_thread() -> AbstractContextManager[object]:
    """For the matrix libraries that are loaded by now."""
    limited: AbstractContextManager[object] = threadpool_limits(1, "blas")
    return limited
