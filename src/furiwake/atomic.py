"""Replace a file in one step, so that readers and crashes see the old file or the new one."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from furiwake.errors import FuriwakeError

_temporary: list[Path] = []


def _remove(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


@contextmanager
def temporary(path: Path) -> Iterator[Path]:
    """Remove a file or folder when the block ends, or sooner if `remove_temporary` is called."""
    _temporary.append(path)
    try:
        yield path
    finally:
        _temporary.remove(path)
        _remove(path)


def remove_temporary() -> None:
    """For a process that is about to end without leaving its blocks."""
    for path in _temporary[::-1]:
        _remove(path)


def draft_in(folder: Path) -> Path:
    return folder / f".furiwake-{secrets.token_hex(8)}.tmp"


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse an output that cannot be written, before any long work is spent on it."""
    target = Path(path).resolve()
    if target.is_dir():
        raise FuriwakeError(f"Cannot write {path}: it is a folder.")
    if not target.parent.is_dir():
        raise FuriwakeError(f"Cannot write {path}: its folder does not exist.")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise FuriwakeError(f"Cannot write {path}: permission denied.")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` only if the block ends without an error."""
    check_writable(path)
    if Path(path).exists() and not Path(path).is_file():
        # A device or a named pipe must be written to, never replaced.
        with Path(path).open("wb") as device:
            yield device
        return
    target = Path(path).resolve()
    with temporary(draft_in(target.parent)) as draft:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
