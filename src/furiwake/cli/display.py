"""Progress on standard error, and JSON on standard output."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_QUIET_SECONDS = 1.5
_LOG_SECONDS = 5.0


@contextmanager
def showing_progress(
    enabled: bool = True,
) -> Iterator[Callable[[str, int, int | None], None]]:
    """Yield a `Progress` that keeps quiet about short work: one line on a terminal, else a log."""
    live, due, shown = sys.stderr.isatty(), time.monotonic() + _QUIET_SECONDS, 0

    def show(task: str, done: int, total: int | None) -> None:
        nonlocal due, shown
        if not enabled or time.monotonic() < due:
            return
        due = time.monotonic() + (0.1 if live else _LOG_SECONDS)
        line = f"{task}: {done / total:.0%}" if total else f"{task}: {done:,}"
        # The cursor is left at the start, so that any message overwrites the line.
        print(line.ljust(shown), end="\r" if live else "\n", file=sys.stderr, flush=True)
        shown = len(line) if live else 0

    try:
        yield show
    finally:
        if shown:
            print(" " * shown, end="\r", file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2, allow_nan=False))
