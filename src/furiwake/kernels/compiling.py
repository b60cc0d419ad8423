"""Compile plain loops with Numba, once for each install."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Kernels allocate nothing, so reference counting (`_nrt`) would only slow their calls.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: _Function) -> _Function:
    """Compile on first call, release the GIL, and keep the machine code where that is allowed."""
    try:
        return cast(_Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Numba found no folder that it may write to.
        return cast(_Function, numba.njit(**_OPTIONS)(function))


def step(function: _Function) -> _Function:
    """Compile a part of a kernel. It cannot be called from Python, which halves its compiling."""
    return cast(_Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def on_first_compile(announce: Callable[[], None]) -> None:
    """Call `announce` if a kernel has to be compiled rather than loaded from the cache."""
    pending = [announce]

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            while pending:
                pending.pop()()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Listener())
