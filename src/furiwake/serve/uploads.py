"""Tables in and out over HTTP. They touch the disk only while their request is being answered."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from furiwake.errors import FuriwakeError
from furiwake.labels import Label
from furiwake.model import Model
from furiwake.serve.feedback import text_digest
from furiwake.serve.schemas import MAX_FEEDBACK_CHARACTERS
from furiwake.tables import (
    Columns,
    Documents,
    ReadOptions,
    Table,
    open_writer,
    read_documents,
    with_columns,
)
from furiwake.tables.formats import format_named_by

MAX_ROWS = 500_000
MAX_CHARACTERS = 100_000_000
MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "jsonl": "application/x-ndjson",
    "json": "application/json",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


@dataclass
class Upload:
    """`name` only hints at the format and stands in messages; it never becomes a path."""

    content: bytes
    name: str
    text: Sequence[str] = ()
    sheet: str | None = None
    encoding: str | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def format(self) -> str:
        """The format to answer in: the file's own, if that can be written."""
        named = format_named_by(self.name)
        return named.name if named and named.writer else "csv"

    @contextmanager
    def documents(self, model: Model) -> Iterator[Iterator[Documents]]:
        if self.content.startswith(b"\x1f\x8b"):
            raise FuriwakeError(f"{self.name} is gzipped. Unpack it first.")
        named = format_named_by(self.name)
        with TemporaryDirectory(prefix="furiwake-") as folder:
            path = Path(folder) / f"upload{named.extensions[0] if named else ''}"
            path.write_bytes(self.content)

            def reworded(message: str) -> str:
                message = re.sub(r"--(text|sheet|encoding)\b", r"the \1 option", message)
                message = re.sub(r", or [^.]*--rejects FILE", "", message)
                return message.replace(str(path), self.name)

            options = ReadOptions(
                self.encoding, self.sheet, notify=lambda note: self.notes.append(reworded(note))
            )
            columns = Columns(self.text, remembered=model.text_columns)
            # Closed before the folder goes, since Windows cannot delete an open file.
            with closing(read_documents([path], columns, options)) as batches:  # type: ignore[type-var]
                try:
                    yield self._bounded(batches)
                except FuriwakeError as error:
                    raise FuriwakeError(reworded(str(error))) from None

    def _bounded(self, batches: Iterable[Documents]) -> Iterator[Documents]:
        """A small workbook or Parquet file can unpack to a great deal."""
        rows = characters = 0
        for batch in batches:
            rows += len(batch.table)
            for cells in batch.table.columns.values():
                characters += sum(len(cell) if isinstance(cell, str) else 1 for cell in cells)
            if rows > MAX_ROWS or characters > MAX_CHARACTERS:
                raise FuriwakeError(
                    f"{self.name} has over {MAX_ROWS:,} rows or {MAX_CHARACTERS:,} characters. "
                    "Split it, or use furiwake predict."
                )
            yield batch


def as_file(tables: Iterable[Table], format: str) -> bytes:
    with TemporaryDirectory(prefix="furiwake-") as folder:
        path = Path(folder) / f"table.{format}"
        with open_writer(path) as writer:
            for table in tables:
                writer.write(table)
        return path.read_bytes()


def _corrected(texts: list[str], corrections: Mapping[bytes, Label]) -> list[Label | None]:
    return [corrections.get(text_digest(text)) if corrections else None for text in texts]


def sort_upload(
    upload: Upload, model: Model, format: str, corrections: Mapping[bytes, Label] | None
) -> bytes:
    """What `furiwake predict` would write; with `corrections`, also the column `corrected`."""

    def answered(batch: Documents) -> Table:
        added = model.answer(batch.texts, threads=1)
        if corrections is not None:
            added["corrected"] = _corrected(batch.texts, corrections)
        return with_columns(batch.table, added)

    with upload.documents(model) as batches:
        return as_file(map(answered, batches), format)


def review_upload(
    upload: Upload, model: Model, limit: int, corrections: Mapping[bytes, Label]
) -> dict[str, Any]:
    """A table's rows by label, and the least certain texts that have no feedback yet."""
    sizes: Counter[Label | None] = Counter()
    doubts: dict[str, tuple[float, int]] = {}
    corrected, text_columns = 0, []
    with upload.documents(model) as batches:
        for batch in batches:
            answers, given = (
                model.answer(batch.texts, threads=1),
                _corrected(batch.texts, corrections),
            )
            rows = zip(
                batch.texts, answers["predicted"], answers["probability"], given, strict=True
            )
            for row, (text, label, probability, correction) in enumerate(rows, sizes.total() + 1):
                sizes[label if correction is None else correction] += 1
                corrected += correction is not None
                if correction is None and 0 < len(text) <= MAX_FEEDBACK_CHARACTERS:
                    doubts.setdefault(text, (probability or 0.0, row))
            doubts = {
                text: doubts[text] for text in heapq.nsmallest(limit, doubts, doubts.__getitem__)
            }
            text_columns = batch.text_columns
    return {
        "rows": sizes.total(),
        "text_columns": text_columns,
        "labels": sizes.most_common(),
        "corrected": corrected,
        "doubtful": [{"row": row, "text": text} for text, (_, row) in doubts.items()],
        "notes": upload.notes,
    }
