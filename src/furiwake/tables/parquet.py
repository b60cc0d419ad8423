"""Parquet, through PyArrow."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from furiwake.errors import FuriwakeError
from furiwake.tables.cells import cell_text, quoted, utf8
from furiwake.tables.formats import Destination
from furiwake.tables.source import CHUNK_BYTES, MAX_INFLATION, Source
from furiwake.tables.table import BATCH_ROWS, Table, merged_names

# Repeated values are stored once, so the file cannot say how large its rows will be.
_ROWS_A_STEP = 250
_STEP_BYTES = 256_000_000


def _rows_a_step(metadata: Any, source: Source) -> int:
    """Few enough to fit in memory even if each repeats the longest value that could be stored."""
    longest = 1
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            packed, inflated = max(chunk.total_compressed_size, 1), chunk.total_uncompressed_size
            if inflated > max(_STEP_BYTES, MAX_INFLATION * packed):
                raise FuriwakeError(
                    f"{source.name}: the column {quoted(chunk.path_in_schema)} inflates to "
                    f"{inflated / 1e6:,.0f} MB, past the limit of {MAX_INFLATION} times its size. "
                    "Export it again without compression, or as CSV."
                )
            if chunk.has_dictionary_page and chunk.dictionary_page_offset:
                dictionary = chunk.data_page_offset - chunk.dictionary_page_offset
                longest = max(longest, dictionary * inflated // packed)
    return min(max(_STEP_BYTES // longest, 1), _ROWS_A_STEP)


def read(source: Source) -> Iterator[Table]:
    try:
        file = source.enter_context(
            pq.ParquetFile(source.as_file(), buffer_size=1 << 20, pre_buffer=False)
        )
        steps: list[Any] = []
        size, rows = 0, _rows_a_step(file.metadata, source)
        for step in file.iter_batches(rows, use_threads=False):
            steps.append(step)
            size += step.nbytes
            if size >= CHUNK_BYTES or (len(steps) + 1) * rows > BATCH_ROWS:
                yield _table(pa.Table.from_batches(steps))
                steps, size = [], 0
        yield _table(pa.Table.from_batches(steps, file.schema_arrow))
    except FuriwakeError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise FuriwakeError(
            f"{source.name} cannot be read as Parquet ({error}). Export it again."
        ) from None


def _table(rows: Any) -> Table:
    return Table(dict(zip(rows.column_names, map(_cells, rows.columns), strict=True)))


def _cells(column: Any) -> list[Any]:
    if pa.types.is_timestamp(column.type) and column.type.unit == "ns":
        # Python's datetime stops at microseconds.
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    cells: list[Any] = column.to_pylist()
    return cells


def _as_strings(cells: list[Any]) -> Any:
    texts = [None if cell is None else utf8(cell_text(cell)) for cell in cells]
    return pa.array(texts, pa.string())


def _array(cells: list[Any]) -> Any:
    """A typed column where the cells agree on a type, and otherwise their text."""
    if set(map(type, cells)) <= {str, type(None)} and any(cells):
        # Arrow would leave a UTF-8 copy attached to each string.
        return _as_strings(cells)
    try:
        array = pa.array(cells)
    except (pa.ArrowException, ValueError, TypeError, OverflowError):
        return _as_strings(cells)
    return _as_strings(cells) if "struct<>" in str(array.type) else array


def _common_type(types: set[Any]) -> Any:
    try:
        schemas = [pa.schema([("column", kind)]) for kind in sorted(types, key=str)]
        common = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pa.ArrowException:
        return pa.string()
    return pa.string() if pa.types.is_null(common) else common


def _converted(batch: Any, field: Any) -> Any:
    if field.name not in batch.schema.names:
        return pa.nulls(batch.num_rows, field.type)
    array = batch.column(field.name)
    if array.type == field.type:
        return array
    if field.type == pa.string():
        return _as_strings(array.to_pylist())
    try:
        return pa.array(array.to_pylist(), field.type)
    except pa.ArrowException:
        raise FuriwakeError(
            f"The column '{field.name}' mixes values that no Parquet type holds exactly. "
            "Write JSON Lines, or leave it out with --keep."
        ) from None


class ParquetWriter:
    """Holds batches on disk until every column and its type are known."""

    def __init__(self, destination: Destination) -> None:
        self.file = destination.file
        self.held = destination.scratch_file()
        self.batches: list[tuple[Any, int]] = []
        self.names: list[str] = []
        self.types: dict[str, set[Any]] = {}

    def write(self, table: Table) -> None:
        self.names = merged_names(self.names, table)
        arrays = {utf8(name).decode(): _array(cells) for name, cells in table.columns.items()}
        for name, array in zip(table.columns, arrays.values(), strict=True):
            self.types.setdefault(name, set()).add(array.type)
        if len(table):
            batch = pa.record_batch(arrays)
            self.batches.append((batch.schema, self.held.write(batch.serialize())))

    def finish(self) -> None:
        schema = pa.schema(
            [(utf8(name).decode(), _common_type(self.types[name])) for name in self.names]
        )
        self.held.seek(0)
        with pq.ParquetWriter(self.file, schema) as writer:
            for batch_schema, size in self.batches:
                batch = pa.ipc.read_record_batch(pa.py_buffer(self.held.read(size)), batch_schema)
                arrays = [_converted(batch, field) for field in schema]
                writer.write_batch(pa.record_batch(arrays, schema=schema))
