"""Feeds in, channels out."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from furiwake.feeds.routing import route

__all__ = ["route"]


def __getattr__(name: str) -> object:
    # On demand, so that `--help` can read this package's defaults without loading its libraries.
    if name == "route":
        from furiwake.feeds.routing import route

        return route
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
