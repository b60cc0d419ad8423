"""CSV and TSV, whichever of commas, tabs and semicolons separate the cells."""

import csv
import io
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from furiwake.errors import FuriwakeError
from furiwake.tables.cells import column_text, quoted, utf8
from furiwake.tables.decoding import MAX_ROW_CHARACTERS
from furiwake.tables.formats import Destination, format_named_by
from furiwake.tables.grid import HEADER_ROWS, Gap, Header, find_header
from furiwake.tables.headers import LABELS, TEXTS, could_be_header, header_key
from furiwake.tables.source import Source, split_lines
from furiwake.tables.table import BATCH_ROWS, Table, merged_names

_DELIMITERS = ",\t;"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*$', re.IGNORECASE)

# The default refuses a cell of 131,072 characters; the length of a row is checked here instead.
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    header: list[str]
    header_line: int
    """The line on which the header row ends, counted from 1."""
    familiar: int
    spaced: bool
    """Whether a space follows each delimiter."""


def _layout_with(delimiter: str, lines: list[str], source: Source) -> _Layout | None:
    rows, ends = [], []
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):
        for row in reader:
            if "".join(row).strip() and not _EXCEL_HINT.match(lines[reader.line_num - 1]):
                rows.append(row)
                ends.append(reader.line_num)
            if len(rows) == HEADER_ROWS:
                break
    if not rows:
        return None
    index, familiar = find_header(rows, source.known)
    spaced = f"{delimiter} " in lines[ends[index] - 1]
    return _Layout(delimiter, rows[index], ends[index], familiar, spaced)


def _find_layout(lines: list[str], source: Source) -> _Layout | None:
    """The delimiter that gives the most familiar header, or else the widest."""
    hint = _EXCEL_HINT.match(lines[0]) if lines else None
    delimiters = hint[1] if hint and hint[1] not in '" ' else _DELIMITERS
    if ".tsv" in source.location.lower():
        delimiters = "".join(sorted(delimiters))
    layouts = filter(None, (_layout_with(delimiter, lines, source) for delimiter in delimiters))
    return max(layouts, key=lambda found: (found.familiar, len(found.header)), default=None)


def recognises(source: Source) -> bool:
    """Only a header that plain text would hardly hold by chance."""
    layout = _find_layout(split_lines(source.opening), source)
    if layout is None:
        return False
    keys = set(map(header_key, layout.header))
    has_text = not keys.isdisjoint({*TEXTS, *source.known})
    if layout.header_line == 1 and has_text and layout.familiar >= 2:
        return True
    if not all(map(could_be_header, layout.header)):
        return False
    if layout.header_line == 1:
        return has_text or (len(keys) > 1 and not keys.isdisjoint({*LABELS, "id"}))
    return has_text and layout.familiar >= 2


def _check_header(lines: list[str], layout: _Layout, source: Source) -> None:
    """A header with an open quote would swallow the rows under it."""
    if any("\n" in cell or "\r" in cell for cell in layout.header):
        try:
            list(csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True, strict=True))
        except csv.Error:
            raise FuriwakeError(
                f"{source.name}: a quote in the header line is not closed. Repair it."
            ) from None


def read(source: Source) -> Iterator[Table]:
    blocks = source.lines()
    lines: list[str] = []
    skipped = 0
    while not (layout := _find_layout(lines, source)):
        skipped += len(lines)
        if not (lines := next(blocks, [])):
            return
    _check_header(lines[: layout.header_line], layout, source)
    if len(layout.header) == 1 and not format_named_by(source.location):
        source.options.notify(
            f"{source.name}: the line {quoted(layout.header[0])} is read as a header, "
            "not as a document."
        )
    parser = _Parser(source, layout, skipped + layout.header_line)
    yield parser.header.table([], "")
    # The empty block marks the end, where an open quote can no longer be closed.
    for block in chain(filter(None, [lines[layout.header_line :]]), blocks, [[]]):
        rows = parser.rows(block)
        while batch := list(islice(rows, BATCH_ROWS)):
            yield parser.header.table(batch, "")


class _Parser:
    """Turns blocks of lines into rows, carrying an unfinished row over to the next block."""

    def __init__(self, source: Source, layout: _Layout, lines_done: int) -> None:
        self.source = source
        self.layout = layout
        self.header = Header(layout.header, source)
        self.lines_done = lines_done
        self.unfinished: list[str] = []
        self.unfinished_length = 0
        self.gap = Gap(source.options)
        self.has_padded = False

    def rows(self, block: list[str]) -> Iterator[Sequence[str]]:
        return self.gap.rows(self._parse(block), "")

    def _parse(self, block: list[str]) -> Iterator[list[str]]:
        # Only a quote can close the open cell, so without one there is nothing to parse again.
        if self.unfinished and block and not any('"' in line for line in block):
            self.unfinished_length += sum(map(len, block))
            if self.unfinished_length <= MAX_ROW_CHARACTERS:
                self.unfinished += block
                return
        lines = self.unfinished + block
        layout, width = self.layout, len(self.layout.header)
        start = 0
        while start < len(lines):
            offset = start
            reader = csv.reader(
                map(lines.__getitem__, range(start, len(lines))),
                delimiter=layout.delimiter,
                skipinitialspace=layout.spaced,
                strict=True,
            )
            try:
                for row in reader:
                    end = offset + reader.line_num
                    if len(row) == width and row[0].strip() and row[-1] != layout.header[-1]:
                        yield row
                    else:
                        yield from self._unusual(row, start, "".join(lines[start:end]))
                    start = end
            except csv.Error as error:
                still_open = "end of data" in str(error)
                if still_open and block and sum(map(len, lines[start:])) <= MAX_ROW_CHARACTERS:
                    break
                yield from self._misquoted(start, lines[start], offset + reader.line_num - start)
                start += 1
        self.lines_done += start
        self.unfinished = lines[start:]
        self.unfinished_length = sum(map(len, self.unfinished))

    def _unusual(self, row: list[str], index: int, text: str) -> Iterator[list[str]]:
        """Give no cells for empty rows and repeated headers, and check the number of cells."""
        header, line = self.layout.header, self.lines_done + index + 1
        # Old Windows programs end a file with Ctrl+Z.
        if "".join(row).strip() in ("", "\x1a"):
            yield row[:1] if len(header) == 1 and text.startswith('"') else []
        elif len(row) > 1 and [row[0].lstrip("\ufeff"), *row[1:]] == header:
            yield []
        elif len(row) >= self.header.width and not "".join(row[len(header) :]).strip():
            yield row[: len(header)]
        elif len(header) == 1 and '"' not in text:
            yield [text.rstrip("\r\n")]
        else:
            problem = f"the row has {len(row)} cell(s) but the header has {self.header.width}"
            if len(row) > len(header) or self._is_fragment(row):
                self.source.reject(line, problem, text)
                return
            if not self.has_padded:
                self.has_padded = True
                self.source.options.notify(
                    f"{self.source.name}, line {line}: {problem}. "
                    "The last cells of such rows are read as empty."
                )
            yield row

    def _is_fragment(self, row: list[str]) -> bool:
        """A lone cell that misses the text columns is the rest of a text that lacks its quotes."""
        if len(row) > 1:
            return False
        first, *others = map(header_key, self.layout.header)
        wanted = {*TEXTS, *self.source.known}
        return first not in wanted and not TEXTS.isdisjoint(others)

    def _misquoted(self, index: int, line: str, lines_read: int) -> Iterator[list[str]]:
        cells = line.rstrip("\r\n").split(self.layout.delimiter)
        # Many programs write TSV without quoting, so that "a" b is just what it says.
        if self.layout.delimiter == "\t" and not any(cell.count('"') % 2 for cell in cells):
            yield from self._unusual(cells, index, line)
            return
        problem = "a quote is not closed" + ("" if lines_read > 1 else " at the end of its cell")
        self.source.reject(self.lines_done + index + 1, problem, line)


_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


class CsvWriter:
    """Quotes a column at a time, which on long cells is many times quicker than `csv.writer`."""

    delimiter = ","

    def __init__(self, destination: Destination) -> None:
        self.destination = destination
        self.line_end = "\r\n" if destination.path else "\n"
        self.names: list[str] = []
        self.file = destination.file
        self.batches: list[tuple[list[str], int]] = []
        """The columns and the size in bytes of each batch written."""
        # Later rows may bring new columns. A file can then be rewritten; a stream is held back.
        self.direct = destination.live or destination.draft is not None
        self.body = self.file if self.direct else destination.scratch_file()
        self.body_start = 0

    def _fields(self, cells: list[Any]) -> list[str]:
        delimiter = self.delimiter
        texts = (
            f"'{text}" if text.startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(text) else text
            for text in column_text(cells)
        )
        return [
            '"' + text.replace('"', '""') + '"'
            if "\n" in text or delimiter in text or '"' in text or "\r" in text
            else text
            for text in texts
        ]

    def _encoded(self, columns: list[list[Any]]) -> bytes:
        rows = map(self.delimiter.join, zip(*map(self._fields, columns), strict=True))
        return self.line_end.encode().join([*(utf8(row or '""') for row in rows), b""])

    def _write_header(self, names: list[str]) -> None:
        # Without this mark Japanese Excel reads a file as cp932.
        mark = utf8("\ufeff") if self.destination.path else b""
        self.body_start = self.file.write(mark + self._encoded([[name] for name in names]))

    def write(self, table: Table) -> None:
        if not (names := merged_names(self.names, table)):
            return
        if self.direct and not self.names:
            self._write_header(names)
        elif self.destination.live and names != self.names:
            new = next(name for name in names if name not in self.names)
            raise FuriwakeError(
                f"The column {quoted(new)} first appears after the header was written. "
                "Write to a file with -o, use --format jsonl, or choose columns with --keep."
            )
        self.names = names
        size = self.body.write(self._encoded([table.cells(name) for name in names]))
        self.body.flush()
        if not self.destination.live:
            self.batches.append((names, size))

    def finish(self) -> None:
        if not self.batches or (self.direct and self.batches[0][0] == self.names):
            return
        if self.destination.draft:
            self.body = self.destination.scratch_file()
            with self.destination.draft.open("rb") as written:
                written.seek(self.body_start)
                shutil.copyfileobj(written, self.body)
            self.file.seek(0)
            self.file.truncate()
        self._write_header(self.names)
        self.body.seek(0)
        for names, size in self.batches:
            batch = self.body.read(size)
            self.file.write(batch if names == self.names else self._widened(batch, names))

    def _widened(self, batch: bytes, names: list[str]) -> bytes:
        rows = csv.reader(io.StringIO(batch.decode(), newline=""), delimiter=self.delimiter)
        table = Table(dict(zip(names, map(list, zip(*rows, strict=True)), strict=False)))
        return self._encoded([table.cells(name) for name in self.names])


class TsvWriter(CsvWriter):
    delimiter = "\t"
