"""The list of file formats. A new format is a module and a line in `FORMATS`."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path, PurePath
from typing import IO, Any, Protocol

from furiwake.atomic import draft_in, temporary
from furiwake.errors import FuriwakeError
from furiwake.feeds.addresses import is_url
from furiwake.tables.source import Source
from furiwake.tables.table import Notify, Table

Reader = Callable[[Source], Iterator[Table]]


@dataclass(frozen=True)
class Destination:
    """Where a writer's bytes go."""

    file: IO[bytes]
    path: Path | None
    """None for standard output."""
    live: bool
    """Whether a reader is waiting for each batch."""
    notify: Notify
    cleanup: ExitStack

    @property
    def draft(self) -> Path | None:
        """The file being written, if it is one that can be read back and rewritten."""
        name = getattr(self.file, "name", None)
        return Path(name) if self.path and name and Path(name).is_file() else None

    @property
    def _room(self) -> Path:
        """Beside the output, since the system's temporary folder may be held in memory."""
        if self.path and (self.path.is_file() or not self.path.exists()):
            return self.path.resolve().parent
        return Path(tempfile.gettempdir())

    def scratch_folder(self) -> Path:
        folder = self.cleanup.enter_context(temporary(draft_in(self._room)))
        folder.mkdir(mode=0o700)
        return folder

    def scratch_file(self) -> IO[bytes]:
        return self.cleanup.enter_context(tempfile.TemporaryFile(dir=self._room))


class Writer(Protocol):
    def write(self, table: Table) -> None: ...

    def finish(self) -> None: ...


@dataclass(frozen=True)
class Format:
    """A module, imported on first use, with `read(source)` and the class that `writer` names.

    A format without `magic` is text, and its module has `recognises(source)`.
    """

    name: str
    module: str
    extensions: tuple[str, ...] = ()
    magic: bytes = b""
    writer: str = ""
    readable: bool = True

    def load(self, attribute: str) -> Any:
        return getattr(import_module(f"furiwake.tables.{self.module}"), attribute)


# Text of unknown format is offered to these in order; plain lines take anything.
FORMATS = (
    Format("table", "display", writer="TerminalWriter", readable=False),
    Format("feed", "feed", (".xml", ".rss", ".rdf", ".atom")),
    Format("jsonl", "json_rows", (".jsonl", ".ndjson"), writer="LinesWriter"),
    Format("json", "json_rows", (".json",), writer="ArrayWriter"),
    Format("csv", "delimited", (".csv",), writer="CsvWriter"),
    Format("tsv", "delimited", (".tsv", ".tab"), writer="TsvWriter"),
    Format("parquet", "parquet", (".parquet", ".pq"), b"PAR1\x15", writer="ParquetWriter"),
    Format("xlsx", "workbook", (".xlsx", ".xlsm"), b"PK\x03\x04", writer="WorkbookWriter"),
    Format("lines", "lines"),
)

_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as plain xlsx or CSV",
    b"%PDF-": "a PDF file. Extract its text first",
    b"\xfd7zXZ": "an xz file. Unpack it first",
    b"\x28\xb5\x2f\xfd": "a Zstandard file. Unpack it first",
    b"BZh91AY": "a bzip2 file. Unpack it first",
}


def format_named_by(path: str | PurePath) -> Format | None:
    """The format that a file's extension names, looking through `.gz`."""
    extension = PurePath(str(path).lower().removesuffix(".gz")).suffix
    return next((format for format in FORMATS if extension in format.extensions), None)


def reader_for(source: Source) -> Reader:
    reader: Reader = _format_of(source).load("read")
    return reader


def _format_of(source: Source) -> Format:
    if is_url(source.location):
        return next(format for format in FORMATS if format.name == "feed")
    for magic, what in _UNREADABLE.items():
        if source.magic.startswith(magic):
            raise FuriwakeError(f"{source.name} is {what}.")
    if source.magic[257:263] in (b"ustar\0", b"ustar "):
        raise FuriwakeError(f"{source.name} is a tar archive. Unpack it and name the folder.")
    for format in FORMATS:
        if format.magic and source.magic.startswith(format.magic):
            return format
    return format_named_by(source.location) or next(
        format
        for format in FORMATS
        if format.readable and not format.magic and format.load("recognises")(source)
    )
