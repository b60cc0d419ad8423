"""Replace a file in one step, so that readers and crashes see the old file or the new one."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from furiwake.errors import FuriwakeError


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
    draft = target.with_name(f".furiwake-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
