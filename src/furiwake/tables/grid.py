"""Rows of cells under a header row, as CSV files and workbooks hold them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import repeat, zip_longest
from typing import Any

from furiwake.tables.cells import cell_text, quoted
from furiwake.tables.headers import BODIES, LABELS, count_familiar, header_key
from furiwake.tables.source import Source
from furiwake.tables.table import ReadOptions, Table

HEADER_ROWS = 30
LONGEST_HEADER = 200


def is_blank(cell: Any) -> bool:
    return cell is None or cell == "" or (isinstance(cell, str) and cell.isspace())


def find_header(rows: Sequence[Sequence[str]], known: Collection[str]) -> tuple[int, int]:
    """Which of the first rows is the header, and how many familiar names it has."""
    rows = [[cell[:LONGEST_HEADER] for cell in row] for row in rows]
    scores = [count_familiar(row, known) for row in rows]
    filled = [sum(not is_blank(cell) for cell in row) for row in rows]
    usual = sorted(filled)[len(filled) // 2]
    # A title is narrower than the table under it.
    first_full = next(index for index, count in enumerate(filled) if count >= min(usual, 2))
    for index, row in enumerate(rows[: first_full + 1]):
        if filled[index] >= usual and {*BODIES, *LABELS, *known} & set(map(header_key, row)):
            return index, scores[index]
    best = max(range(len(rows)), key=lambda index: (scores[index], filled[index] >= usual))
    # One familiar word further down is more likely a value than a header.
    under_title = max(filled[:best], default=0) < filled[best] or (usual == 1 and best <= 2)
    if scores[best] >= 2 or (scores[best] and under_title):
        return best, scores[best]
    return first_full, scores[first_full]


class Gap:
    """Empty rows: dropped, or if they are to be kept, held back until a full row follows."""

    def __init__(self, options: ReadOptions) -> None:
        self.keep = options.keep_empty_rows
        self.length = 0

    def rows(self, rows: Iterable[Sequence[Any]], missing: Any) -> Iterator[Sequence[Any]]:
        """In `rows`, an empty one has no cells."""
        for row in rows:
            if not row:
                self.length += self.keep
                continue
            if self.length:
                yield from repeat([missing], self.length)
                self.length = 0
            yield row


class Header:
    """Names the cells of the rows under it."""

    def __init__(self, cells: Sequence[str], source: Source) -> None:
        self.source = source
        self.names: list[str | None] = []
        self.width = 0
        """The number of cells up to the last named one."""
        for position, cell in enumerate(cells, 1):
            name = cell.strip()
            if name in self.names:
                source.options.notify(
                    f"{source.name} has two columns named {quoted(name)}; "
                    f"the later one is read as {quoted(self._unused(name))}."
                )
            self.names.append(self._unused(name) if name else None)
            if name:
                self.width = position

    def _unused(self, name: str) -> str:
        candidate, number = name, 1
        while candidate in self.names:
            number += 1
            candidate = f"{name}_{number}"
        return candidate

    def table(self, rows: Sequence[Sequence[Any]], missing: Any) -> Table:
        """A column with no header is kept only if something stands in it."""
        columns = {}
        transposed = zip_longest(*rows, fillvalue=missing)
        for position, (name, cells) in enumerate(zip_longest(self.names, transposed), 1):
            if name or any(cell_text(cell).strip() for cell in cells or ()):
                column = list(cells or [missing] * len(rows))
                columns[name or self._unused(f"column_{position}")] = column
        return Table(columns)
