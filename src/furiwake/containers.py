"""Take texts and labels from whatever Python container holds them."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, pairwise
from typing import Any

import numpy as np

from furiwake.errors import FuriwakeError
from furiwake.features.folding import check_lengths
from furiwake.kernels.lanes import Array

# Small enough that a piece stays in the processor's cache between folding and scoring.
_PIECE_CHARACTERS = 1 << 17


def is_missing(value: Any) -> bool:
    """Whether a value is None, NaN, or pandas' NA or NaT."""
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def as_column(values: Iterable[Any], what: str) -> Iterable[Any]:
    """Plain Python values from a list, a generator, or a NumPy, pandas, Polars or Arrow column."""
    if isinstance(values, str | bytes):
        raise FuriwakeError(f"{what} must be many values, not one string. Put it in a list.")
    is_table = len(getattr(values, "shape", ())) > 1 or isinstance(values, Mapping)
    if is_table or not isinstance(values, Iterable):
        raise FuriwakeError(f"{what} must be a list or one column, not {type(values).__name__}.")
    if isinstance(values, np.ndarray) and values.dtype.kind == "M":
        values = values.astype("datetime64[us]")  # Nanoseconds would become plain integers.
    for conversion in ("to_pylist", "tolist", "to_list"):
        if hasattr(values, conversion):
            converted: list[Any] = getattr(values, conversion)()
            return converted
    return values


def as_list(values: Iterable[Any], what: str) -> list[Any]:
    column = as_column(values, what)
    return column if isinstance(column, list) else list(column)


def in_batches(values: Iterable[Any], what: str, size: int) -> Iterator[list[Any]]:
    remaining = iter(as_column(values, what))
    while batch := list(islice(remaining, size)):
        yield batch


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if not isinstance(value, Iterable) and is_missing(value):
        return ""
    raise FuriwakeError(f"A text must be a str, but one is of type {type(value).__name__}.")


def as_seconds(dates: list[Any]) -> Array:
    """Dates as numbers that sort in time order; NaN where one is missing."""
    if all(isinstance(date, int | float) for date in dates):
        return np.array(dates, np.float64)
    from furiwake.tables.dates import seconds

    def one(date: Any) -> float:
        try:
            return np.nan if is_missing(date) else seconds(date)
        except ValueError as error:
            raise FuriwakeError(f"The date {date!r} {error}.") from None

    return np.array([one(date) for date in dates], np.float64)


def measured(texts: list[Any]) -> tuple[list[str], Array]:
    """Texts, with missing ones blank, and their lengths."""
    try:
        lengths = np.fromiter(map(str.__len__, texts), np.int64, len(texts))
    except TypeError:
        return measured([as_text(text) for text in texts])
    check_lengths(lengths)
    return texts, lengths


def pieces(lengths: Array, overhead: int = 8) -> list[slice]:
    """Runs of rows with about equal work, a row costing its length plus `overhead`."""
    work = np.cumsum(lengths + overhead)
    if not len(work) or work[-1] <= _PIECE_CHARACTERS:
        return [slice(0, len(work))]
    cuts = np.flatnonzero(np.diff(work // _PIECE_CHARACTERS)) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(work)])]
