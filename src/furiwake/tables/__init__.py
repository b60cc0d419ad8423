"""Rows in and rows out: the files that people have, read and written in bounded batches."""

from furiwake.tables.columns import Columns, with_columns
from furiwake.tables.documents import Documents, read_documents
from furiwake.tables.headers import find_column
from furiwake.tables.locations import check_output, expand_sources
from furiwake.tables.reading import read_table, read_tables
from furiwake.tables.table import ReadOptions, Table
from furiwake.tables.writing import open_writer

__all__ = [
    "Columns",
    "Documents",
    "ReadOptions",
    "Table",
    "check_output",
    "expand_sources",
    "find_column",
    "open_writer",
    "read_documents",
    "read_table",
    "read_tables",
    "with_columns",
]
