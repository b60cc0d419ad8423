"""Broken rows: an error, or set aside in a file when the user asks for that."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from furiwake.atomic import replacing
from furiwake.errors import FuriwakeError
from furiwake.tables.cells import utf8
from furiwake.tables.table import Notify, ReadOptions

_NAMED_ROWS = 5


class Rejects:
    def __init__(self, file: BinaryIO | None, notify: Notify) -> None:
        self.file = file
        self.notify = notify
        self.count = 0

    def add(self, place: str, problem: str, row: str) -> None:
        if self.file is None:
            raise FuriwakeError(
                f"{place}: {problem}. Repair it, or set broken rows aside with --rejects FILE."
            )
        self.file.write(utf8(row.rstrip("\r\n") + "\n"))
        self.count += 1
        if self.count <= _NAMED_ROWS:
            self.notify(f"{place}: {problem}.")


@contextmanager
def open_rejects(options: ReadOptions) -> Iterator[Rejects]:
    if options.rejects is None:
        yield Rejects(None, options.notify)
        return
    with replacing(options.rejects) as file:
        rejects = Rejects(file, options.notify)
        yield rejects
    if rejects.count:
        rows = "row" if rejects.count == 1 else "rows"
        options.notify(f"Set aside {rejects.count:,} broken {rows} in {options.rejects}.")
