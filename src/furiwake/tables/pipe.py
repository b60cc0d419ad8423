"""A pipe that hands over a lone line at once, and a flood in large pieces."""

import io
import queue
import threading
import time
from collections.abc import Callable
from typing import Any

_PIECE_BYTES = 1 << 16
_BUSY_BYTES = 4096
_PAUSE_SECONDS = 0.02
_GATHER_SECONDS = 0.25


class Pipe(io.RawIOBase):
    """Reads ahead in a thread, since Windows cannot ask a pipe whether more is waiting."""

    def __init__(self, read: Callable[[int], bytes | None]) -> None:
        self._pieces: queue.Queue[bytes | Exception] = queue.Queue(maxsize=128)
        self._rest = b""
        self._ended = False
        threading.Thread(target=self._read_ahead, args=(read,), daemon=True).start()

    def _read_ahead(self, read: Callable[[int], bytes | None]) -> None:
        try:
            while not self.closed and (piece := read(_PIECE_BYTES)) != b"":
                if piece is None:  # Nothing yet, from a pipe that its maker left non-blocking.
                    time.sleep(_PAUSE_SECONDS)
                else:
                    self._pieces.put(piece)
            self._pieces.put(b"")
        except Exception as error:
            self._pieces.put(error)

    def _take(self, timeout: float) -> bytes:
        """The next piece, or nothing if none comes in time."""
        try:
            piece = self._pieces.get(timeout=timeout)
        except queue.Empty:
            return b""
        if isinstance(piece, Exception):
            raise piece
        self._ended = not piece
        return piece

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece, self._rest = self._rest, b""
        while not piece and not self._ended:
            # A wait with no timeout would ignore Ctrl+C on Windows.
            piece = self._take(timeout=0.5)
        filled, deadline = 0, time.monotonic() + _GATHER_SECONDS
        while piece:
            size = min(len(piece), len(buffer) - filled)
            buffer[filled : filled + size], self._rest = piece[:size], piece[size:]
            filled += size
            if filled == len(buffer) or time.monotonic() > deadline:
                break
            piece = self._take(timeout=_PAUSE_SECONDS if filled >= _BUSY_BYTES else 0)
        return filled
