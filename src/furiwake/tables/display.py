"""A table for people to read, printed as its rows arrive."""

import shutil
import sys
from typing import Any

from rich.cells import cell_len, set_cell_size

from furiwake.tables.cells import cell_text
from furiwake.tables.formats import Destination
from furiwake.tables.table import Table, merged_names
from furiwake.terminal import aligned, printable

_NARROWEST = 8
_WIDEST = 80
_GAP = 2


def _one_line(cell: Any, is_answer: bool) -> str:
    if is_answer and isinstance(cell, float):
        return f"{cell:.3f}"
    return printable(" ".join(cell_text(cell)[: 4 * _WIDEST].split()))


def _cut(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 3).rstrip() + "..."


class TerminalWriter:
    def __init__(self, destination: Destination) -> None:
        self.file = destination.file
        self.encoding = "utf-8" if destination.path else sys.stdout.encoding
        self.names: list[str] = []
        self.needed: dict[str, int] = {}

    def _widths(self, answers: list[str]) -> list[int]:
        """Narrow the widest of the input's columns until a row fits; answers stay whole."""
        room = shutil.get_terminal_size((120, 24)).columns - 1 - _GAP * (len(self.names) - 1)
        for limit in range(_WIDEST, _NARROWEST - 1, -1):
            widths = [
                min(self.needed[name], _WIDEST if name in answers else limit) for name in self.names
            ]
            if sum(widths) <= room:
                break
        return widths

    def write(self, table: Table) -> None:
        if not len(table):
            return
        shown = [
            name
            for name in merged_names(self.names, table)
            if name in self.names or name not in table.optional or any(table.cells(name))
        ]
        # The header is printed again only when a column appears.
        with_header, self.names = shown != self.names, shown
        columns = []
        for name in shown:
            texts = [_one_line(cell, name in table.added) for cell in [name, *table.cells(name)]]
            self.needed[name] = max(self.needed.get(name, 0), *map(cell_len, texts))
            columns.append(texts)
        widths = self._widths(list(table.added))
        header, *rows = (list(map(_cut, row, widths)) for row in zip(*columns, strict=True))
        ruler = ["-" * width for width in widths]
        lines = aligned([header, ruler, *rows], left=range(len(shown))).split("\n")
        text = "\n".join(lines if with_header else lines[2:]) + "\n"
        self.file.write(text.encode(self.encoding, "backslashreplace"))
        self.file.flush()

    def finish(self) -> None:
        pass
