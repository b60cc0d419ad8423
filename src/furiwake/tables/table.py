"""A batch of rows, held column by column."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

BATCH_ROWS = 20_000
BATCH_CHARACTERS = 2_000_000

Notify = Callable[[str], None]


def say_nothing(message: str) -> None:
    pass


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    sheet: str | None = None
    rejects: Path | None = None
    notify: Notify = say_nothing
    keep_empty_rows: bool = False
    """Whether empty rows of a CSV file or sheet stay rows, from the header to the last full one."""


@dataclass
class Table:
    columns: dict[str, list[Any]]
    source: str = ""
    first_row: int = field(default=1, compare=False)
    """Where the batch starts among its source's data rows, counted from 1."""
    added: Sequence[str] = field(default=(), compare=False)
    """The columns that furiwake added."""
    optional: Sequence[str] = field(default=(), compare=False)
    """The columns that a format may leave out where they are empty."""
    typed: bool = field(default=True, compare=False)
    """False for a workbook, where being a number says nothing about a label."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def cells(self, name: str) -> list[Any]:
        """A column's cells, all missing if this batch lacks the column."""
        return self.columns[name] if name in self.columns else [None] * len(self)

    def place(self, index: int) -> str:
        """Name a row in a message."""
        return f"{self.source}, row {self.first_row + index}"


def merged_names(known: Sequence[str], table: Table) -> list[str]:
    """The known columns and the table's new ones, with furiwake's own staying last."""
    seen = set(known)
    if seen.issuperset(table.columns):
        return list(known)
    names = [*known, *(name for name in table.columns if name not in seen)]
    return sorted(names, key=lambda name: name in table.added)


def concatenated(tables: Iterable[Table]) -> Table:
    """One table with every row and every column of the batches."""
    whole = Table({})
    sources: dict[str, None] = {}
    for table in tables:
        whole.columns = {name: whole.cells(name) for name in merged_names([*whole.columns], table)}
        for name, cells in whole.columns.items():
            cells.extend(table.cells(name))
        sources[table.source] = None
    whole.source = ", ".join(sources)
    return whole
