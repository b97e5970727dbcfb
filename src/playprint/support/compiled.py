"""Numba's decorator with this project's settings, keeping the function's types."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Reordering sums lets them vectorise. NaN and infinity keep their meaning.
_FAST_SUMS = {"reassoc", "nsz"}


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and let other threads run meanwhile."""
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=_FAST_SUMS)
    return cast(Function, compiled(function))


def inlined(function: Function) -> Function:
    """Compile into the kernels that call it. Their caches see only their own file, so keep it there."""
    return cast(Function, numba.njit(inline="always")(function))


def thread_count() -> int:
    """Return the cores that this process may use, or NUMBA_NUM_THREADS."""
    return int(numba.config.NUMBA_NUM_THREADS)
