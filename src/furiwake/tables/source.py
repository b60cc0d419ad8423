"""One input, opened: its bytes, its text and its lines, each as they arrive."""

import gzip
import io
import re
import sys
import tempfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from furiwake.atomic import temporary
from furiwake.errors import FuriwakeError
from furiwake.feeds.addresses import shown
from furiwake.tables.decoding import MAX_ROW_CHARACTERS, decode, too_long
from furiwake.tables.pipe import Pipe
from furiwake.tables.rejects import Rejects
from furiwake.tables.table import ReadOptions

CHUNK_BYTES = 1 << 22
MAX_INFLATED_BYTES = 1_000_000_000
MAX_INFLATION = 500
_OPENING_CHARACTERS = 1 << 18
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def split_lines(text: str) -> list[str]:
    """Lines with their ends, which are CR, LF or both."""
    # str.splitlines is much quicker, but it also breaks at these.
    if any(mark in text for mark in "\v\f\x1c\x1d\x1e\x85\u2028\u2029"):
        return _LINE.findall(text)
    return text.splitlines(keepends=True)


class Source(ExitStack):
    """Use one of `texts`, `lines` and `as_file`, once; `magic` and `opening` only look ahead."""

    def __init__(
        self, location: str, options: ReadOptions, known: Collection[str], rejects: Rejects
    ) -> None:
        super().__init__()
        self.location = location
        self.name = "standard input" if location == "-" else shown(location)
        self.options = options
        self.known = known
        self.rejects = rejects
        self._is_file = location != "-" and Path(location).is_file()
        self._gzipped = False

    def _open(self) -> io.BufferedReader:
        if self._is_file:
            return self.enter_context(io.BufferedReader(io.FileIO(self.location)))
        read: Callable[[int], bytes]
        if self.location != "-":
            read = self.enter_context(io.FileIO(self.location)).read
        elif sys.stdin is None:
            raise FuriwakeError("Standard input is closed. Name a file instead of -.")
        else:
            # A thread waiting inside the buffered stream would hold its lock at exit.
            read = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer).read
        return self.enter_context(io.BufferedReader(Pipe(read), CHUNK_BYTES))

    def _read(self) -> Iterator[bytes]:
        stream = self._open()
        self._gzipped = stream.peek(2).startswith(b"\x1f\x8b")
        read: Callable[[int], bytes]
        if self._gzipped:
            read = gzip.GzipFile(fileobj=stream).read
        else:
            read = stream.read if self._is_file else stream.read1
        try:
            yield from iter(partial(read, CHUNK_BYTES), b"")
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise FuriwakeError(
                f"{self.name} is a damaged or incomplete gzip file. Copy it again."
            ) from None

    @cached_property
    def _bytes(self) -> tuple[bytes, Iterator[bytes]]:
        chunks = self._read()
        first = next(chunks, b"")
        return first[:512], chain([first] if first else [], chunks)

    @cached_property
    def _text(self) -> tuple[str, Iterator[str]]:
        texts = decode(self._bytes[1], self.name, self.options.encoding)
        first = ""
        for text in texts:
            first += text
            if "\n" in first or "\r" in first or len(first) >= _OPENING_CHARACTERS:
                break
        return first[:_OPENING_CHARACTERS], chain([first], texts)

    @property
    def magic(self) -> bytes:
        """The first bytes, after any gzip is undone."""
        return self._bytes[0]

    @property
    def opening(self) -> str:
        """The start of the text: all that has arrived, once that is a line."""
        return self._text[0]

    def texts(self) -> Iterator[str]:
        return self._text[1]

    def lines(self) -> Iterator[list[str]]:
        """Whole lines with their ends, as many at a time as have arrived."""
        held: list[str] = []
        held_length = count = 0
        for text in self.texts():
            if held and held[-1].endswith("\r"):
                text, held, held_length = "".join(held) + text, [], 0
            lines = split_lines(text)
            # A last line that ends in CR may be waiting for its LF.
            unfinished = lines.pop() if lines and not lines[-1].endswith("\n") else ""
            if lines:
                lines[0], held, held_length = "".join([*held, lines[0]]), [], 0
            held.append(unfinished)
            held_length += len(unfinished)
            if max(held_length, len(lines[0]) if lines else 0) > MAX_ROW_CHARACTERS:
                raise too_long(f"{self.name}, line {count + 1}")
            if lines:
                count += len(lines)
                yield lines
        if held_length:
            yield ["".join(held)]

    def as_file(self) -> Path:
        """The content as an ordinary file, for readers that must seek."""
        chunks = self._bytes[1]
        if self._is_file and not self._gzipped:
            return Path(self.location)
        path = self.enter_context(temporary(Path(tempfile.mkdtemp()))) / "input"
        with path.open("wb") as copy:
            for chunk in chunks:
                copy.write(chunk)
                if self._gzipped and copy.tell() > MAX_INFLATED_BYTES:
                    raise FuriwakeError(
                        f"{self.name} inflates past the limit of 1 GB. Unpack it first."
                    )
        return path

    def reject(self, line: int, problem: str, row: str) -> None:
        self.rejects.add(f"{self.name}, line {line}", problem, row)
