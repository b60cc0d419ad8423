"""Excel workbooks: read as their user sees them, written so that text stays text."""

import math
import pickle
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache, partial
from itertools import chain, islice, tee
from typing import IO, Any

from furiwake.errors import FuriwakeError
from furiwake.tables.cells import cell_text, quoted, utf8
from furiwake.tables.formats import Destination
from furiwake.tables.grid import HEADER_ROWS, Gap, Header, find_header, is_blank
from furiwake.tables.headers import TEXTS, header_key
from furiwake.tables.source import MAX_INFLATED_BYTES, MAX_INFLATION, Source
from furiwake.tables.table import BATCH_CHARACTERS, BATCH_ROWS, Table, merged_names

MAX_ROWS = 1_048_575
MAX_COLUMNS = 16_384
MAX_CELL_UNITS = 32_767
CUT_MARK = "…[cut]"
_ESCAPED = re.compile("_x(00[01][0-9A-Fa-f]|005[Ff]|FFF[EF])_")

Rows = Iterator[Sequence[Any]]


def read(source: Source) -> Iterator[Table]:
    import openpyxl

    # It warns about styles and extensions that it would lose if it saved the workbook.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    try:
        file = source.enter_context(source.as_file().open("rb"))
        _check_size(file, source)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        header, rows = _chosen_sheet(book.worksheets, source)
        yield from _batches(Header(header, source), rows)
    except FuriwakeError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        LookupError,
        SyntaxError,
        TypeError,
        ValueError,
        OSError,
    ):
        raise FuriwakeError(
            f"{source.name} is not an xlsx workbook, or it is damaged. "
            "Save it again as xlsx or CSV; unpack a zip archive first."
        ) from None


def _check_size(file: IO[bytes], source: Source) -> None:
    with zipfile.ZipFile(file) as archive:
        inflated = sum(member.file_size for member in archive.infolist())
    allowed = min(MAX_INFLATED_BYTES, max(50_000_000, MAX_INFLATION * file.seek(0, 2)))
    if inflated > allowed:
        raise FuriwakeError(
            f"{source.name} inflates to {inflated / 1e6:,.0f} MB, past the limit of 1 GB or "
            f"{MAX_INFLATION} times its size. Save it as CSV."
        )


@lru_cache(maxsize=256)
def _digit_pattern(number_format: str) -> tuple[str, int] | None:
    """The whole part and the count of decimals of a format such as 000, 0.0 or 000-0000."""
    plain = re.sub(r'_.|[\\"]', "", number_format.split(";")[0]).strip()
    found = re.fullmatch(r"([A-Z-]*0[0-]*)(?:\.(0+))?", plain)
    return (found[1], len(found[2] or "")) if found else None


def _shown_number(number: float, number_format: str) -> Any:
    """Text where the format adds zeros that make it another label or id; otherwise the number."""
    number = int(number) if number % 1 == 0 and abs(number) < 1e15 else number
    if not (pattern := _digit_pattern(number_format)):
        return number
    layout, decimals = pattern
    with localcontext(rounding=ROUND_HALF_UP):
        whole, point, fraction = f"{abs(Decimal(str(number))):.{decimals}f}".partition(".")
    # Rounding would lose what the cell holds.
    if float(whole + point + fraction) != abs(number):
        return number
    digits = whole.zfill(layout.count("0"))
    spare = len(digits) - layout.count("0")
    places = iter([digits[: spare + 1], *digits[spare + 1 :]])
    shown = "-" * (number < 0) + re.sub("0", lambda _: next(places), layout) + point + fraction
    return number if shown == str(number) else shown


def _shown(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED.sub(lambda m: chr(int(m[1], 16)), value) if "_x" in value else value
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        return _shown_number(value, cell.number_format)
    if isinstance(value, datetime) and value.time() == time() and "h" not in cell.number_format:
        return value.date()
    return value


def _rows(sheet: Any) -> Rows:
    """An empty row has no cells."""
    # Some programs record the wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    for cells in sheet.iter_rows():
        row = list(map(_shown, cells))
        while row and is_blank(row[-1]) and len(row) > 256:
            row.pop()
        yield [] if all(map(is_blank, row)) else row


def _header_and_rows(sheet: Any, source: Source) -> tuple[list[str], Rows]:
    ahead, rows = tee(_rows(sheet))
    if not (first := list(islice(filter(None, ahead), HEADER_ROWS))):
        return [], iter(())
    texts = [list(map(cell_text, row)) for row in first]
    index, _ = find_header(texts, source.known)
    next(row for row in rows if row is first[index])
    return texts[index], Gap(source.options).rows(rows, None)


def _chosen_sheet(sheets: list[Any], source: Source) -> tuple[list[str], Rows]:
    """The sheet asked for, or the only visible one with data, or the only one with text."""
    wanted = source.options.sheet
    if wanted is not None:
        named = [sheet for sheet in sheets if sheet.title == wanted] or [
            sheet for sheet in sheets if header_key(sheet.title) == header_key(wanted)
        ]
        if not named:
            titles = ", ".join(sheet.title for sheet in sheets)
            raise FuriwakeError(
                f"{source.name} has no sheet {quoted(wanted)}. Give --sheet one of: {titles}."
            )
        return _header_and_rows(named[0], source)
    visible = {s.title: _header_and_rows(s, source) for s in sheets if s.sheet_state == "visible"}
    filled = [title for title, (header, _) in visible.items() if header]
    if len(filled) <= 1:
        return visible[filled[0]] if filled else ([], iter(()))
    familiar = {*TEXTS, *source.known}
    likely = [title for title in filled if familiar & set(map(header_key, visible[title][0]))]
    if len(likely) != 1:
        raise FuriwakeError(
            f"{source.name} has several sheets with data: {', '.join(filled)}. "
            "Choose one with --sheet."
        )
    source.options.notify(
        f"{source.name}: reading the sheet {quoted(likely[0])}. Choose another with --sheet."
    )
    return visible[likely[0]]


def _batches(header: Header, rows: Rows) -> Iterator[Table]:
    batch: list[Sequence[Any]] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += sum(len(cell) if isinstance(cell, str) else 1 for cell in row)
        if size >= BATCH_CHARACTERS or len(batch) >= BATCH_ROWS:
            yield Table(header.table(batch, None).columns, typed=False)
            batch, size = [], 0
    yield Table(header.table(batch, None).columns, typed=False)


def _close_quickly(book: Any) -> None:
    """Zipping at the usual level is most of the time for articles, and there is no option."""
    from xlsxwriter import exceptions, workbook

    workbook.ZipFile = partial(zipfile.ZipFile, compresslevel=1)
    try:
        book.close()
    except exceptions.FileCreateError as error:
        raise error.args[0] from None
    finally:
        workbook.ZipFile = zipfile.ZipFile


class WorkbookWriter:
    """Holds batches on disk until every column is known, as the header must be written first."""

    def __init__(self, destination: Destination) -> None:
        self.destination = destination
        self.held = destination.scratch_file()
        self.names: list[str] = []
        self.batches = self.rows = self.cut_cells = 0

    def write(self, table: Table) -> None:
        self.names = merged_names(self.names, table)
        self.rows += len(table)
        if self.rows > MAX_ROWS or len(self.names) > MAX_COLUMNS:
            raise FuriwakeError(
                f"An xlsx sheet holds at most {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. "
                "Write CSV or Parquet instead."
            )
        pickle.dump(table, self.held)
        self.batches += 1

    def _held_rows(self) -> Iterator[tuple[Any, ...]]:
        self.held.seek(0)
        for _ in range(self.batches):
            table = pickle.load(self.held)
            yield from zip(*map(table.cells, self.names), strict=True)

    def finish(self) -> None:
        import xlsxwriter

        scratch = str(self.destination.scratch_folder())
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(self.destination.file, options)
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, max(len(self.names) - 1, 0), 20)
        formats = {
            date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        for row, cells in enumerate(chain([self.names], self._held_rows())):
            for column, cell in enumerate(cells):
                if self._write_cell(sheet, row, column, cell, formats):
                    raise FuriwakeError(f"Row {row} does not fit in xlsx. Write CSV or Parquet.")
        _close_quickly(book)
        if self.cut_cells:
            self.destination.notify(
                f"Cut {self.cut_cells:,} cell(s) to Excel's limit of {MAX_CELL_UNITS:,} "
                f"characters, marked {CUT_MARK}. CSV and Parquet keep the whole text."
            )

    def _write_cell(
        self, sheet: Any, row: int, column: int, cell: Any, formats: dict[Any, Any]
    ) -> Any:
        """Returns XlsxWriter's status, which is 0 on success."""
        kind = type(cell)
        if kind is bool:
            return sheet.write_boolean(row, column, cell)
        # Excel keeps 15 digits, so a longer id must be text.
        if (kind is int and abs(cell) < 10**15) or (kind is float and math.isfinite(cell)):
            return sheet.write_number(row, column, cell)
        if kind in formats and cell.year > 1900 and not getattr(cell, "tzinfo", None):
            return sheet.write_datetime(row, column, cell, formats[kind])
        if not (text := self._fitted(cell_text(cell))):
            return 0
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take such a string for its own markup.
            return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        return sheet.write_string(row, column, text)

    def _fitted(self, text: str) -> str:
        """Excel counts UTF-16 units, so 𠮷 is two."""
        try:
            units = text.encode("utf-16-le")
        except UnicodeEncodeError:
            return self._fitted(utf8(text).decode())
        if len(units) <= 2 * MAX_CELL_UNITS:
            return text
        self.cut_cells += 1
        kept = units[: 2 * (MAX_CELL_UNITS - len(CUT_MARK))]
        return kept.decode("utf-16-le", "ignore") + CUT_MARK
