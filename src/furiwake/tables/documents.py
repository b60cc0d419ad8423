"""Rows as documents: one text a row, with its label and date where they are wanted."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from furiwake.errors import FuriwakeError
from furiwake.tables.cells import cell_text, quoted
from furiwake.tables.columns import (
    Columns,
    label_column,
    possible_labels,
    require_column,
    spellings,
    text_columns,
)
from furiwake.tables.dates import seconds
from furiwake.tables.reading import DEFAULT_OPTIONS, read_tables
from furiwake.tables.table import ReadOptions, Table

_NO_COLUMNS = Columns()

Label = str | int | None


@dataclass
class Documents:
    """A batch with an entry for every row: a blank text is "" and a missing label is None."""

    table: Table
    texts: list[str]
    text_columns: list[str]
    labels: list[Label]
    """Empty unless labels were asked for."""
    dates: list[float]
    """Seconds since 1970; empty unless asked for. NaN only where the text or label is missing."""
    extra: list[list[Any]]
    """The cells of each column in `Columns.extra`."""


def read_documents(
    sources: Sequence[str | Path],
    columns: Columns = _NO_COLUMNS,
    options: ReadOptions = DEFAULT_OPTIONS,
    labelled: bool = False,
) -> Iterator[Documents]:
    notify_once = cache(options.notify)
    names: list[str] = []
    found_label = None
    settled: tuple[str, list[str]] | None = None
    for table in read_tables(sources, options, columns.names()):
        unlabelled = labelled and columns.label_optional and not possible_labels(table, columns)
        if unlabelled:
            notify_once(f"{table.source} has no label column, so its rows count as unlabelled.")
        label = label_column(table, columns) if labelled and not unlabelled else None
        found_label = found_label or label
        # The choice can rest on a batch's values, so it is made once for each set of columns.
        if settled != (table.source, list(table.columns)):
            names = text_columns(table, columns, label, notify_once)
            settled = (table.source, list(table.columns))
        texts = _joined([_texts(table, name) for name in names])
        missing: list[Label] = [None] * len(table) if unlabelled else []
        labels = _labels(table, label) if label else missing
        dates = _dates(table, columns.date, texts, labels) if columns.date else []
        extra = [table.columns[require_column(table, name)] for name in columns.extra]
        yield Documents(table, texts, names, labels, dates, extra)
    if settled and columns.label_optional and columns.label and not found_label:
        require_column(table, columns.label, "--label")


def _text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode("utf-8")
    if isinstance(cell, dict):
        raise ValueError("not text")
    if isinstance(cell, list):
        return "\n".join(map(_text, cell))
    return cell_text(cell)


def _texts(table: Table, name: str) -> list[str]:
    try:
        return [cell if type(cell) is str else _text(cell) for cell in table.columns[name]]
    except ValueError:
        raise FuriwakeError(
            f"{table.source}: the column {quoted(name)} holds objects or bytes instead of text. "
            "Name another with --text."
        ) from None


def _joined(parts: list[list[str]]) -> list[str]:
    texts = parts[0]
    if len(parts) > 1:
        texts = ["\n".join(filter(None, row)) for row in zip(*parts, strict=True)]
    return ["" if text.isspace() else text for text in texts]


def _first_filled(table: Table, name: str) -> list[Any]:
    """A column, with its gaps filled from rows that spell its key another way."""
    first, *others = spellings(table, name)
    cells = table.columns[first]
    for other in others:
        pairs = zip(cells, table.columns[other], strict=True)
        cells = [instead if cell is None else cell for cell, instead in pairs]
    return cells


def _label(cell: Any, typed: bool) -> Label:
    if isinstance(cell, str) and cell.startswith(('["', "['")):
        # A list, as JSON or pandas spells it in a CSV cell.
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell if cell[1] == '"' else cell.replace("'", '"'))
    if isinstance(cell, list) and len(cell) <= 1:
        return _label(cell[0], typed) if cell else None
    if isinstance(cell, list | dict):
        raise ValueError(f"{quoted(cell_text(cell))} holds several labels")
    if type(cell) is int and typed:
        return cell
    return _text(cell).strip() or None


def _labels(table: Table, name: str) -> list[Label]:
    labels: list[Label] = []
    spelt: dict[str, Label] = {}
    try:
        for cell in _first_filled(table, name):
            if type(cell) is not str:
                labels.append(_label(cell, table.typed))
                continue
            if cell not in spelt:
                spelt[cell] = _label(cell, table.typed)
            labels.append(spelt[cell])
    except ValueError as error:
        raise FuriwakeError(
            f"{table.place(len(labels))}: {error}. A document has one label; keep only one."
        ) from None
    return labels


def _dates(table: Table, name: str, texts: list[str], labels: list[Label]) -> list[float]:
    dates = []
    for index, cell in enumerate(_first_filled(table, require_column(table, name, "--date"))):
        try:
            dates.append(seconds(cell))
        except ValueError as error:
            if texts[index] and (not labels or labels[index] is not None):
                raise FuriwakeError(
                    f"{table.place(index)}: the date {quoted(cell_text(cell))} {error}. "
                    "Write dates as 2024-01-05 or 2024-01-05T09:30:00+09:00."
                ) from None
            dates.append(math.nan)
    return dates
