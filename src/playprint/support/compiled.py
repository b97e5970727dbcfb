"""Numba's decorator with this project's settings, keeping the function's types."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Reordering sums lets them vectorise. NaN and infinity keep their meaning.
_FAST_SUMS = {"reassoc", "nsz"}
# Users wait for the first compilation, so kernels are plain loops: each NumPy call in one costs a second.
_SETTINGS = {"error_model": "numpy", "fastmath": _FAST_SUMS, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk if that can be written, and let other threads run meanwhile."""
    compiled = numba.njit(nogil=True, **_SETTINGS)(function)
    # Numba raises if it finds no folder to write to. With NUMBA_DISABLE_JIT it returns the function itself.
    if compiled is not function:
        with suppress(RuntimeError):
            compiled.enable_caching()
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile into the kernels that call it. Their caches see only their own file, so keep it there."""
    # It may allocate nothing: counting references to its arrays would cost more than its arithmetic.
    return cast(
        Function, numba.njit(forceinline=True, _nrt=False, no_cpython_wrapper=True, **_SETTINGS)(function)
    )


def thread_count() -> int:
    """Return the cores that this process may use, or NUMBA_NUM_THREADS."""
    return int(numba.config.NUMBA_NUM_THREADS)
