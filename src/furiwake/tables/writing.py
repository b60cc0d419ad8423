"""Batches of rows to a file or to standard output."""

import gzip
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import IO, cast

from furiwake.atomic import replacing
from furiwake.errors import FuriwakeError
from furiwake.tables.columns import with_answers_in
from furiwake.tables.formats import FORMATS, Destination, Format, Writer, format_named_by
from furiwake.tables.locations import check_output, matching
from furiwake.tables.table import Notify, Table, say_nothing


def _output_format(path: Path | None, name: str | None) -> Format:
    writable = {format.name: format for format in FORMATS if format.writer}
    choices = ", ".join(writable)
    by_extension = format_named_by(path) if path else None
    if name is None and path and (path.is_file() or not path.exists()):
        if not by_extension or not by_extension.writer:
            raise FuriwakeError(
                f"The name {path} does not say which format to write. End it in .csv, .jsonl, "
                f".xlsx or the like, or choose one with --format: {choices}."
            )
        return by_extension
    format = writable.get((name or ("table" if sys.stdout.isatty() else "jsonl")).lower())
    if format is None:
        raise FuriwakeError(f"Cannot write the format '{name}'. --format takes {choices}.")
    if format.magic and path is None and sys.stdout.isatty():
        raise FuriwakeError(f"A terminal cannot show {format.name}. Name a file with -o.")
    return format


class _SameAnswerColumns:
    """Keeps answers in the first batch's columns, even if only some inputs have old answers."""

    def __init__(self, writer: Writer, notify: Notify) -> None:
        self.writer = writer
        self.notify_once = cache(notify)
        self.names: Sequence[str] = ()

    def write(self, table: Table) -> None:
        self.names = self.names or table.added
        if table.added != self.names and len(table.added) == len(self.names):
            table = with_answers_in(table, self.names, self.notify_once)
        self.writer.write(table)

    def finish(self) -> None:
        self.writer.finish()


@contextmanager
def open_writer(
    path: Path | None,
    format: str | None = None,
    inputs: Sequence[str | Path] = (),
    notify: Notify = say_nothing,
) -> Iterator[Writer]:
    """Yield a writer. A file appears, whole, only if the block ends without an error."""
    path = None if path is None or str(path) == "-" else Path(path)
    if path:
        check_output(path, inputs)
    chosen = _output_format(path, format)
    with ExitStack() as cleanup:
        file: IO[bytes]
        if path is None:
            sys.stdout.flush()
            file = sys.stdout.buffer
        else:
            file = cleanup.enter_context(replacing(path))
            if path.suffix.lower() == ".gz":
                if chosen.magic:
                    raise FuriwakeError(f"{chosen.name} is compressed already. Leave out .gz.")
                packer = gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0)
                file = cast(IO[bytes], cleanup.enter_context(packer))
        # Several files may differ in their columns, so a header may have to wait for them all.
        locations = [location for source in inputs for location in matching(source)]
        live = path is None and ("-" in locations or len(locations) <= 1)
        destination = Destination(file, path, live, notify, cleanup)
        writer = _SameAnswerColumns(chosen.load(chosen.writer)(destination), notify)
        yield writer
        writer.finish()
        file.flush()
