"""Compile plain loops with Numba, once for each install."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from furiwake.errors import log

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


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the pause, once, when a kernel of ours is compiled rather than loaded."""

    announced = False

    def on_start(self, compiling: Any) -> None:
        module = getattr(compiling.data["dispatcher"], "__module__", "")
        if not self.announced and module.startswith("furiwake."):
            self.announced = True
            log.warning("Compiling for this machine. It takes a few seconds, on first use only.")

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
