"""JSON Lines and JSON arrays. A row is an object, or a bare string for its text."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from furiwake.errors import FuriwakeError
from furiwake.tables.cells import json_text, utf8
from furiwake.tables.decoding import MAX_ROW_CHARACTERS, too_long
from furiwake.tables.formats import Destination
from furiwake.tables.headers import BODIES, header_key
from furiwake.tables.source import Source
from furiwake.tables.table import BATCH_ROWS, Table

MAX_DEPTH = 100
MAX_KEYS = 10_000
_BATCH_CELLS = 2_000_000

_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_BETWEEN_ROWS = re.compile(r"[\s,\ufeff]*")
_NOT_A_ROW = "a row must be a JSON object or string"

Row = dict[str, Any]


def recognises(source: Source) -> bool:
    # Not every bracket is JSON: plain lines may start with [速報] or {名前}.
    start = r'\s*(\{\s*("(\\.|[^"\\])*"\s*:|\}\s*(\n|\Z)|\Z)|\[\s*(\{|\]\s*\Z|\Z|"(.*"\s*[,\]])))'
    return bool(re.match(start, source.opening[:10_000]))


def read(source: Source) -> Iterator[Table]:
    # An array, or objects spread over several lines, cannot be read a line at a time.
    spread = re.match(r"\s*(\[|\{\s*\n|\{[^\n]*[\[{,]\s*\n[ \t]+\S)", source.opening)
    for rows in _spread_rows(source) if spread else _line_rows(source):
        yield from _tables(rows, source)


def _too_deep(source: Source) -> FuriwakeError:
    return FuriwakeError(
        f"{source.name} has JSON nested past the limit of {MAX_DEPTH} levels. Flatten its rows."
    )


def _as_row(value: Any) -> Row | None:
    if isinstance(value, dict):
        return value
    return {"text": value} if value is None or isinstance(value, str) else None


def _problem(error: ValueError) -> str:
    detail = error.msg if isinstance(error, json.JSONDecodeError) else "a number is too long"
    return f"this is not valid JSON ({detail.removesuffix(' at').removesuffix(' starting')})"


def _line_rows(source: Source) -> Iterator[Iterator[Row]]:
    def parse(lines: list[str], first: int) -> Iterator[Row]:
        for number, line in enumerate(lines, first):
            if not (content := line.strip("\ufeff\u3000 \t\r\n,")):
                continue
            try:
                row, problem = _as_row(_DECODER.decode(content)), _NOT_A_ROW
            except RecursionError:
                raise _too_deep(source) from None
            except ValueError as error:
                row, problem = None, _problem(error)
            if row is None:
                source.reject(number, problem, line)
            elif number == 1 and all(map(str.isspace, lines[1:])):
                yield from _unwrapped(row, source)
            else:
                yield row

    first = 1
    for lines in source.lines():
        yield parse(lines, first)
        first += len(lines)


def _unwrapped(row: Row, source: Source) -> list[Row]:
    """The rows of a .json file that is one object, or else that object as a row."""
    if not source.location.lower().removesuffix(".gz").endswith(".json"):
        return [row]
    values = list(row.values())
    lists = [v for v in values if isinstance(v, list) and all(isinstance(item, dict) for item in v)]
    texts = {header_key(key) for key, value in row.items() if isinstance(value, str)}
    filled = [rows for rows in lists if rows or len(row) == 1]
    if len(filled) == 1 and not texts & {*BODIES, *source.known}:
        return filled[0]  # {"articles": [{...}, {...}]}
    # Column by column, as pandas writes by default.
    if values and all(isinstance(v, dict) and v.keys() == values[0].keys() for v in values):
        if all(key.isdigit() for key in values[0]):
            return [{name: cells[key] for name, cells in row.items()} for key in values[0]]
    elif values and all(isinstance(v, list) and len(v) == len(values[0]) for v in values):
        return [dict(zip(row, cells, strict=True)) for cells in zip(*values, strict=True)]
    return [row]


def _spread_rows(source: Source) -> Iterator[Iterator[Row]]:
    """Decode a value at a time, so that an array need not fit in memory."""
    buffer, line, in_array, arrays = "", 1, False, 0

    def parse(ended: bool) -> Iterator[Row]:
        nonlocal buffer, line, in_array, arrays
        position = counted = 0
        while True:
            position = _BETWEEN_ROWS.match(buffer, position).end()  # type: ignore[union-attr]
            line, counted = line + buffer.count("\n", counted, position), position
            if position == len(buffer):
                break
            if buffer[position] == ("]" if in_array else "["):
                position, in_array = position + 1, not in_array
                arrays += in_array
                continue
            try:
                value, end = _DECODER.raw_decode(buffer, position)
            except RecursionError:
                raise _too_deep(source) from None
            except ValueError as error:
                where = getattr(error, "pos", position)
                cut_short = "Unterminated" in str(error) or where >= len(buffer) - 12
                if cut_short and not ended:
                    break
                line += buffer.count("\n", position, where)
                raise FuriwakeError(
                    f"{source.name}, line {line}: {_problem(error)}. Repair the file."
                ) from None
            if arrays > 1 and not isinstance(value, dict):
                raise FuriwakeError(
                    f"{source.name}, line {line}: rows that are arrays have no column names. "
                    'Write each as an object, such as {"text": ..., "label": ...}.'
                )
            if (row := _as_row(value)) is None:
                source.reject(line, _NOT_A_ROW, buffer[position:end])
            else:
                yield from [row] if in_array else _unwrapped(row, source)
            position = end
        buffer = buffer[position:]
        if len(buffer) > MAX_ROW_CHARACTERS:
            raise too_long(f"{source.name}, line {line}")

    for text in source.texts():
        buffer += text
        yield parse(ended=False)
    yield parse(ended=True)
    if in_array:
        raise FuriwakeError(
            f"{source.name}, line {line}: the JSON array is never closed. Is the file complete?"
        )


def _tables(rows: Iterator[Row], source: Source) -> Iterator[Table]:
    while batch := list(islice(rows, BATCH_ROWS)):
        names = dict.fromkeys(chain.from_iterable(batch)) or {"text": None}
        if len(names) > MAX_KEYS:
            raise FuriwakeError(
                f"{source.name} has more than {MAX_KEYS:,} different keys. "
                "Give each row the same keys, such as text and label."
            )
        step = _BATCH_CELLS // len(names)
        for start in range(0, len(batch), step):
            part = batch[start : start + step]
            columns = {name: [row.get(name) for row in part] for name in names}
            if any(map(_is_too_deep, columns.values())):
                raise _too_deep(source)
            yield Table(columns)


def _is_too_deep(values: list[Any]) -> bool:
    for _ in range(MAX_DEPTH):
        if {list, dict}.isdisjoint(map(type, values)):
            return False
        nested = (value for value in values if isinstance(value, list | dict))
        values = [*chain.from_iterable(v.values() if isinstance(v, dict) else v for v in nested)]
    return True


def _members(name: str, cells: list[Any], optional: bool) -> list[str]:
    """A column as the `, "name": value` part of each row's object."""
    key = f", {json_text(name)}: "
    if optional:
        return ["" if cell is None else key + json_text(cell) for cell in cells]
    if set(map(type, cells)) <= {int, float, bool, type(None)} and cells:
        return [key + number for number in json_text(cells)[1:-1].split(", ")]
    return [key + json_text(cell) for cell in cells]


def _objects(table: Table) -> list[bytes]:
    members = (
        _members(name, cells, name in table.optional) for name, cells in table.columns.items()
    )
    return [b"{%b}" % utf8("".join(row))[2:] for row in zip(*members, strict=True)]


class LinesWriter:
    def __init__(self, destination: Destination) -> None:
        self.file = destination.file

    def write(self, table: Table) -> None:
        self.file.write(b"\n".join([*_objects(table), b""]))
        self.file.flush()

    def finish(self) -> None:
        pass


class ArrayWriter:
    def __init__(self, destination: Destination) -> None:
        self.file = destination.file
        self.started = False

    def write(self, table: Table) -> None:
        if len(table):
            self.file.write(b",\n" if self.started else b"[\n")
            self.file.write(b",\n".join(_objects(table)))
            self.file.flush()
            self.started = True

    def finish(self) -> None:
        self.file.write(b"\n]\n" if self.started else b"[]\n")
