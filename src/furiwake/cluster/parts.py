"""Cut the input into parts of bounded size, which workers read for themselves where they can."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from pathlib import Path

from furiwake.errors import FuriwakeError
from furiwake.feeds.addresses import is_url
from furiwake.files import DataFiles
from furiwake.tables import Documents, Table, expand_sources
from furiwake.tables.decoding import MAX_ROW_CHARACTERS, codec_name
from furiwake.tables.formats import format_named_by

PART_BYTES = 16 << 20
# A file or row group that cannot be cut goes to one worker whole, up to this size.
LARGEST_PART_BYTES = 64 << 20


class SliceError(FuriwakeError):
    """A slice cannot be read. It does not know its line numbers, so it has no message for users."""


@dataclass(frozen=True)
class Slice:
    """A whole file, or a `span` of its row groups or bytes, which has `columns` at least."""

    name: str
    path: Path
    file_size: int
    size: int
    span: range | None = None
    columns: Sequence[str] = ()

    def documents(self, data: DataFiles, labelled: bool) -> Iterator[Documents]:
        self._check_unchanged()
        try:
            yield from self._documents(data, labelled)
        except Exception:
            self._check_unchanged()  # The file may have gone since it was checked.
            raise

    def _check_unchanged(self) -> None:
        with suppress(OSError):
            if self.path.is_file() and self.path.stat().st_size == self.file_size:
                return
        raise FuriwakeError(
            f"A worker cannot read {self.path}, or finds it changed. Put it where every "
            "worker sees it under that name, or send it through standard input with -."
        )

    def _documents(self, data: DataFiles, labelled: bool) -> Iterator[Documents]:
        if self.span is None:
            yield from self._read(self.path, data, labelled)
            return
        with tempfile.TemporaryDirectory() as folder:
            copy, skipped = Path(folder) / self.path.name, 0
            try:
                if _format(self.path) == "parquet":
                    _copy_row_groups(self.path, self.span, copy)
                else:
                    # An empty first row gives the slice the file's columns.
                    copy.write_bytes(self._empty_row() + _read_bytes(self.path, self.span))
                    data = replace(data, options=replace(data.options, encoding="utf-8"))
                    skipped = 1
                for documents in self._read(copy, data, labelled):
                    yield _rows(documents, slice(skipped, None))
                    skipped = 0
            except FuriwakeError:
                raise SliceError(self.name) from None

    def _empty_row(self) -> bytes:
        return json.dumps(dict.fromkeys(self.columns)).encode() + b"\n"

    def _read(self, path: Path, data: DataFiles, labelled: bool) -> Iterator[Documents]:
        """Read a file, calling it by the name that the user gave."""

        def renamed(message: str) -> str:
            return message.replace(str(path), self.name)

        options = replace(data.options, notify=lambda text: data.options.notify(renamed(text)))
        try:
            for documents in DataFiles([str(path)], data.columns, options).documents(labelled):
                documents.table.source = self.name
                yield documents
        except FuriwakeError as error:
            raise FuriwakeError(renamed(str(error))) from None


@dataclass
class Part(DataFiles):
    """What one task reads: `slices` of files, or the `rows` that the driver has read for it."""

    slices: Sequence[Slice] = ()
    rows: Sequence[Documents] = ()
    messages: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.options = replace(self.options, notify=self.messages.append)

    def read(self, labelled: bool) -> Iterator[Documents]:
        yield from self.rows
        for piece in self.slices:
            yield from piece.documents(self, labelled)


def parts_of(data: DataFiles, labelled: bool, live: int = 0) -> Iterator[Part | None]:
    """The input in order. With `live`, a pipe's rows go at once in that many parts, then None."""
    if data.options.rejects:  # One file takes the broken rows, so one process finds them.
        yield from _sent(data, labelled, live if any(map(_is_pipe, data.sources)) else 0)
        return
    cuts = ((name, _slices(name, data, labelled)) for name in expand_sources(data.sources))
    for for_workers, files in groupby(cuts, lambda cut: bool(cut[1])):
        if for_workers:
            yield from _bundled(data, (piece for _, slices in files for piece in slices))
            continue
        for name, _ in files:
            yield from _sent(replace(data, sources=[name]), labelled, live * _is_pipe(name))


def _is_pipe(name: str) -> bool:
    return name == "-" or (not is_url(name) and Path(name).is_fifo())


def _bundled(data: DataFiles, slices: Iterator[Slice]) -> Iterator[Part]:
    bundle, size = list[Slice](), 0
    for piece in slices:
        if bundle and size + piece.size > PART_BYTES:
            yield Part((), data.columns, data.options, slices=bundle)
            bundle, size = [], 0
        bundle.append(piece)
        size += piece.size
    yield Part((), data.columns, data.options, slices=bundle)


def _sent(data: DataFiles, labelled: bool, live: int) -> Iterator[Part | None]:
    waiting, size = list[Documents](), 0
    for documents in data.documents(labelled):
        if live:
            step = len(documents.texts) // live + 1
            for start in range(0, len(documents.texts) or 1, step):
                rows = _rows(documents, slice(start, start + step))
                yield Part((), data.columns, data.options, rows=[rows])
            yield None
            continue
        waiting.append(documents)
        size += 3 * sum(map(len, documents.texts)) + 100 * len(documents.texts)
        if size >= PART_BYTES:
            yield Part((), data.columns, data.options, rows=waiting)
            waiting, size = [], 0
    if waiting:
        yield Part((), data.columns, data.options, rows=waiting)


def _rows(documents: Documents, rows: slice) -> Documents:
    table = documents.table
    columns = {name: cells[rows] for name, cells in table.columns.items()}
    return replace(
        documents,
        table=Table(columns, table.source, table.first_row, typed=table.typed),
        texts=documents.texts[rows],
        labels=documents.labels[rows],
        dates=documents.dates[rows],
        extra=[cells[rows] for cells in documents.extra],
    )


def _format(path: Path) -> str | None:
    named = format_named_by(path)
    return named.name if named and path.suffix.lower() != ".gz" else None


def _slices(name: str, data: DataFiles, labelled: bool) -> list[Slice]:
    """How workers can read a source; nothing if the driver must."""
    # /dev/stdin and its like are other files in each process.
    if name == "-" or is_url(name) or name.startswith("/dev/") or not Path(name).is_file():
        return []
    path = Path(name).absolute()
    size = path.stat().st_size
    spans: list[tuple[range, int]] = []
    if size > PART_BYTES and _format(path) == "parquet":
        spans = _row_group_spans(path)
    elif size > PART_BYTES and _format(path) == "jsonl":
        spans = _line_spans(path, size, data.options.encoding)
    if spans and (columns := _settled_columns(name, data, labelled)):
        return [Slice(name, path, size, length, span, columns) for span, length in spans]
    return [Slice(name, path, size, size)] if size <= LARGEST_PART_BYTES else []


def _settled_columns(name: str, data: DataFiles, labelled: bool) -> list[str]:
    """A file's columns, unless its text was guessed from values, as each slice would do anew."""
    start = Part((), data.columns, data.options)
    first = next(DataFiles([name], start.columns, start.options).documents(labelled), None)
    return [] if first is None or start.messages else list(first.table.columns)


def _line_spans(path: Path, size: int, encoding: str | None) -> list[tuple[range, int]]:
    """Runs of whole lines, if the file starts as UTF-8 with an object a line."""
    if encoding and codec_name(encoding) != "utf-8":
        return []
    with path.open("rb") as file:
        try:
            line = file.readline(MAX_ROW_CHARACTERS).decode("utf-8-sig")
            if not isinstance(json.loads(line), dict):
                return []
            (file.read(1 << 20) + file.readline(MAX_ROW_CHARACTERS)).decode("utf-8")
        except (ValueError, RecursionError):
            return []
        cuts = [0]
        while cuts[-1] < size:
            file.seek(min(cuts[-1] + PART_BYTES, size))
            if not file.readline(MAX_ROW_CHARACTERS).endswith(b"\n") and file.tell() < size:
                return []
            cuts.append(file.tell())
    return [(range(start, stop), stop - start) for start, stop in pairwise(cuts)]


def _read_bytes(path: Path, span: range) -> bytes:
    with path.open("rb") as file:
        file.seek(span.start)
        return file.read(len(span))


def _row_group_spans(path: Path) -> list[tuple[range, int]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        metadata = pq.read_metadata(path)
    except (pa.ArrowException, OSError):
        return []  # The reader will say what is wrong.
    sizes = [metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups)]
    if max(sizes, default=0) > LARGEST_PART_BYTES:
        return []
    return [(range(at, at + 1), size) for at, size in enumerate(sizes)]


def _copy_row_groups(path: Path, span: range, copy: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            rows = file.read_row_groups(span, use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise FuriwakeError(str(error)) from None
    pq.write_table(rows, copy, compression="none", use_dictionary=False, write_statistics=False)
